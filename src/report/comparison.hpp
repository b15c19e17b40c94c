#pragma once

#include "core/record.hpp"

#include <optional>
#include <span>
#include <vector>

namespace torusbench {

using GroupRecords = std::span<const CaseRecord>;

/// A case against its like-for-like partner, both on rank 0. Above 1, the case is the faster.
struct Speedup {
    const CaseRecord* baseline = nullptr;
    std::optional<Estimate> solo;
    Estimate loaded;
};

/// Nothing unless the group holds the baseline with the same parameters.
std::optional<Speedup> speedup_of(const CaseRecord& record, GroupRecords group);

/// The fastest case under load against the model of production code.
struct Gain {
    struct Step {
        std::string change;
        Estimate factor;
    };

    const CaseRecord* best = nullptr;
    const CaseRecord* production = nullptr; ///< none if it was not measured
    Estimate total;
    std::vector<Step> steps; ///< their product is the total; none if a variant in between was not measured
};

Gain gain_of(GroupRecords group);

/// The parameters that tell a case from the group's other cases of its variant.
Values distinguishing_parameters(const CaseRecord& record, GroupRecords group);

} // namespace torusbench
