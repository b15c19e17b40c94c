#pragma once

#include "report/comparison.hpp"

#include <string>

namespace torusbench {

/// Quoted as RFC 4180 asks, and with a `'` before what a spreadsheet would take for a formula.
std::string csv_text(const std::string& text);

/// A row per case, after the header if `with_header`. What was not measured is empty.
std::string csv_rows(GroupRecords group, const RunRecord& run, bool with_header);

} // namespace torusbench
