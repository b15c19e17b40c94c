#pragma once

#include "kernels/simd.hpp"
#include "kernels/stencil.hpp"

// Traversals of fields whose columns lie together. Points are numbered per vertex, and coefficients and
// tables are kfirst too. Table and strided access differ only in `for_each_column`.

namespace torusbench {

/// Calls `column(point, neighbours)` for runs of consecutive points, between `open(first)` and `close(end)`.
template <class Stencil, Access access, class Open, class Column, class Close>
TORUSBENCH_INLINE void for_each_column(const StencilArguments& arguments, const Region& region, Open open,
                                       Column column, Close close) {
    constexpr int slots = slots_of<Stencil>;
    if constexpr (access == Access::table) {
        const auto* table = arguments.table.as<const std::int32_t>();
        for (const Range rows : region.table_rows) {
            open(rows.begin);
            for (Index point = rows.begin; point < rows.end; ++point)
                column(point, array_of<slots>([&](int slot) TORUSBENCH_INLINE_LAMBDA -> Index {
                           return table[point * slots + slot];
                       }));
            close(rows.end);
        }
    } else {
        const Numbering source = arguments.source;
        const auto steps = array_of<Stencil::steps.size()>([&](int kind) {
            return array_of<slots>([&](int slot) { return source.step(Stencil::steps[kind][slot]); });
        });
        for (const Patch patch : region.patches)
            for (Index i = patch.i.begin; i < patch.i.end; ++i) {
                Index point = arguments.target.at({i, patch.j.begin});
                open(point);
                for (Index j = patch.j.begin; j < patch.j.end; ++j) {
                    const Index anchor = source.at({i, j});
                    TORUSBENCH_NO_UNROLL
                    for (const auto& own : steps)
                        column(point++,
                               array_of<slots>([&](int slot) TORUSBENCH_INLINE_LAMBDA { return anchor + own[slot]; }));
                }
                close(point);
            }
    }
}

template <class Stencil, Access access>
struct KfirstPlain {
    static void run(const StencilArguments& arguments, const Region& region) {
        const Operands<Stencil> operands(arguments);
        const Index levels = operands.levels;
        const auto column = [&](Index point, NeighboursOf<Stencil> neighbours) TORUSBENCH_INLINE_LAMBDA {
            const auto weights = operands.coefficients_at(point * Stencil::coefficients, 1);
            for (Index& neighbour : neighbours) neighbour *= levels;
            TORUSBENCH_INDEPENDENT
            for (Index level = 0; level < levels; ++level)
                operands.compute(weights, neighbours, level, point * levels + level);
        };
        const auto nothing = [](Index) {};
        for_each_column<Stencil, access>(arguments, region, nothing, column, nothing);
    }
};

/// Writes a run of columns as one stream of aligned vectors, whatever the number of levels. A vector that
/// spans two columns is computed for each, reading past the column's end, and the halves are spliced.
template <class Stencil, Access access, Stores stores>
struct KfirstSimd {
    using Real = typename Stencil::Real;
    using Vector = simd::Vector<Real>;
    static constexpr Index lanes = simd::lanes<Real>;
    static constexpr Index line = std::max<Index>(lanes, cache_line / sizeof(Real));

    static void run(const StencilArguments& arguments, const Region& region) {
        const Operands<Stencil> operands(arguments);
        const Index levels = operands.levels;
        const Bytes ahead = arguments.prefetch;
        Index run_start = 0;
        Vector unfinished = simd::broadcast<Real>(0);

        const auto store_within_run = [&](Vector vector, Index at, Index count) TORUSBENCH_INLINE_LAMBDA {
            simd::store_lanes<Real>(vector, {std::max<Index>(run_start - at, 0), count}, operands.output + at);
        };

        const auto column = [&](Index point, NeighboursOf<Stencil> shifts) TORUSBENCH_INLINE_LAMBDA {
            const Real* own = operands.coefficients + point * Stencil::coefficients;
            const auto weights = array_of<Stencil::coefficients>(
                [&](int n) TORUSBENCH_INLINE_LAMBDA { return simd::broadcast(own[n]); });
            simd::prefetch(own, ahead);
            for (Index& shift : shifts) shift = (shift - point) * levels;
            // The highest neighbour is the one that no earlier column has brought into the cache.
            const Index frontier = std::ranges::max(shifts);

            const auto vector_at = [&](Index at) TORUSBENCH_INLINE_LAMBDA {
                return operands.evaluate(
                    weights,
                    [&](const auto* field, int slot)
                        TORUSBENCH_INLINE_LAMBDA { return simd::load<Real>(field + shifts[slot] + at); },
                    [&](const auto* field) TORUSBENCH_INLINE_LAMBDA { return simd::load<Real>(field + at); });
            };
            const auto prefetch = [&](Index at) TORUSBENCH_INLINE_LAMBDA {
                if (ahead == 0) return;
                for (const auto* field : operands.gathered) simd::prefetch(field + frontier + at, ahead);
                for (const auto* field : operands.local) simd::prefetch(field + at, ahead);
                if constexpr (stores == Stores::normal) simd::prefetch(operands.output + at, ahead);
            };
            const auto store = [&](Vector vector, Index at) TORUSBENCH_INLINE_LAMBDA {
                simd::store<stores, Real>(vector, operands.output + at);
            };

            const Index end = (point + 1) * levels;
            const Index earlier = (point * levels) & (lanes - 1);
            Index at = point * levels - earlier;
            if (earlier != 0) {
                unfinished = simd::splice<Real>(unfinished, earlier, vector_at(at));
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
                for (Index n = 0; n < line; n += lanes) store(vector_at(at + n), at + n);
            }
            if (at < end) prefetch(at);
            for (; at + lanes <= end; at += lanes) store(vector_at(at), at);
            if (at < end) unfinished = vector_at(at);
        };

        const auto open = [&](Index first) TORUSBENCH_INLINE_LAMBDA { run_start = first * levels; };
        const auto close = [&](Index end) TORUSBENCH_INLINE_LAMBDA {
            const Index left = (end * levels) & (lanes - 1);
            if (left != 0) store_within_run(unfinished, end * levels - left, left);
        };
        for_each_column<Stencil, access>(arguments, region, open, column, close);
        simd::finish_stores<stores>();
    }
};

} // namespace torusbench
