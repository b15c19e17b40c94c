#pragma once

#include "app/cases.hpp"
#include "workloads/catalogue.hpp"

#include <optional>
#include <vector>

namespace torusbench::app {

/// A run's planned cases.
struct Study {
    std::vector<harness::Group> groups;
    std::vector<Warning> passed_over;
};

/// The cases of the options' workloads, once it is known that their files can be written. Collective.
CaseLists checked_cases(const machine::Job& job, const Options& given, workloads::Catalogue& catalogue);

/// Collective. A refusal is that of the lowest rank that has one.
std::variant<harness::PlannedCase, harness::Refusal> plan_case(const machine::Job& job, const Problem& problem,
                                                               const Candidate& candidate);

/// Collective. What one rank refuses, all pass over; if it was asked for by name, that is an error.
Study plan_study(const machine::Job& job, const CaseLists& lists);

} // namespace torusbench::app
