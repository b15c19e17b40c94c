#pragma once

#include "kernels/kfirst.hpp"
#include "kernels/lanes.hpp"

#include <utility>

namespace torusbench {

/// Loads the vectors of a column's neighbours where they lie.
template <class Stencil>
struct DirectNeighbours {
    using Real = typename Stencil::Real;

    TORUSBENCH_INLINE DirectNeighbours(const Operands<Stencil>& /*operands*/, const NeighboursOf<Stencil>& /*shifts*/,
                                       Index /*first*/) {}

    TORUSBENCH_INLINE simd::Vector<Real> load(const typename Stencil::Gathered* at, Index shift, int /*field*/,
                                              int /*slot*/) const {
        return simd::load<Real>(at + shift);
    }
};

/// Joins each from two aligned vectors, of which the first is kept from the load before. So a column's vectors must be
/// loaded in order, and once each.
template <class Stencil>
class RealignedNeighbours {
    using Real = typename Stencil::Real;
    static constexpr Index lanes = simd::lanes<Real>;
    static constexpr int slots = slots_of<Stencil>;
    static constexpr int spare_registers = 24;

public:
    static constexpr bool is_possible = simd::can_realign && std::is_same_v<typename Stencil::Gathered, Real> &&
                                        Stencil::coefficients + (Stencil::gathered + 1) * slots <= spare_registers;

    /// Short columns do not repay the first loads.
    static bool pays(Index levels) { return levels % lanes != 0 && levels > 4 * lanes; }

    TORUSBENCH_INLINE RealignedNeighbours(const Operands<Stencil>& operands, const NeighboursOf<Stencil>& shifts,
                                          Index first)
        : kept_(array_of<Stencil::gathered * slots>([&](int n) TORUSBENCH_INLINE_LAMBDA {
              return simd::load<Real>(operands.gathered[n / slots] + first + (shifts[n % slots] & -lanes));
          })) {}

    TORUSBENCH_INLINE simd::Vector<Real> load(const Real* at, Index shift, int field, int slot) {
        const auto high = simd::load<Real>(at + (shift & -lanes) + lanes);
        return simd::joined<Real>(std::exchange(kept_[field * slots + slot], high), shift & (lanes - 1), high);
    }

private:
    std::array<simd::Vector<Real>, Stencil::gathered * slots> kept_;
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
        for_each_run_of_columns<Stencil, access>(arguments, region, [&](auto columns) {
            using Realigned = RealignedNeighbours<Stencil>;
            if constexpr (Realigned::is_possible)
                if (Realigned::pays(arguments.target_layout().levels)) return compute<Realigned>(arguments, columns);
            compute<DirectNeighbours<Stencil>>(arguments, columns);
        });
        simd::finish_stores<stores>();
    }

    template <class Neighbours, class Columns>
    [[gnu::noinline]] static void compute(const StencilArguments& arguments, Columns columns) {
        const Operands<Stencil> operands(arguments);
        const Index levels = operands.levels;
        const Bytes ahead = arguments.prefetch;
        const auto* upcoming = static_cast<const typename Stencil::Local*>(arguments.upcoming);
        const Index run_start = columns.points.begin * levels;
        Results unfinished;
        unfinished.fill({simd::broadcast<Real>(0)});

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

            Neighbours neighbours(operands, shifts.slots, (point * levels) & -lanes);

            const auto vectors_at = [&]<int count>(Index at) TORUSBENCH_INLINE_LAMBDA {
                const auto load = [](const auto* from) TORUSBENCH_INLINE_LAMBDA {
                    return lanes_of<Real, count>(
                        [&](int n) TORUSBENCH_INLINE_LAMBDA { return simd::load<Real>(from + n * lanes); });
                };
                const auto at_neighbour = [&](int field, int slot) TORUSBENCH_INLINE_LAMBDA {
                    return lanes_of<Real, count>([&](int n) TORUSBENCH_INLINE_LAMBDA {
                        return neighbours.load(operands.gathered[field] + at + n * lanes, shifts.slots[slot], field,
                                               slot);
                    });
                };
                const auto at_point = [&](int field)
                                          TORUSBENCH_INLINE_LAMBDA { return load(operands.local[field] + at); };
                const auto at_level = [&](int n) TORUSBENCH_INLINE_LAMBDA {
                    return load(operands.per_level + ((n - point) * levels + at));
                };
                return Stencil::apply(StencilInputs{at_neighbour, at_point, at_level}, weights);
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
