#pragma once

#include "bench/plan.hpp"
#include "core/record.hpp"
#include "measure/counters.hpp"

#include <functional>
#include <optional>
#include <vector>

namespace torusbench {

struct GroupSettings {
    std::optional<int> samples;
    /// Called with the round, from 1, and the share of the group's time that has passed.
    std::function<void(int, double)> progress = [](int, double) {};
    /// Called with the reason why a case turns out not to be supported. It then gets no record.
    std::function<void(const std::string&)> skipped = [](const std::string&) {};
};

/// Builds an instance and verifies it on all ranks. A wrong result is an error that names `what`.
std::unique_ptr<Instance> build_verified(const Job& job, const Plan& plan, const std::string& what,
                                         Verdict* overall = nullptr);

/// Measures the cases and their limit in shuffled rounds, one instance at a time. Collective.
std::vector<CaseRecord> measure_group(const Job& job, const Group& group, Counters& counters,
                                      const GroupSettings& settings);

} // namespace torusbench
