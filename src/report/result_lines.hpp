#pragma once

#include "report/comparison.hpp"

#include <optional>
#include <string>

// The lines of the result file, which docs/results.md describes. Each ends with a newline.

namespace torusbench {

inline constexpr int result_format_version = 1;

std::string run_line(const RunRecord& run);
std::string case_line(const CaseRecord& record, GroupRecords group, const RunRecord& run);

/// `error` is why the run stopped early, if it did.
std::string end_line(const std::vector<Warning>& warnings, const std::optional<std::string>& error);

} // namespace torusbench
