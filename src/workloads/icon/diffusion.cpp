#include "workloads/icon/diffusion_variables.hpp"
#include "workloads/icon/recipes.hpp"

namespace torusbench {
namespace {

Variables joined(std::initializer_list<Variables> lists) {
    Variables all;
    for (const Variables& list : lists) all.insert(all.end(), list.begin(), list.end());
    return all;
}

} // namespace

Recipe diffusion_recipe(const RealTypes& types) {
    const DiffusionVariables in{types.wp};
    const Variables wind = fields_at(Location::vertex, types.vp, {"u_vert", "v_vert"});
    const Variables nabla2_wind = fields_at(Location::vertex, types.vp, {"u_vert of nabla2", "v_vert of nabla2"});
    const Variables nabla2_and_kh = fields_at(Location::edge, types.wp, {"z_nabla2_e", "kh"});
    const auto interpolation = [&](const Variable& on_edges, const Variables& outputs) {
        return Stage{.name = "interpolate",
                     .stencil = interpolate_stencil(),
                     .gathered = {on_edges},
                     .local = {},
                     .outputs = outputs,
                     .coefficients = in.interpolation,
                     .exchanged = true};
    };
    const Stage nabla2{.name = "nabla2",
                       .stencil = smagorinsky_stencil(),
                       .gathered = wind,
                       .local = in.vn,
                       .outputs = nabla2_and_kh,
                       .coefficients = joined({in.diamond, in.dual_normal_vert, {in.tangent_orientation}}),
                       .per_level = {in.diff_multfac_smag, in.smag_offset, in.smag_limit},
                       .into_halo = 1};
    const Stage nabla4{.name = "nabla4",
                       .stencil = wind_update_stencil(),
                       .gathered = nabla2_wind,
                       .local = joined({in.vn, nabla2_and_kh}),
                       .outputs = fields_at(Location::edge, types.wp, {"vn_new"}),
                       .coefficients = joined({in.diamond, {in.area_edge}}),
                       .per_level = {in.diff_multfac_vn},
                       .exchanged = true};
    return {.stages = {interpolation(in.vn[0], wind), nabla2, interpolation(nabla2_and_kh[0], nabla2_wind), nabla4},
            .reference = diffusion_reference(in),
            .reused = {{nabla2_wind[0].name, wind[0].name}, {nabla2_wind[1].name, wind[1].name}},
            // A row of edges reads three rows of vertices, and a row of vertices its own edges and the row before.
            .fusion = {{2, 2, 3}, {2, 1, 2}, {1, 1, 3}, {0, 0}}};
}

} // namespace torusbench
