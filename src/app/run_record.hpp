#pragma once

#include "core/record.hpp"
#include "parallel/job.hpp"

namespace torusbench {

/// The machine, the build, the placement's warnings, and which of `counters` work and how well. Collective.
RunRecord describe_run(const Job& job, const Names& command, const Names& counters);

} // namespace torusbench
