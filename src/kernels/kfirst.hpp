#pragma once

#include "kernels/lanes.hpp"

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

/// Writes a run of columns as one stream of aligned vectors, whatever the number of levels. A vector that
/// spans two columns is computed for each, reading past the column's end, and the halves are spliced.
template <class Stencil, Access access, Stores stores>
struct KfirstSimd {
    using Real = typename Stencil::Real;
    using Results = std::array<Lanes<Real>, Stencil::outputs>;
    static constexpr Index lanes = simd::lanes<Real>;
    static constexpr Index line = std::max<Index>(lanes, cache_line / sizeof(Real));
    /// Vectors that go through the formula side by side, which hides its latency and shares the coefficients.
    static constexpr int together = line > lanes ? 2 : 1;

    static void run(const StencilArguments& arguments, const Region& region) {
        for_each_run_of_columns<Stencil, access>(arguments, region, [&](auto columns) { compute(arguments, columns); });
        simd::finish_stores<stores>();
    }

    template <class Columns>
    [[gnu::noinline]] static void compute(const StencilArguments& arguments, Columns columns) {
        const Operands<Stencil> operands(arguments);
        const Index levels = operands.levels;
        const Bytes ahead = arguments.prefetch;
        const auto* upcoming = static_cast<const typename Stencil::Local*>(arguments.upcoming);
        const Index run_start = columns.points.begin * levels;
        Results unfinished{};

        const auto store_within_run = [&](const Results& results, Index at, Index count) TORUSBENCH_INLINE_LAMBDA {
            TORUSBENCH_UNROLL
            for (int n = 0; n < Stencil::outputs; ++n)
                simd::store_lanes<Real>(results[n][0], {std::max<Index>(run_start - at, 0), count},
                                        operands.outputs[n] + at);
        };

        const auto column = [&](Index point, const ColumnShifts<Stencil> shifts) TORUSBENCH_INLINE_LAMBDA {
            const Real* own = operands.coefficients + point * Stencil::coefficients;
            const auto weights = array_of<Stencil::coefficients>(
                [&](int n) TORUSBENCH_INLINE_LAMBDA { return Lanes<Real>{simd::broadcast(own[n])}; });
            simd::prefetch(own, ahead);

            const auto vectors_at = [&]<int count>(Index at) TORUSBENCH_INLINE_LAMBDA {
                const auto load = [](const auto* from) TORUSBENCH_INLINE_LAMBDA {
                    return lanes_of<Real, count>(
                        [&](int n) TORUSBENCH_INLINE_LAMBDA { return simd::load<Real>(from + n * lanes); });
                };
                return operands.evaluate(
                    weights,
                    [&](const auto* field, int slot)
                        TORUSBENCH_INLINE_LAMBDA { return load(field + shifts.slots[slot] + at); },
                    [&](const auto* field) TORUSBENCH_INLINE_LAMBDA { return load(field + at); },
                    [&](const Real* values) TORUSBENCH_INLINE_LAMBDA { return load(values + (at - point * levels)); });
            };
            const auto vector_at = [&](Index at)
                                       TORUSBENCH_INLINE_LAMBDA { return vectors_at.template operator()<1>(at); };
            const auto prefetch = [&](Index at) TORUSBENCH_INLINE_LAMBDA {
                if (upcoming != nullptr) simd::prefetch_to_l2(upcoming + at);
                if (ahead == 0) return;
                for (const auto* field : operands.gathered) simd::prefetch(field + shifts.frontier + at, ahead);
                for (const auto* field : operands.local) simd::prefetch(field + at, ahead);
                if constexpr (stores == Stores::normal)
                    for (const auto* field : operands.outputs) simd::prefetch(field + at, ahead);
            };
            const auto store = [&]<int count>(const std::array<Lanes<Real, count>, Stencil::outputs>& results,
                                              Index at) TORUSBENCH_INLINE_LAMBDA {
                TORUSBENCH_UNROLL
                for (int n = 0; n < Stencil::outputs * count; ++n)
                    simd::store<stores, Real>(results[n / count][n % count],
                                              operands.outputs[n / count] + at + n % count * lanes);
            };

            const Index end = (point + 1) * levels;
            const Index earlier = (point * levels) & (lanes - 1);
            Index at = point * levels - earlier;
            if (earlier != 0) {
                const Results own_part = vector_at(at);
                TORUSBENCH_UNROLL
                for (int n = 0; n < Stencil::outputs; ++n)
                    unfinished[n] = {simd::splice<Real>(unfinished[n][0], earlier, own_part[n][0])};
                if (at + lanes > end) return;
                if (at >= run_start)
                    store(unfinished, at);
                else
                    store_within_run(unfinished, at, lanes);
                at += lanes;
            }
            for (; at + line <= end; at += line) {
                prefetch(at);
                TORUSBENCH_UNROLL
                for (Index n = 0; n < line; n += together * lanes)
                    store(vectors_at.template operator()<together>(at + n), at + n);
            }
            if (at == end) return;
            prefetch(at);
            if constexpr (line > lanes)
                for (; at + lanes <= end; at += lanes) store(vector_at(at), at);
            if (at < end) unfinished = vector_at(at);
        };

        for (Index point = columns.points.begin; point < columns.points.end; ++point)
            column(point, columns.next(point, levels));
        const Index run_end = columns.points.end * levels;
        if (const Index left = run_end & (lanes - 1); left != 0) store_within_run(unfinished, run_end - left, left);
    }
};

} // namespace torusbench
