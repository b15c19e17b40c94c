#pragma once

#include "kernels/lanes.hpp"

// Traversals of fields whose levels lie together. For strides, points are numbered per orientation; fields at one
// location have one level stride. The accesses differ only in their kind of run.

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
template <class Entry>
struct TableRun {
    Range points;
    const Entry* table;
    Index slot_stride;

    [[nodiscard]] TORUSBENCH_INLINE Index neighbour(Index point, int slot) const {
        return table[slot * slot_stride + point];
    }

    template <class Real, class Stored>
    TORUSBENCH_INLINE simd::Vector<Real> load(const Stored* level, Index point, int slot) const {
        return simd::gather<Real>(level, table + slot * slot_stride + point);
    }
};

/// Consecutive rows of a compressed table.
template <class Stencil>
struct PatternRun {
    Range points;
    const std::uint16_t* pattern_of;
    const std::int32_t* patterns;

    [[nodiscard]] TORUSBENCH_INLINE Index neighbour(Index point, int slot) const {
        return point + patterns[pattern_of[point] * slots_of<Stencil> + slot];
    }
};

template <class Stencil, Access access, class Visit>
TORUSBENCH_INLINE void for_each_run(const StencilArguments& arguments, const Region& region, Visit visit) {
    const FieldView& table = arguments.table;
    if constexpr (access == Access::table) {
        for (const Range rows : region.table_rows)
            visit(TableRun<EntryOf<Stencil>>{rows, table.as<const EntryOf<Stencil>>(), table.layout.level_stride});
    } else if constexpr (access == Access::compressed) {
        for (const Range rows : region.table_rows)
            visit(PatternRun<Stencil>{rows, table.as<const std::uint16_t>(),
                                      arguments.patterns.as<const std::int32_t>()});
    } else {
        const auto run_of = [](Range points, auto neighbour_of_first) TORUSBENCH_INLINE_LAMBDA {
            return StridedRun<Stencil>{points, array_of<slots_of<Stencil>>([&](int slot) TORUSBENCH_INLINE_LAMBDA {
                                           return neighbour_of_first(slot) - points.begin;
                                       })};
        };
        const auto in_patch = [&](const Site& start, Index length) TORUSBENCH_INLINE_LAMBDA {
            const Index first = arguments.target.at(start);
            return run_of({first, first + length}, [&](int slot) TORUSBENCH_INLINE_LAMBDA {
                return arguments.source.at(start.moved(Stencil::steps[start.kind][slot]));
            });
        };
        const auto listed = [&](const Run& run) TORUSBENCH_INLINE_LAMBDA {
            return run_of(run.points, [&](int slot) TORUSBENCH_INLINE_LAMBDA { return run.neighbours[0][slot]; });
        };
        // One loop for patches and runs, so that `visit` is inlined once.
        const Index patches = std::ssize(region.patches);
        for (Index n = 0; n < patches + std::ssize(region.runs); ++n) {
            const Patch patch = n < patches ? region.patches[n] : Patch{{0, 1}, {}};
            const Index kinds = n < patches ? std::ssize(Stencil::steps) : 1;
            for (Index i = patch.i.begin; i < patch.i.end; ++i)
                for (int kind = 0; kind < kinds; ++kind)
                    visit(n < patches ? in_patch({i, patch.j.begin, kind}, patch.j.size())
                                      : listed(region.runs[n - patches]));
        }
    }
}

template <class Stencil, class AnyRun>
TORUSBENCH_INLINE NeighboursOf<Stencil> neighbours_in(const AnyRun& run, Index point) {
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
            const Index target = level * arguments.target_layout().level_stride;
            for_each_run<Stencil, access>(arguments, region, [&](const auto run) TORUSBENCH_INLINE_LAMBDA {
                TORUSBENCH_INDEPENDENT
                for (Index point = run.points.begin; point < run.points.end; ++point)
                    operands.compute(operands.coefficients_at(point, coefficient_stride, point, coefficient_stride),
                                     neighbours_in<Stencil>(run, point), source, target + point, level);
            });
        }
    }
};

