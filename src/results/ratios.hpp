#pragma once

#include "results/record.hpp"

#include <span>
#include <vector>

// How the cases of a group compare. All reports, and the choice of what to sample next, rest on this.

namespace torusbench::results {

/// Gives each of the timed cases its `ratios`.
void compare_cases(std::span<CaseRecord> group);

/// The speed at which one loop moves its bytes, over that of the other.
Ratio speed_of(const LimitRecord& own, const LimitRecord& other);

/// The position of the loop that no other beats.
std::size_t fastest_of(std::span<const LimitRecord> loops);

/// A case without exchanges does less work, and cannot be the fastest of a group that has some.
bool competes(const CaseRecord& record, GroupRecords group);

/// All compared cases have it.
inline Comparison versus_fastest(const CaseRecord& record) {
    return record.ratios.versus_fastest.value_or(Comparison{});
}

/// The position of the case that the others' `versus_fastest` is against.
std::size_t fastest_of(GroupRecords group);

/// The cases from the one after production code to the fastest, each the parent of the next. None if production code
/// or a variant in between was not measured.
std::vector<std::size_t> steps_to_fastest(GroupRecords group);

/// For each way to change ICON that was measured, the position of its fastest case.
std::vector<std::size_t> best_of_each_way(GroupRecords group);

/// What a case's gain over production code rests on. It may be empty.
std::string proviso_of(const CaseRecord& record, GroupRecords group);

/// In the halo strategy and the parameters that both have. `auto` agrees with `auto`, whatever it came to.
bool agree(const CaseRecord& one, const CaseRecord& other);

} // namespace torusbench::results
