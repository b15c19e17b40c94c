#pragma once

#include "kernels/stencil.hpp"

namespace torusbench {

/// A stencil with one output that is linear in its fields, as one weight per input value. The weights are computed at
/// set-up, from the time-constant coefficients alone.
template <class Linear>
struct Folded : Linear {
    static constexpr int at_neighbours = Linear::gathered * slots_of<Linear>;
    static constexpr int coefficients = at_neighbours + Linear::local;

    /// An input's weight is what the formula gives when that input is 1 and the others are 0.
    static void fold(std::span<double> original) {
        const auto weights = array_of<coefficients>([&](int n) {
            const auto at_neighbour = [&](int field, int slot) {
                return n == slot * Linear::gathered + field ? 1.0 : 0.0;
            };
            const auto at_point = [&](int field) { return n == at_neighbours + field ? 1.0 : 0.0; };
            return Linear::apply(StencilInputs{at_neighbour, at_point, nullptr}, original)[0];
        });
        std::ranges::copy(weights, original.begin());
    }

    /// Goes slot by slot, so that a table's indices are needed once and briefly.
    template <class Inputs, class Weights>
    TORUSBENCH_INLINE static auto apply(const Inputs& in, const Weights& weights) {
        auto sum = sum_of<at_neighbours>([&](int n) TORUSBENCH_INLINE_LAMBDA {
            return in.neighbour(n % Linear::gathered, n / Linear::gathered) * weights[n];
        });
        TORUSBENCH_UNROLL
        for (int field = 0; field < Linear::local; ++field)
            sum = sum + in.point(field) * weights[at_neighbours + field];
        return std::array{sum};
    }
};

} // namespace torusbench
