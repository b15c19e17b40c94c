#pragma once

#include "kernels/stencil.hpp"

#include <algorithm>

// Traversals of fields whose columns lie together. For strides, points are numbered per vertex. Coefficients and
// tables are kfirst too. Table and strided access differ only in their `Columns`.

namespace torusbench {

/// How far the columns of a point's neighbours lie from its own, in values.
template <class Stencil>
struct ColumnShifts {
    NeighboursOf<Stencil> slots;
    Index frontier; ///< of the highest neighbour, which no earlier column has brought into the cache

    template <class Neighbour>
    TORUSBENCH_INLINE static ColumnShifts between(Index point, Neighbour neighbour, Index levels) {
        const auto shifts = array_of<slots_of<Stencil>>(
            [&](int slot) TORUSBENCH_INLINE_LAMBDA { return (neighbour(slot) - point) * levels; });
        return {shifts, std::ranges::max(shifts)};
    }
    [[nodiscard]] TORUSBENCH_INLINE ColumnShifts moved(Index by) const {
        return {array_of<slots_of<Stencil>>([&](int slot) TORUSBENCH_INLINE_LAMBDA { return slots[slot] + by; }),
                frontier + by};
    }
};

/// Consecutive rows of a table.
template <class Stencil>
struct TableColumns {
    Range points;
    const EntryOf<Stencil>* table;

    TORUSBENCH_INLINE ColumnShifts<Stencil> next(Index point, Index levels) const {
        const auto* row = table + point * slots_of<Stencil>;
        return ColumnShifts<Stencil>::between(
            point, [&](int slot) TORUSBENCH_INLINE_LAMBDA { return row[slot]; }, levels);
    }
};

/// The points of a row of vertices.
template <class Stencil>
struct StridedColumns {
    static constexpr int kinds = Stencil::steps.size();

    Range points;
    const ColumnShifts<Stencil>* by_kind; ///< at the row's first vertex
    Index per_vertex;                     ///< how much they grow with each
    Index grown = 0;
    int kind = 0;

    TORUSBENCH_INLINE ColumnShifts<Stencil> next(Index /*point*/, Index /*levels*/) {
        const auto shifts = by_kind[kind].moved(grown);
        if (++kind == kinds) {
            kind = 0;
            grown += per_vertex;
        }
        return shifts;
    }
};

/// Calls `visit(columns)` for each run of consecutive points. Traversals do not inline their work on a run: the
/// loops out here would crowd its registers, for one access more than for the other.
template <class Stencil, Access access, class Visit>
void for_each_run_of_columns(const StencilArguments& arguments, const Region& region, Visit visit) {
    if constexpr (access == Access::table) {
        for (const Range rows : region.table_rows)
            visit(TableColumns<Stencil>{rows, arguments.table.as<const EntryOf<Stencil>>()});
    } else {
        constexpr int kinds = StridedColumns<Stencil>::kinds;
        const Index levels = arguments.target_layout().levels;
        const auto visit_run = [&](Range points, auto neighbour) {
            const auto by_kind = array_of<kinds>([&](int kind) {
                return ColumnShifts<Stencil>::between(
                    points.begin + kind, [&](int slot) { return neighbour(kind, slot); }, levels);
            });
            visit(StridedColumns<Stencil>{points, by_kind.data(), (arguments.source.j_stride - kinds) * levels});
        };
        for (const Patch patch : region.patches)
            for (Index i = patch.i.begin; i < patch.i.end; ++i) {
                const Site start{i, patch.j.begin};
                const Index first = arguments.target.at(start);
                visit_run({first, first + kinds * patch.j.size()}, [&](int kind, int slot) {
                    return arguments.source.at(start.moved(Stencil::steps[kind][slot]));
                });
            }
        for (const Run& run : region.runs)
            visit_run(run.points, [&](int kind, int slot) { return run.neighbours[kind][slot]; });
    }
}

template <class Stencil, Access access>
struct KfirstPlain {
    static void run(const StencilArguments& arguments, const Region& region) {
        for_each_run_of_columns<Stencil, access>(arguments, region, [&](auto columns) { compute(arguments, columns); });
    }

    template <class Columns>
    [[gnu::noinline]] static void compute(const StencilArguments& arguments, Columns columns) {
        const Operands<Stencil> operands(arguments);
        const Index levels = operands.levels;
        for (Index point = columns.points.begin; point < columns.points.end; ++point) {
            const auto weights =
                operands.coefficients_at(point * Stencil::coefficients, 1, point * slots_of<Stencil>, 1);
            const auto shifts = columns.next(point, levels).slots;
            TORUSBENCH_INDEPENDENT
            for (Index at = point * levels; at < (point + 1) * levels; ++at)
                operands.compute(weights, shifts, at, at, at - point * levels);
        }
    }
};

} // namespace torusbench
