#pragma once

#include "core/record.hpp"

#include <string>

namespace torusbench {

/// The few lines above a run's tables.
std::string run_overview(const RunRecord& run);

/// What `bench_mpi machine` prints, but for the warnings.
std::string machine_report(const RunRecord& run);

std::string warning_lines(const std::vector<Warning>& warnings);

} // namespace torusbench
