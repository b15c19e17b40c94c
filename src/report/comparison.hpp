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
        Values undone = {}; ///< settings of the slower variant, which are part of the factor
    };

    const CaseRecord* best = nullptr;
    const CaseRecord* production = nullptr; ///< none if it was not measured
    Estimate total;
    std::vector<Step> steps; ///< their product is the total; none if a variant in between was not measured
};

Gain gain_of(GroupRecords group);

/// A case without exchanges does less work, and cannot be the best of a group that has some.
bool competes(const CaseRecord& record, GroupRecords group);

/// The cases that differ from the best only in their halo strategy, fastest first.
std::vector<const CaseRecord*> strategy_ranking(GroupRecords group);

/// What was set away from its default for `own`, and is otherwise or absent in `beside`.
Values changed_only_in(const CaseRecord& own, const CaseRecord& beside);

/// The parameters, and the halo strategy, that tell a case from the group's other cases of its variant, and those that
/// were set for it but not for all other variants.
Values distinguishing_parameters(const CaseRecord& record, GroupRecords group);

/// The group's heading then names the variant.
bool sweeps_one_variant(GroupRecords group);

/// Appends a table's row that starts with the variant, and below it what tells the case apart. In a sweep of one
/// variant, that takes the variant's place if it fits.
void add_case_row(std::vector<Names>& rows, const CaseRecord& record, GroupRecords group, Names cells,
                  const std::string& indent = "");

} // namespace torusbench
