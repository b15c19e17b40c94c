#pragma once

#include "app/cases.hpp"

#include <optional>
#include <vector>

namespace torusbench {

/// A run's planned cases.
struct Study {
    std::vector<Group> groups;
    std::vector<Warning> passed_over;
};

/// The cases of the options' workload, once it is known that their files can be written. Collective.
CaseList checked_cases(const Job& job, const Options& options, const std::vector<Workload>& workloads);

/// Collective. A refusal is that of the lowest rank that has one.
std::variant<PlannedCase, Refusal> plan_case(const Job& job, const Problem& problem, const Candidate& candidate);

/// Collective. What one rank refuses, all pass over; if it was asked for by name, that is an error.
Study plan_study(const Job& job, const CaseList& cases);

} // namespace torusbench
