#include "workloads/stream/kernel.hpp"

#include "machine/simd.hpp"

namespace torusbench::workloads TORUSBENCH_TWIN {
namespace {

template <machine::Stores stores>
void stream_with(const StreamLoop loop) {
    constexpr Index lanes = simd::lanes<double>;
    constexpr Index line = StreamLoop::line;
    for (Index step = 0; step < loop.steps; ++step)
        for (Index stream = 0; stream < loop.streams; ++stream) {
            const Index piece = stream * loop.steps + step;
            const double* from = loop.input + piece * loop.reads * line;
            double* to = loop.output + piece * loop.writes * line;
            simd::Line sum;
            sum.fill(simd::broadcast(0.0));
            for (Index n = 0; n < loop.reads; ++n, from += line) {
                if (loop.prefetch != 0) simd::prefetch(from, loop.prefetch);
                for (Index part = 0; part < line / lanes; ++part)
                    sum[part] = sum[part] + simd::load<double>(from + part * lanes);
            }
            for (Index n = 0; n < loop.writes; ++n, to += line) {
                if (stores == machine::Stores::normal && loop.prefetch != 0) simd::prefetch(to, loop.prefetch);
                simd::store_line<stores>(sum, to);
            }
        }
    simd::finish_stores<stores>();
}

} // namespace

void run_stream(const StreamLoop& loop) {
    if (loop.stores == machine::Stores::streaming)
        stream_with<machine::Stores::streaming>(loop);
    else
        stream_with<machine::Stores::normal>(loop);
}

} // namespace torusbench::workloadsTORUSBENCH_TWIN
