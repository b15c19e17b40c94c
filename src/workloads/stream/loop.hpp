#pragma once

#include "bench/plan.hpp"
#include "kernels/stream.hpp"
#include "parallel/job.hpp"

namespace torusbench {

/// Each thread runs a loop on data of its own, with the bytes of `traffic` and its mix of reads and writes. Only the
/// manner comes from `loop`.
Plan plan_stream_like(const Job& job, const Traffic& traffic, StreamLoop loop);

/// One pass over a rank's `bytes` that makes only this kind of move, but for one cache line a thread.
Plan plan_pass(const Job& job, Move move, Bytes bytes);

} // namespace torusbench
