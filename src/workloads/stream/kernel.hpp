#pragma once

#include "base/tracing.hpp"
#include "machine/vector_unit.hpp"

namespace torusbench::workloads {

/// A loop that only moves data, in `streams` places at once. At each place, a step adds up `reads` cache
/// lines and writes that sum to `writes` cache lines.
struct StreamLoop {
    const double* input = nullptr;
    double* output = nullptr;
    Index steps = 0;
    Index streams = 1;
    Index reads = 1;
    Index writes = 1;
    Bytes prefetch = 0;
    machine::Stores stores = machine::Stores::normal;

    static constexpr Index line = cache_line / sizeof(double);
};

/// Step `step` of stream `stream` is piece `stream * loop.steps + step` of the input and the output.
void run_stream(const StreamLoop& loop);

namespace traced {
decltype(workloads::run_stream) run_stream;
} // namespace traced

} // namespace torusbench::workloads
