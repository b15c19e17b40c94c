#pragma once

#include "report/comparison.hpp"

#include <string>

namespace torusbench {

/// Where the time goes in the cases that have phases: each phase's share, the parts of the exchanges, what they
/// send, and what overlap hides. A wavefront has its work and its wait instead. Each table starts with an empty line.
std::string phase_tables(GroupRecords group);

} // namespace torusbench
