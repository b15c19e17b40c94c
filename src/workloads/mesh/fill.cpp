#include "workloads/mesh/fill.hpp"

#include "workloads/mesh/batch.hpp"

#include <array>

namespace torusbench {
namespace {

/// For each of the grid's slots at a point, the stencil's. A file's points may run against the lattice's.
struct SlotOrder {
    std::array<int, NeighbourIds{}.size()> slots{};
    int sign = 1; ///< of the permutation

    SlotOrder(const Domain& domain, const Stage& stage, const Site& site, Index id) {
        const NeighbourIds in_grid = domain.neighbours(stage.target(), id);
        const auto& steps = stage.stencil.steps[site.kind];
        for (int own = 0; own < std::ssize(steps); ++own) {
            const auto slot =
                std::ranges::find(in_grid, domain.id(stage.source(), site.moved(steps[own]))) - in_grid.begin();
            slots.at(slot) = own;
        }
        for (std::size_t slot = 0; slot < steps.size(); ++slot)
            for (std::size_t earlier = 0; earlier < slot; ++earlier)
                if (slots[earlier] > slots[slot]) sign = -sign;
    }
};

void fill_coefficients(const Setup& setup, const Inputs& inputs, const Stage& stage, const Batch& batch,
                       const StencilArguments& arguments) {
    const std::size_t points = batch.ids.size();
    std::vector<SlotOrder> orders;
    for (std::size_t n = 0; n < points; ++n) orders.emplace_back(*setup.domain, stage, batch.sites[n], batch.ids[n]);

    std::vector<std::vector<double>> rows;
    for (const Variable& variable : stage.coefficients) {
        const std::size_t first = rows.size();
        rows.resize(first + variable.row_count(0), std::vector<double>(points));
        for (Index slot = 0; slot < variable.row_count(0); ++slot) {
            const auto values = inputs.read(variable, slot, batch.ids);
            for (std::size_t n = 0; n < points; ++n) {
                const int own = variable.shape == Variable::Shape::by_slot ? orders[n].slots[slot] : 0;
                rows[first + own][n] = variable.is_orientation ? orders[n].sign * values[n] : values[n];
            }
        }
    }
    std::vector<double> of_point(rows.size());
    for (std::size_t n = 0; setup.folds(stage) && n < points; ++n) {
        for (std::size_t row = 0; row < rows.size(); ++row) of_point[row] = rows[row][n];
        stage.stencil.fold(of_point);
        for (std::size_t row = 0; row < rows.size(); ++row) rows[row][n] = of_point[row];
    }
    const FieldPoints target(arguments.coefficients, batch.points(arguments.target));
    for (Index row = 0; row < arguments.coefficients.layout.levels; ++row) target.write(row, rows[row]);
}

/// The padding of a row gets the entries of the nearest real point.
void fill_table(const Setup& setup, std::size_t stage, const StencilArguments& arguments) {
    const FieldView& table = arguments.table;
    const Range columns = setup.needed(stage).j;
    const Index nproma = setup.storage.nproma;
    for (const Patch& patch : row_batches(setup.computed(stage)))
        for (const Site& site : sites_in({&patch, 1}, setup.recipe.stages[stage].target())) {
            const Site real{site.i, std::clamp(site.j, columns.begin, columns.end - 1), site.kind};
            auto* entry = table.as<std::int32_t>() + table.layout.offset(arguments.target.at(site));
            const auto put = [&](Index value) {
                *entry = static_cast<std::int32_t>(value);
                entry += table.layout.level_stride;
            };
            for (const Site& step : setup.recipe.stages[stage].stencil.steps[site.kind]) {
                const Index neighbour = arguments.source.at(real.moved(step));
                if (setup.storage.arrangement == Arrangement::nproma) put(neighbour % nproma);
                put(neighbour / nproma);
            }
        }
}

} // namespace

void fill_input(const Setup& setup, const Inputs& inputs, const Variable& input, const FieldView& field) {
    for (const Patch& patch : row_batches(setup.tile())) {
        const Batch batch(*setup.domain, input.location, patch);
        const FieldPoints points(field, batch.points(setup.numbering(input.location)));
        for (Index level = 0; level < setup.levels(); ++level)
            points.write(level, inputs.read(input, level, batch.ids));
    }
}

void fill_constants(const Setup& setup, const Inputs& inputs, std::size_t stage, const StencilArguments& arguments) {
    const Stage& own = setup.recipe.stages[stage];
    for (const Patch& patch : row_batches(setup.needed(stage)))
        fill_coefficients(setup, inputs, own, Batch(*setup.domain, own.target(), patch), arguments);
    for (Index n = 0; n < std::ssize(own.per_level); ++n)
        for (Index level = 0; level < setup.levels(); ++level)
            FieldPoints(arguments.per_level, {&n, 1})
                .write(level, std::array{inputs.at_level(own.per_level[n], level)});
    if (setup.choice.access == Access::table) fill_table(setup, stage, arguments);
}

} // namespace torusbench
