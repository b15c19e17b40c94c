#include "workloads/icon/interpolation.hpp"
#include "workloads/icon/recipes.hpp"

namespace torusbench {

Recipe verts2cells_recipe(const RealTypes& types) {
    const Stage stage{"verts2cells",
                      verts2cells_stencil(),
                      fields_at(Location::vertex, types.vp, {"p_u_in", "p_v_in"}),
                      {},
                      fields_at(Location::cell, types.wp, {"p_cell_out"}),
                      ptr_coeffs(Location::cell, types.wp)};
    const auto reference = [stage](const Inputs& inputs, const Domain& domain, const Ids& cells) {
        return [=, &inputs, sums = Interpolation(inputs, domain, stage.coefficients, cells)](Index level) {
            const auto wind = read_rows(inputs, stage.gathered, level, sums.neighbours.ids());
            Row row = sums.sums(0, wind[0]);
            const Row from_v = sums.sums(1, wind[1]);
            for (std::size_t cell = 0; cell < row.size(); ++cell) row[cell] = 0.5 * (row[cell] + from_v[cell]);
            return std::vector<Row>{row};
        };
    };
    return {{stage}, reference};
}

} // namespace torusbench
