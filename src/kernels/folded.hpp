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
            InputsOf<Linear, double> unit{};
            if (n < Linear::gathered * slots)
                unit.at_neighbours[n / slots][n % slots] = 1;
            else
                unit.at_point[n - Linear::gathered * slots] = 1;
            return Linear::apply(unit, original);
        });
    }

    template <class V>
    TORUSBENCH_INLINE static V apply(const InputsOf<Linear, V>& inputs, const std::array<V, coefficients>& weights) {
        // A sum per field keeps the chains of dependent additions short.
        const auto sums = array_of<Linear::gathered>([&](int field) TORUSBENCH_INLINE_LAMBDA {
            V sum = inputs.at_neighbours[field][0] * weights[field * slots];
            TORUSBENCH_UNROLL
            for (int slot = 1; slot < slots; ++slot)
                sum = sum + inputs.at_neighbours[field][slot] * weights[field * slots + slot];
            return sum;
        });
        V total = sums[0];
        TORUSBENCH_UNROLL
        for (int field = 1; field < Linear::gathered; ++field) total = total + sums[field];
        TORUSBENCH_UNROLL
        for (int field = 0; field < Linear::local; ++field)
            total = total + inputs.at_point[field] * weights[Linear::gathered * slots + field];
        return total;
    }
};

} // namespace torusbench
