#pragma once

#include "report/comparison.hpp"

// What `tune` says in the terminal.

namespace torusbench {

/// A line if this measurement starts the search or changes its leader, whose parameters `leader` holds.
std::string search_progress(const CaseRecord& record, Values& leader);

/// What the search tried and what came of it. `final` starts with the default.
std::string search_findings(GroupRecords final);

} // namespace torusbench
