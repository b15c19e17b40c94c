#pragma once

#include "bench/plan.hpp"
#include "core/record.hpp"
#include "parallel/job.hpp"

#include <vector>

namespace torusbench {

/// Where a case's time goes, from samples of their own, so that no clock is read within the timed calls.
class Profile {
public:
    /// Takes `count` more samples of whatever the plan has. Collective.
    void sample(const Job& job, const Plan& plan, Instance& instance, int calls, int count);

    /// Adds each rank's phases, and what overlap hid. Collective.
    void add_to(CaseRecord& record, const Job& job) const;

private:
    std::vector<Phases> phases_; ///< this rank's, per call, by sample
    // Means over the ranks, by sample.
    std::vector<double> saved_by_overlap_;
    std::vector<double> exchanges_without_overlap_;
};

} // namespace torusbench
