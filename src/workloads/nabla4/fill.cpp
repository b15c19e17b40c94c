#include "workloads/nabla4/fill.hpp"

#include "kernels/folded.hpp"
#include "kernels/nabla4.hpp"
#include "workloads/batch.hpp"
#include "workloads/inputs.hpp"
#include "workloads/nabla4/variables.hpp"

namespace torusbench::nabla4 {
namespace {

using Stencil = Nabla4<double, double>;
using Coefficients = CoefficientsOf<Stencil, double>;

/// In the order of the lattice's slots, which a file's edge may run against.
std::vector<Coefficients> read_coefficients(const Variables& variables, const Inputs& inputs, const Domain& domain,
                                            const Batch& batch) {
    std::vector<Coefficients> all(batch.ids.size());
    const auto read = [&](const Variable& variable, int first) {
        for (int row = 0; row < variable.row_count(0); ++row) {
            const auto values = inputs.read(variable, row, batch.ids);
            for (std::size_t n = 0; n < all.size(); ++n) {
                const bool by_slot = variable.rows == Variable::Rows::diamond_slots;
                all[n][first + (by_slot ? domain.lattice_slot(batch.sites[n], row) : 0)] = values[n];
            }
        }
    };
    read(variables.primal_normal_vert_v1, Stencil::primal_normal_vert_v1);
    read(variables.primal_normal_vert_v2, Stencil::primal_normal_vert_v2);
    read(variables.inv_vert_vert_length, Stencil::inv_vert_vert_length);
    read(variables.inv_primal_edge_length, Stencil::inv_primal_edge_length);
    return all;
}

void fill_coefficients(std::vector<Coefficients> all, bool folded, const FieldPoints& points, Index count) {
    if (folded)
        for (Coefficients& own : all) std::ranges::copy(Folded<Stencil>::fold(own), own.begin());
    std::vector<double> values(all.size());
    for (Index coefficient = 0; coefficient < count; ++coefficient) {
        for (std::size_t n = 0; n < all.size(); ++n) values[n] = all[n][coefficient];
        points.write(coefficient, values);
    }
}

/// The padding of a row gets entries too, since kernels may compute it.
void fill_table(const Setup& setup, const FieldView& table) {
    const Numbering vertices = setup.vertices();
    const Numbering edges = setup.edges();
    const Extent tile = setup.domain->extent();
    const Extent padded = setup.storage.padded(tile);
    const Index nproma = setup.storage.nproma;
    for (Index number = 0; number < padded.vertices() * edges.kinds; ++number) {
        const Site edge = site_at(number, padded.ny, edges.kinds);
        const Site real{edge.i, std::min(edge.j, tile.ny - 1), edge.kind};
        auto* entry = table.as<std::int32_t>() + table.layout.offset(edges.at(edge));
        const auto put = [&](Index value) {
            *entry = static_cast<std::int32_t>(value);
            entry += table.layout.level_stride;
        };
        for (const Site& step : Stencil::steps[edge.kind]) {
            const Index vertex = vertices.at(real.moved(step));
            if (setup.storage.arrangement == Arrangement::nproma) put(vertex % nproma);
            put(vertex / nproma);
        }
    }
}

} // namespace

void fill_fields(const Setup& setup, std::span<const FieldView> fields) {
    const Domain& domain = *setup.domain;
    const Variables variables(setup.problem.precision);
    const Inputs inputs(setup.problem, domain);
    const auto fill_levels = [&](const Variable& variable, const Batch& batch, const FieldPoints& points) {
        for (Index level = 0; level < setup.problem.levels; ++level)
            points.write(level, inputs.read(variable, level, batch.ids));
    };

    for (const Range range : domain.batches(Location::vertex)) {
        const Batch batch(domain, Location::vertex, range);
        const auto points = batch.points(setup.vertices());
        fill_levels(variables.u_vert, batch, {fields[Setup::u_vert], points});
        fill_levels(variables.v_vert, batch, {fields[Setup::v_vert], points});
    }
    for (const Range range : domain.batches(Location::edge)) {
        const Batch batch(domain, Location::edge, range);
        const auto points = batch.points(setup.edges());
        fill_levels(variables.z_nabla2_e, batch, {fields[Setup::z_nabla2_e], points});
        const FieldView& coefficients = fields[Setup::coefficients];
        fill_coefficients(read_coefficients(variables, inputs, domain, batch), setup.folded, {coefficients, points},
                          coefficients.layout.levels);
    }
    if (setup.access == Access::table) fill_table(setup, fields[Setup::e2c2v]);
}

} // namespace torusbench::nabla4
