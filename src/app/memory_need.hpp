#pragma once

#include "app/study.hpp"

namespace torusbench {

/// The most that any rank and any node need. Collective.
struct MemoryNeed {
    double per_rank = 0;
    double per_node = 0;
};
MemoryNeed memory_need(const Job& job, const Group& group, const Plan& plan);

/// Why this many copies of the largest case do not fit some node, if they do not. Collective.
std::optional<std::string> memory_shortage(const Job& job, const Study& study, int copies = 1);

} // namespace torusbench
