#pragma once

#include <cstddef>
#include <span>
#include <string>

// While the cache model watches, calls run instrumented copies of their kernels, which report each load and store.
// codegen/prelude/tracing.hpp is their side.

/// Null unless the model watches.
extern "C" void (*torusbench_trace)(const void* address, unsigned long bytes, int is_streamed);

// A file of kernels is compiled twice, and its instrumented copy lies in a namespace `traced` within its usual one.
#ifdef TORUSBENCH_TRACED
#define TORUSBENCH_TWIN ::traced
#else
#define TORUSBENCH_TWIN
#endif

namespace torusbench {

inline bool is_tracing() { return torusbench_trace != nullptr; }

/// For a plain copy, which needs no instrumented twin.
inline void trace(const void* address, std::size_t bytes) {
    if (is_tracing()) torusbench_trace(address, bytes, 0);
}

/// Memory whose misses are counted under one name. Several may have the same.
struct NamedArray {
    std::string name;
    std::span<const std::byte> bytes;
};

} // namespace torusbench
