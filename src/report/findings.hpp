#pragma once

#include "report/comparison.hpp"

#include <string>

namespace torusbench {

/// The answer in words: what causes the slowdowns, each like-for-like speed-up alone and under load, and where the
/// best variant's gain over production code comes from.
std::string group_findings(GroupRecords group);

} // namespace torusbench
