#pragma once

#include "kernels/simd.hpp"
#include "kernels/stencil.hpp"

namespace torusbench {

/// Vectors with the arithmetic of a scalar, so that one formula serves both. Several go through it side by side,
/// and a single one, such as a coefficient, is combined with each of them.
template <class Real, int count = 1>
struct Lanes {
    std::array<simd::Vector<Real>, count> vectors;

    TORUSBENCH_INLINE const simd::Vector<Real>& operator[](int n) const { return vectors[count == 1 ? 0 : n]; }
};

template <class Real, int count, class Make>
TORUSBENCH_INLINE Lanes<Real, count> lanes_of(Make make) {
    return {array_of<count>(make)};
}

template <class Real, int a, int b>
TORUSBENCH_INLINE auto operator+(const Lanes<Real, a>& x, const Lanes<Real, b>& y) {
    return lanes_of<Real, std::max(a, b)>([&](int n) TORUSBENCH_INLINE_LAMBDA { return x[n] + y[n]; });
}

template <class Real, int a, int b>
TORUSBENCH_INLINE auto operator-(const Lanes<Real, a>& x, const Lanes<Real, b>& y) {
    return lanes_of<Real, std::max(a, b)>([&](int n) TORUSBENCH_INLINE_LAMBDA { return x[n] - y[n]; });
}

template <class Real, int a, int b>
TORUSBENCH_INLINE auto operator*(const Lanes<Real, a>& x, const Lanes<Real, b>& y) {
    return lanes_of<Real, std::max(a, b)>([&](int n) TORUSBENCH_INLINE_LAMBDA { return x[n] * y[n]; });
}

template <class Real, int count>
TORUSBENCH_INLINE auto operator*(int factor, const Lanes<Real, count>& x) {
    return Lanes<Real>{simd::broadcast<Real>(factor)} * x;
}

template <class Real, int count>
TORUSBENCH_INLINE auto square_root(const Lanes<Real, count>& x) {
    return lanes_of<Real, count>([&](int n) TORUSBENCH_INLINE_LAMBDA { return simd::square_root<Real>(x[n]); });
}

template <class Real, int count>
TORUSBENCH_INLINE auto from_zero_to(const Lanes<Real, count>& limit, const Lanes<Real, count>& x) {
    return lanes_of<Real, count>([&](int n)
                                     TORUSBENCH_INLINE_LAMBDA { return simd::from_zero_to<Real>(limit[n], x[n]); });
}

/// Consecutive vectors in memory, each loaded where it is used.
template <class Real>
struct LanesInMemory {
    const Real* first;

    TORUSBENCH_INLINE Lanes<Real> operator[](int n) const { return {simd::load<Real>(first + n * simd::lanes<Real>)}; }
};

} // namespace torusbench