/// Computes several levels of a vector of points at once, so that coefficients and indices are loaded once
/// for all of them. The caller's cache blocks keep those in L2 for the remaining levels. Coefficients lie in
/// blocks of one vector.
template <class Stencil, Access access, Stores stores>
class IfirstSimd {
    using Real = typename Stencil::Real;
    static constexpr Index lanes = simd::lanes<Real>;
    static constexpr int levels_at_once = [] {
        if constexpr (requires { Stencil::levels_at_once; }) return Stencil::levels_at_once;
        return 4;
    }();

public:
    static void run(const StencilArguments& arguments, const Region& region) {
        const Index levels = arguments.target_layout().levels;
        Index level = 0;
        for (; level + levels_at_once <= levels; level += levels_at_once)
            run_levels<levels_at_once>(arguments, region, level);
        for (; level < levels; ++level) run_levels<1>(arguments, region, level);
        for_each_run<Stencil, access>(arguments, region, [&](const auto run) {
            const Range whole = whole_vectors(run.points);
            for (const Range ragged : {Range{run.points.begin, whole.begin}, Range{whole.end, run.points.end}})
                for (Index point = ragged.begin; point < ragged.end; ++point) run_column(arguments, run, point);
        });
        simd::finish_stores<stores>();
    }

private:
    static Range whole_vectors(Range points) {
        const Index begin = std::min((points.begin + lanes - 1) & -lanes, points.end);
        return {begin, std::max(points.end & -lanes, begin)};
    }

    template <class AnyRun>
    static void run_column(const StencilArguments& arguments, const AnyRun& run, Index point) {
        const Operands<Stencil> operands(arguments);
        const auto weights = operands.coefficients_at(arguments.coefficients.layout.offset(point), lanes);
        for (Index level = 0; level < operands.levels; ++level)
            operands.compute(weights, neighbours_in<Stencil>(run, point),
                             level * arguments.gathered[0].layout.level_stride,
                             level * arguments.target_layout().level_stride + point, level);
    }

    template <int count>
    static void run_levels(const StencilArguments& arguments, const Region& region, Index first_level) {
        const Index source_stride = arguments.gathered[0].layout.level_stride;
        const Index target_stride = arguments.target_layout().level_stride;
        const Bytes ahead = arguments.prefetch;
        const auto operands =
            Operands<Stencil>(arguments).moved(first_level * source_stride, first_level * target_stride);

        const auto prefetch = [&](Index point, Index frontier) TORUSBENCH_INLINE_LAMBDA {
            TORUSBENCH_NO_UNROLL
            for (int level = 0; level < count; ++level, point += target_stride, frontier += source_stride) {
                for (const auto* field : operands.gathered) simd::prefetch(field + frontier, ahead);
                for (const auto* field : operands.local) simd::prefetch(field + point, ahead);
                if constexpr (stores == Stores::normal)
                    for (const auto* field : operands.outputs) simd::prefetch(field + point, ahead);
            }
        };
        const auto on_each_level = [](auto load) TORUSBENCH_INLINE_LAMBDA { return lanes_of<Real, count>(load); };

        for_each_run<Stencil, access>(arguments, region, [&](const auto run) TORUSBENCH_INLINE_LAMBDA {
            const Range whole = whole_vectors(run.points);
            for (Index point = whole.begin; point < whole.end; point += lanes) {
                // The highest neighbour is the one that no earlier point has brought into the cache.
                if (ahead != 0 && point * sizeof(Real) % cache_line == 0)
                    prefetch(point, std::ranges::max(neighbours_in<Stencil>(run, point)));
                const auto results = operands.evaluate(
                    LanesInMemory<Real>{operands.coefficients + point * Stencil::coefficients},
                    [&](const auto* field, int slot) TORUSBENCH_INLINE_LAMBDA {
                        return on_each_level([&](int level) TORUSBENCH_INLINE_LAMBDA {
                            return run.template load<Real>(field + level * source_stride, point, slot);
                        });
                    },
                    [&](const auto* field) TORUSBENCH_INLINE_LAMBDA {
                        return on_each_level([&](int level) TORUSBENCH_INLINE_LAMBDA {
                            return simd::load<Real>(field + level * target_stride + point);
                        });
                    },
                    [&](const Real* values) TORUSBENCH_INLINE_LAMBDA {
                        return on_each_level([&](int level) TORUSBENCH_INLINE_LAMBDA {
                            return simd::broadcast(values[first_level + level]);
                        });
                    });
                TORUSBENCH_UNROLL
                for (int n = 0; n < Stencil::outputs * count; ++n)
                    simd::store<stores, Real>(results[n / count][n % count],
                                              operands.outputs[n / count] + n % count * target_stride + point);
            }
        });
    }
};

} // namespace torusbench
