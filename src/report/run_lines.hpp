#pragma once

#include "core/record.hpp"

#include <optional>
#include <string>

// The first and last lines of the result file, which docs/results.md describes. Each ends with a newline.

namespace torusbench {

inline constexpr int result_format_version = 1;

/// A run that `resumes` another writes the same under another name.
std::string run_line(const RunRecord& run, bool resumes = false);

/// `error` is why the run stopped early, if it did.
std::string end_line(const std::vector<Warning>& warnings, const std::optional<std::string>& error);

} // namespace torusbench
