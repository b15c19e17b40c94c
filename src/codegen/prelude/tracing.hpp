#pragma once

// It goes before an instrumented kernel, or beside one in Fortran, so it is C too. With -fsanitize=kernel-address, GCC
// and Clang call a function at each load and store, and bring no library that defines those.

// NOLINTBEGIN: the compilers have chosen these names
// The hooks must not meet a real sanitizer's. Clang can be told other names for them, and GCC's stay within their file.
#if defined(__clang__)
#define TORUSBENCH_PREFIX "torusbench_trace_"
#define TORUSBENCH_HOOK __attribute__((weak, visibility("hidden"), no_sanitize("kernel-address")))
#elif defined(__cplusplus)
#define TORUSBENCH_PREFIX "__asan_"
#define TORUSBENCH_HOOK __attribute__((used, noinline, no_sanitize("kernel-address"))) static
#else
#define TORUSBENCH_PREFIX "__asan_"
#define TORUSBENCH_HOOK __attribute__((visibility("hidden"), no_sanitize("kernel-address")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((weak)) void (*torusbench_trace)(const void* address, unsigned long bytes, int is_streamed);

#define TORUSBENCH_TRACE(address, bytes, is_streamed)                                                                  \
    if (torusbench_trace) torusbench_trace(address, bytes, is_streamed)
#define TORUSBENCH_ACCESS(name, bytes, ...)                                                                            \
    TORUSBENCH_HOOK void torusbench_##name(__VA_ARGS__) __asm__(TORUSBENCH_PREFIX #name "_noabort");                   \
    TORUSBENCH_HOOK void torusbench_##name(__VA_ARGS__) { TORUSBENCH_TRACE(address, bytes, 0); }
#define TORUSBENCH_ACCESSES(size, bytes, ...)                                                                          \
    TORUSBENCH_ACCESS(load##size, bytes, __VA_ARGS__) TORUSBENCH_ACCESS(store##size, bytes, __VA_ARGS__)

TORUSBENCH_ACCESSES(1, 1, const void* address)
TORUSBENCH_ACCESSES(2, 2, const void* address)
TORUSBENCH_ACCESSES(4, 4, const void* address)
TORUSBENCH_ACCESSES(8, 8, const void* address)
TORUSBENCH_ACCESSES(16, 16, const void* address)
TORUSBENCH_ACCESSES(N, bytes, const void* address, unsigned long bytes)

TORUSBENCH_HOOK void torusbench_no_return(void) __asm__("__asan_handle_no_return");
TORUSBENCH_HOOK void torusbench_no_return(void) {}

// Compilers leave these calls to a sanitizer's library, so a kernel's own library is linked with --wrap for them.
#ifdef TORUSBENCH_WRAPS_COPIES
#define TORUSBENCH_WRAPPER __attribute__((visibility("hidden"), no_sanitize("kernel-address")))
void* __real_memmove(void* to, const void* from, unsigned long bytes);
void* __real_memset(void* to, int value, unsigned long bytes);

TORUSBENCH_WRAPPER void* __wrap_memmove(void* to, const void* from, unsigned long bytes) {
    TORUSBENCH_TRACE(from, bytes, 0);
    TORUSBENCH_TRACE(to, bytes, 0);
    return __real_memmove(to, from, bytes);
}
TORUSBENCH_WRAPPER void* __wrap_memcpy(void* to, const void* from, unsigned long bytes) {
    return __wrap_memmove(to, from, bytes);
}
TORUSBENCH_WRAPPER void* __wrap_memset(void* to, int value, unsigned long bytes) {
    TORUSBENCH_TRACE(to, bytes, 0);
    return __real_memset(to, value, bytes);
}
#endif

#ifdef __cplusplus
} // extern "C"

// Streaming stores would go unseen, or pass for normal ones.
template <class Vector>
__attribute__((noinline, no_sanitize("kernel-address"))) static void torusbench_stream(void* to, Vector vector) {
    TORUSBENCH_TRACE(to, sizeof vector, 1);
    __builtin_memcpy(to, &vector, sizeof vector);
}
#define __builtin_nontemporal_store(vector, to) torusbench_stream(to, vector)
#define __builtin_ia32_movntps torusbench_stream
#define __builtin_ia32_movntpd torusbench_stream
#define __builtin_ia32_movntdq torusbench_stream
#define __builtin_ia32_movntps256 torusbench_stream
#define __builtin_ia32_movntpd256 torusbench_stream
#define __builtin_ia32_movntdq256 torusbench_stream
#define __builtin_ia32_movntps512 torusbench_stream
#define __builtin_ia32_movntpd512 torusbench_stream
#define __builtin_ia32_movntdq512 torusbench_stream

// So would SVE's own loads and stores. Ours take a vector's first lanes.
#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
template <class T>
__attribute__((noinline, no_sanitize("kernel-address"))) static T* torusbench_lanes(T* at, long lanes, int streams) {
    TORUSBENCH_TRACE(at, lanes * sizeof(T), streams);
    return at;
}
#define TORUSBENCH_LANES(bits, mask, at, streams) mask, torusbench_lanes(at, svcntp_b##bits(mask, mask), streams)
#define svld1_f32(mask, from) svld1_f32(TORUSBENCH_LANES(32, mask, from, 0))
#define svld1_f64(mask, from) svld1_f64(TORUSBENCH_LANES(64, mask, from, 0))
#define svst1_f32(mask, to, vector) svst1_f32(TORUSBENCH_LANES(32, mask, to, 0), vector)
#define svst1_f64(mask, to, vector) svst1_f64(TORUSBENCH_LANES(64, mask, to, 0), vector)
#define svstnt1_u8(mask, to, vector) svstnt1_u8(TORUSBENCH_LANES(8, mask, to, 1), vector)
#define svstnt1_f32(mask, to, vector) svstnt1_f32(TORUSBENCH_LANES(32, mask, to, 1), vector)
#define svstnt1_f64(mask, to, vector) svstnt1_f64(TORUSBENCH_LANES(64, mask, to, 1), vector)
#endif
#endif
// NOLINTEND
