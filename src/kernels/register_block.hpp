#pragma once

#include "kernels/stencil.hpp"

namespace torusbench {

/// Several vectors that go through a formula side by side, with the same coefficients.
template <class V, std::size_t count>
struct RegisterBlock {
    std::array<V, count> values;

    TORUSBENCH_INLINE RegisterBlock operator+(const RegisterBlock& other) const {
        return {array_of<count>([&](int n) TORUSBENCH_INLINE_LAMBDA { return values[n] + other.values[n]; })};
    }
    TORUSBENCH_INLINE RegisterBlock operator*(const V& factor) const {
        return {array_of<count>([&](int n) TORUSBENCH_INLINE_LAMBDA { return values[n] * factor; })};
    }
};

template <class V, std::size_t count>
RegisterBlock(std::array<V, count>) -> RegisterBlock<V, count>;

} // namespace torusbench
