#pragma once

#include "app/study.hpp"
#include "measure/search.hpp"

namespace torusbench {

/// What `tune` is to do.
struct Searches {
    CaseList cases; ///< the defaults
    Study study;
    std::vector<Search> each; ///< for each of the study's cases
};

/// `--set` with one value fixes a variant's parameter, and with several lists those to try. Collective.
Searches plan_searches(const Job& job, const Options& options, const std::vector<Workload>& workloads);

/// The study file that runs the chosen case again.
std::string study_of(const PlannedCase& chosen, const Workload& workload, int threads);

} // namespace torusbench
