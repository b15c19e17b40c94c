#include "workloads/icon/diamond.hpp"
#include "workloads/icon/recipes.hpp"

namespace torusbench {

Recipe nabla4_recipe(const RealTypes& types) {
    const Stage stage{"nabla4",
                      nabla4_stencil(),
                      fields_at(Location::vertex, types.vp, {"u_vert", "v_vert"}),
                      fields_at(Location::edge, types.wp, {"z_nabla2_e"}),
                      fields_at(Location::edge, types.vp, {"z_nabla4_e2"}),
                      diamond_coefficients(types.wp)};
    const auto reference = [stage](const Inputs& inputs, const Domain& domain, const Ids& edges) {
        return [=, &inputs, diamonds = Diamonds(inputs, domain, stage.coefficients, edges)](Index level) {
            const auto wind = read_rows(inputs, stage.gathered, level, diamonds.vertices.ids());
            auto rows = read_rows(inputs, stage.local, level, edges);
            for (std::size_t edge = 0; edge < edges.size(); ++edge)
                rows[0][edge] = diamonds.laplacian(diamonds.along(diamonds.primal, wind, edge), rows[0][edge], edge);
            return rows;
        };
    };
    return {.stages = {stage}, .reference = reference, .skips_boundary_edges = true};
}

} // namespace torusbench
