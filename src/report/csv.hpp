#pragma once

#include "core/record.hpp"

#include <string>

namespace torusbench {

/// Quoted as RFC 4180 asks, and with a `'` before what a spreadsheet would take for a formula.
std::string csv_text(const std::string& text);

std::string csv_header(const RunRecord& run);

/// From a line of the result file, so that the two agree and a resumed run has all rows. What is null there is empty.
std::string csv_row(const std::string& case_line, const RunRecord& run);

} // namespace torusbench
