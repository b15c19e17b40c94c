#pragma once

// The functions of a formula, for numbers and for vectors of them.

#ifdef __CUDACC__
#define TORUSBENCH_FUNCTION __host__ __device__ __forceinline__
#else
#define TORUSBENCH_FUNCTION [[gnu::always_inline]] inline
#endif

#ifdef __CUDACC__
#define TORUSBENCH_MATH(name) name
#else
#define TORUSBENCH_MATH(name) __builtin_##name
#endif

namespace torusbench::kernel {

template <class T>
constexpr bool is_vector = sizeof(T) > sizeof(double);

template <class Condition, class T>
TORUSBENCH_FUNCTION T where(Condition condition, T a, T b) {
    return condition ? a : b;
}

template <class Bits, class T>
TORUSBENCH_FUNCTION T masked(Bits mask, T a, T b) {
    Bits of_a;
    Bits of_b;
    __builtin_memcpy(&of_a, &a, sizeof a);
    __builtin_memcpy(&of_b, &b, sizeof b);
    const Bits chosen = (of_a & mask) | (of_b & ~mask);
    __builtin_memcpy(&a, &chosen, sizeof a);
    return a;
}

/// `where` for numbers, without a branch. Random inputs would defeat its prediction, as the weather does not, and so
/// slow just the loops that are not vectorised.
template <class Condition>
TORUSBENCH_FUNCTION double blend(Condition condition, double a, double b) {
    return masked(-static_cast<long>(condition), a, b);
}
template <class Condition>
TORUSBENCH_FUNCTION float blend(Condition condition, float a, float b) {
    return masked(-static_cast<int>(condition), a, b);
}

template <class Condition>
TORUSBENCH_FUNCTION auto is_false(Condition condition) {
    return condition == 0;
}

template <class T>
TORUSBENCH_FUNCTION T minimum(T a, T b) {
    return a < b ? a : b;
}

template <class T>
TORUSBENCH_FUNCTION T maximum(T a, T b) {
    return a > b ? a : b;
}

template <class T>
TORUSBENCH_FUNCTION T absolute(T a) {
    return maximum(a, -a);
}

template <int exponent, class T>
TORUSBENCH_FUNCTION T whole_power(T a) {
    if constexpr (exponent < 0) return 1 / whole_power<-exponent>(a);
    if constexpr (exponent > 1)
        return exponent % 2 == 0 ? whole_power<exponent / 2>(a * a) : a * whole_power<exponent / 2>(a * a);
    return exponent == 1 ? a : T{} + 1;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TORUSBENCH_BY_LANES(name, in_double, in_single, pragma)                                                        \
    template <class T, class... More>                                                                                  \
    TORUSBENCH_FUNCTION T name(T a, More... more) {                                                                    \
        if constexpr (is_vector<T>) {                                                                                  \
            constexpr unsigned lanes = sizeof(a) / sizeof(a[0]);                                                       \
            pragma for (unsigned lane = 0; lane < lanes; ++lane) a[lane] = name(+a[lane], +more[lane]...);             \
        } else if constexpr (sizeof(T) == sizeof(float)) {                                                             \
            a = in_single(a, more...);                                                                                 \
        } else {                                                                                                       \
            a = in_double(a, more...);                                                                                 \
        }                                                                                                              \
        return a;                                                                                                      \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define TORUSBENCH_BY_LANE(name, in_c) TORUSBENCH_BY_LANES(name, TORUSBENCH_MATH(in_c), TORUSBENCH_MATH(in_c##f), )

// glibc has these for whole vectors, and gfortran's loops call them. Its headers allow that only with -ffast-math.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__CUDACC__) && __has_include(<gnu/libc-version.h>)
#define TORUSBENCH_BY_VECTOR(name, in_c)                                                                               \
    [[gnu::const, gnu::simd("notinbranch")]] decltype(__builtin_##in_c) glibc_##in_c asm(#in_c);                       \
    [[gnu::const, gnu::simd("notinbranch")]] decltype(__builtin_##in_c##f) glibc_##in_c##f asm(#in_c "f");             \
    TORUSBENCH_BY_LANES(name, glibc_##in_c, glibc_##in_c##f, _Pragma("GCC unroll 1"))
#else
#define TORUSBENCH_BY_VECTOR(name, in_c) TORUSBENCH_BY_LANE(name, in_c)
#endif

TORUSBENCH_BY_VECTOR(exponential, exp)
TORUSBENCH_BY_VECTOR(logarithm, log)
TORUSBENCH_BY_VECTOR(power, pow)
TORUSBENCH_BY_VECTOR(sine, sin)
TORUSBENCH_BY_VECTOR(cosine, cos)
TORUSBENCH_BY_LANE(tangent, tan)
TORUSBENCH_BY_LANE(arcsine, asin)
TORUSBENCH_BY_LANE(arccosine, acos)
TORUSBENCH_BY_LANE(arctangent, atan)
TORUSBENCH_BY_LANE(hyperbolic_sine, sinh)
TORUSBENCH_BY_LANE(hyperbolic_cosine, cosh)
TORUSBENCH_BY_LANE(hyperbolic_tangent, tanh)
TORUSBENCH_BY_LANE(rounded_down, floor)
TORUSBENCH_BY_LANE(square_root_by_lane, sqrt)

template <class T>
TORUSBENCH_FUNCTION T square_root(T a) {
#if defined(__AVX__) && !defined(__CUDACC__)
    // Compilers do not always see a vector in the lanes.
    if constexpr (is_vector<T>) {
        if constexpr (sizeof(a[0]) == sizeof(float)) // NOLINT(bugprone-branch-clone)
            asm("vsqrtps %1, %0" : "=v"(a) : "v"(a));
        else
            asm("vsqrtpd %1, %0" : "=v"(a) : "v"(a));
        return a;
    }
#endif
    return square_root_by_lane(a);
}

/// The nearest level that exists. NaN gives 0.
template <class T>
TORUSBENCH_FUNCTION long within(T level, long levels) {
    // Only the conversion to an int has a vector instruction everywhere.
    return static_cast<int>(minimum(maximum(level, T(0)), static_cast<T>(levels - 1)));
}

} // namespace torusbench::kernel

/// The next loop's output overlaps no input, which Fortran compilers know anyway. The compiler may vectorise it.
#ifdef __clang__
#define TORUSBENCH_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define TORUSBENCH_INDEPENDENT _Pragma("GCC ivdep")
#endif
