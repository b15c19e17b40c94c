#pragma once

#include "report/comparison.hpp"

#include <optional>
#include <string>

// The lines of the result file, which docs/results.md describes. Each ends with a newline.

namespace torusbench {

inline constexpr int result_format_version = 1;

/// A run that `resumes` another writes the same under another name.
std::string run_line(const RunRecord& run, bool resumes = false);
std::string case_line(const CaseRecord& record, GroupRecords group, const RunRecord& run);

/// What tells a case from all others of a run, as planned and as stored. `auto` is decided in both.
std::string identity_of(const Case& measured, const std::string& grid, int active);
std::string identity_in(const std::string& case_line);

/// `error` is why the run stopped early, if it did.
std::string end_line(const std::vector<Warning>& warnings, const std::optional<std::string>& error);

} // namespace torusbench
