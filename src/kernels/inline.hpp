#pragma once

/// For formulas and the small pieces of traversals, which only pay if their values stay in registers.
#ifdef __CUDACC__
#define TORUSBENCH_INLINE __host__ __device__ __forceinline__
#else
#define TORUSBENCH_INLINE [[gnu::always_inline]] inline
#endif

#define TORUSBENCH_INLINE_LAMBDA __attribute__((always_inline))

// TORUSBENCH_UNROLL unrolls the next loop, whose count is a constant of at most 64. Left as a loop, it would keep the
// compiler from vectorising the one around it. TORUSBENCH_NO_UNROLL is for a loop around a large body, whose copies
// would compete for registers.
#ifdef __CUDA_ARCH__
#define TORUSBENCH_UNROLL _Pragma("unroll")
#define TORUSBENCH_NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define TORUSBENCH_UNROLL
#define TORUSBENCH_NO_UNROLL
#else
#define TORUSBENCH_UNROLL _Pragma("GCC unroll 64")
#define TORUSBENCH_NO_UNROLL _Pragma("GCC unroll 1")
#endif

/// Tells the compiler that the next loop's output overlaps no input, which Fortran compilers know anyway.
/// Whether to vectorise stays the compiler's choice.
#ifdef __clang__
#define TORUSBENCH_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define TORUSBENCH_INDEPENDENT _Pragma("GCC ivdep")
#endif
