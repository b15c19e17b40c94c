#include "workloads/icon/interpolation.hpp"
#include "workloads/icon/recipes.hpp"

namespace torusbench {

Recipe interpolate_recipe(const RealTypes& types) {
    const Stage stage{"interpolate",
                      interpolate_stencil(),
                      fields_at(Location::edge, types.wp, {"p_e_in"}),
                      {},
                      fields_at(Location::vertex, types.vp, {"p_u_out", "p_v_out"}),
                      ptr_coeffs(Location::vertex, types.wp)};
    const auto reference = [stage](const Inputs& inputs, const Domain& domain, const Ids& vertices) {
        return [=, &inputs, sums = Interpolation(inputs, domain, stage.coefficients, vertices)](Index level) {
            return sums.wind(read_rows(inputs, stage.gathered, level, sums.neighbours.ids())[0]);
        };
    };
    return {{stage}, reference};
}

} // namespace torusbench
