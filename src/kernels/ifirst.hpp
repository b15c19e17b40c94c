#pragma once

#include "kernels/simd.hpp"
#include "kernels/stencil.hpp"

// Traversals of fields whose levels lie together. Points are numbered per orientation, and fields at one
// location have one level stride. Table and strided access differ only in their `Run`.

namespace torusbench {

/// Consecutive points whose neighbours are consecutive too.
template <class Stencil>
struct StridedRun {
    Range points;
    NeighboursOf<Stencil> shifts;

    [[nodiscard]] TORUSBENCH_INLINE Index neighbour(Index point, int slot) const { return point + shifts[slot]; }

    template <class Real, class Stored>
    TORUSBENCH_INLINE simd::Vector<Real> load(const Stored* level, Index point, int slot) const {
        return simd::load<Real>(level + neighbour(point, slot));
    }
};

/// Consecutive rows of an ifirst table.
struct TableRun {
    Range points;
    const std::int32_t* table;
    Index slot_stride;

    [[nodiscard]] TORUSBENCH_INLINE Index neighbour(Index point, int slot) const {
        return table[slot * slot_stride + point];
    }

    template <class Real, class Stored>
    TORUSBENCH_INLINE simd::Vector<Real> load(const Stored* level, Index point, int slot) const {
        return simd::gather<Real>(level, table + slot * slot_stride + point);
    }
};

template <class Stencil, Access access, class Visit>
TORUSBENCH_INLINE void for_each_run(const StencilArguments& arguments, const Region& region, Visit visit) {
    if constexpr (access == Access::table) {
        for (const Range rows : region.table_rows)
            visit(TableRun{rows, arguments.table.as<const std::int32_t>(), arguments.table.layout.level_stride});
    } else {
        for (const Patch patch : region.patches)
            for (Index i = patch.i.begin; i < patch.i.end; ++i)
                for (int kind = 0; kind < std::ssize(Stencil::steps); ++kind) {
                    const Site start{i, patch.j.begin, kind};
                    const Index first = arguments.target.at(start);
                    visit(StridedRun<Stencil>{
                        {first, first + patch.j.size()}, array_of<slots_of<Stencil>>([&](int slot) {
                            return arguments.source.at(start.moved(Stencil::steps[kind][slot])) - first;
                        })});
                }
    }
}

template <class Stencil, class Run>
TORUSBENCH_INLINE NeighboursOf<Stencil> neighbours_in(const Run& run, Index point) {
    return array_of<slots_of<Stencil>>([&](int slot) TORUSBENCH_INLINE_LAMBDA { return run.neighbour(point, slot); });
}

/// Coefficients are ifirst.
template <class Stencil, Access access>
struct IfirstPlain {
    static void run(const StencilArguments& arguments, const Region& region) {
        const Operands<Stencil> operands(arguments);
        const Index coefficient_stride = arguments.coefficients.layout.level_stride;
        for (Index level = 0; level < operands.levels; ++level) {
            const Index source = level * arguments.gathered[0].layout.level_stride;
            const Index target = level * arguments.output.layout.level_stride;
            for_each_run<Stencil, access>(arguments, region, [&](const auto run) TORUSBENCH_INLINE_LAMBDA {
                TORUSBENCH_INDEPENDENT
                for (Index point = run.points.begin; point < run.points.end; ++point)
                    operands.compute(operands.coefficients_at(point, coefficient_stride),
                                     neighbours_in<Stencil>(run, point), source, target + point);
            });
        }
    }
};

/// Holds a vector of points' coefficients in registers over several levels. The caller's cache blocks keep
/// them in L2 for the remaining levels. Coefficients lie in blocks of one vector.
template <class Stencil, Access access, Stores stores>
class IfirstSimd {
    using Real = typename Stencil::Real;
    using Vector = simd::Vector<Real>;
    static constexpr Index lanes = simd::lanes<Real>;
    static constexpr Index line = std::max<Index>(lanes, cache_line / sizeof(Real));
    static constexpr Index levels_at_once = 4;

public:
    static void run(const StencilArguments& arguments, const Region& region) {
        const Index levels = arguments.output.layout.levels;
        Index level = 0;
        for (; level + levels_at_once <= levels; level += levels_at_once)
            run_levels<levels_at_once>(arguments, region, level);
        for (; level < levels; ++level) run_levels<1>(arguments, region, level);
        simd::finish_stores<stores>();
    }

private:
    template <Index count>
    static void run_levels(const StencilArguments& arguments, const Region& region, Index first_level) {
        const Operands<Stencil> operands(arguments);
        const Index source_stride = arguments.gathered[0].layout.level_stride;
        const Index target_stride = arguments.output.layout.level_stride;
        const Layout coefficient_layout = blocked_layout(0, Stencil::coefficients, lanes);
        const Bytes ahead = arguments.prefetch;

        const auto for_each_level = [&](auto body) TORUSBENCH_INLINE_LAMBDA {
            for (Index level = first_level; level < first_level + count; ++level)
                body(level * source_stride, level * target_stride);
        };

        for_each_run<Stencil, access>(arguments, region, [&](const auto run) TORUSBENCH_INLINE_LAMBDA {
            const auto one_point = [&](Index point) {
                const auto weights = operands.coefficients_at(coefficient_layout.offset(point), lanes);
                for_each_level([&](Index source, Index target) {
                    operands.compute(weights, neighbours_in<Stencil>(run, point), source, target + point);
                });
            };
            const auto one_vector = [&](Index point) TORUSBENCH_INLINE_LAMBDA {
                const auto weights = array_of<Stencil::coefficients>([&](int n) TORUSBENCH_INLINE_LAMBDA {
                    return simd::load<Real>(operands.coefficients + point * Stencil::coefficients + n * lanes);
                });
                for_each_level([&](Index source, Index target) TORUSBENCH_INLINE_LAMBDA {
                    const Vector result = operands.template evaluate<Vector>(
                        weights,
                        [&](const auto* field, int slot)
                            TORUSBENCH_INLINE_LAMBDA { return run.template load<Real>(field + source, point, slot); },
                        [&](const auto* field)
                            TORUSBENCH_INLINE_LAMBDA { return simd::load<Real>(field + target + point); });
                    simd::store<stores, Real>(result, operands.output + target + point);
                });
            };
            const auto prefetch = [&](Index point) TORUSBENCH_INLINE_LAMBDA {
                const Index frontier = std::ranges::max(neighbours_in<Stencil>(run, point));
                for_each_level([&](Index source, Index target) TORUSBENCH_INLINE_LAMBDA {
                    for (const auto* field : operands.gathered) simd::prefetch(field + source + frontier, ahead);
                    for (const auto* field : operands.local) simd::prefetch(field + target + point, ahead);
                    if constexpr (stores == Stores::normal) simd::prefetch(operands.output + target + point, ahead);
                });
            };

            Index point = run.points.begin;
            for (; point < run.points.end && (point & (lanes - 1)) != 0; ++point) one_point(point);
            for (; point + lanes <= run.points.end; point += lanes) {
                if ((point & (line - 1)) == 0) prefetch(point);
                one_vector(point);
            }
            for (; point < run.points.end; ++point) one_point(point);
        });
    }
};

} // namespace torusbench
