#pragma once

#include "kernels/stencil.hpp"

namespace torusbench {

/// A stencil that is linear in its fields, as one weight per input value. The weights are computed at
/// set-up, from the time-constant coefficients alone.
template <class Linear>
struct Folded : Linear {
    static constexpr int slots = slots_of<Linear>;
    static constexpr int coefficients = Linear::gathered * slots + Linear::local;

    /// An input's weight is what the formula gives when that input is 1 and the others are 0.
    static std::array<double, coefficients> fold(const CoefficientsOf<Linear, double>& original) {
        return array_of<coefficients>([&](int n) {
            return Linear::apply([&](int field, int slot) { return n == of_neighbour(field, slot) ? 1.0 : 0.0; },
                                 [&](int field) { return n == of_point(field) ? 1.0 : 0.0; }, original);
        });
    }

    /// Goes slot by slot, so that a table's indices are needed once and briefly.
    template <class AtNeighbour, class AtPoint, class Weights>
    TORUSBENCH_INLINE static auto apply(AtNeighbour at_neighbour, AtPoint at_point, const Weights& weights) {
        auto sum = at_neighbour(0, 0) * weights[0];
        TORUSBENCH_UNROLL
        for (int n = 1; n < slots * Linear::gathered; ++n)
            sum = sum + at_neighbour(n % Linear::gathered, n / Linear::gathered) * weights[n];
        TORUSBENCH_UNROLL
        for (int field = 0; field < Linear::local; ++field) sum = sum + at_point(field) * weights[of_point(field)];
        return sum;
    }

private:
    static constexpr int of_neighbour(int field, int slot) { return slot * Linear::gathered + field; }
    static constexpr int of_point(int field) { return slots * Linear::gathered + field; }
};

} // namespace torusbench
