#pragma once

#include "base/case.hpp"
#include "harness/workload.hpp"
#include "machine/job.hpp"
#include "workloads/stream/kernel.hpp"

#include <optional>
#include <utility>
#include <vector>

namespace torusbench::workloads {

/// What a streaming loop computes: each piece writes the sum of its `reads` lines to its `writes` lines.
struct StreamPattern {
    Index pieces;
    Index reads;
    Index writes;
    Index line; ///< in values

    [[nodiscard]] Index values_read() const { return pieces * reads * line; }
    [[nodiscard]] Index values_written() const { return pieces * writes * line; }

    void fill_input(double* input) const;
    [[nodiscard]] std::optional<std::string> mismatch_in(const double* output) const;
};

/// The fewest reads and writes whose ratio is within 2% of the traffic's.
std::pair<Index, Index> mix_of(const Traffic& traffic);

/// Each thread runs a loop on data of its own, with the bytes of `traffic` and its mix of reads and writes. Only the
/// manner comes from `loop`. A step moves at least `least_lines` at each place.
harness::Plan plan_stream_like(const machine::Job& job, const Traffic& traffic, StreamLoop loop, Index least_lines = 1);

/// One pass over a rank's `bytes` that makes only this kind of move, but for one cache line a thread.
harness::Plan plan_pass(const machine::Job& job, Move move, Bytes bytes);

/// Collective. Streaming loops with the footprint and the read/write mix of `traffic`. The fastest is the limit.
std::vector<harness::Plan> limit_plans(const machine::Job& job, const Traffic& traffic);

// Work that is never timed for its own sake: it loads the machine, fills the caches or checks the counters.

/// The co-runners that are no variant of a workload.
Names synthetic_corunners();

harness::Planned plan_synthetic_corunner(const machine::Job& job, const Load& load);

/// The rest of a model step, as a loop that reads two thirds of `bytes` and writes one.
harness::Plan plan_state_sweep(const machine::Job& job, Bytes bytes);

/// For a `job` of one thread. A level gets no warm stream if its size is unknown, or too near that of the one before.
harness::KnownStreams plan_known_streams(const machine::Job& job);

} // namespace torusbench::workloads
