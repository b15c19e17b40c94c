#pragma once

#include "measure/sampler.hpp"

#include <functional>
#include <string>

namespace torusbench {

/// If the check fails on any rank, all throw an error that names `what`.
Verdict require_right(const Job& job, const std::string& what, const std::function<Verdict()>& check);

/// Builds an instance and verifies it on all ranks. A wrong result is an error that names `what`.
std::unique_ptr<Instance> build_verified(const Job& job, const Plan& plan, const std::string& what,
                                         Verdict* overall = nullptr);

/// Collective.
Conditions conditions_of(const Job& job, const Group& group);

/// Nothing on the ranks that have another role. Collective.
std::unique_ptr<Instance> corunner_of(const Job& job, const Group& group, const Crew& crew);

/// All that is known of a case once it is verified. Its ranks are still to be added.
CaseRecord verified_record(const PlannedCase& planned, const Verdict& verdict);

} // namespace torusbench
