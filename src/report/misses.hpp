#pragma once

#include "core/record.hpp"

#include <optional>
#include <string>

// What miss counts allow to be concluded.

namespace torusbench {

/// Why the event's counts do not stand for this case's traffic, or nothing if they do.
std::optional<std::string> why_no_traffic(const CaseRecord& record, const CounterRecord& counter);

/// The bytes that the misses move, over the compulsory ones.
struct ImpliedTraffic {
    double loaded = 0;          ///< of all measured ranks
    std::optional<double> solo; ///< of rank 0
};

std::optional<ImpliedTraffic> implied_traffic(const CaseRecord& record, const CounterRecord& counter);

enum class Cause { cache, not_cache, unknown };

std::string name_of(Cause cause);

/// Nothing unless rank 0 is clearly slower under load. The cache is blamed if some level's misses rise, and cleared
/// if the L3's stay level. Only events count that see all that the case moves through the cache.
std::optional<Cause> cause_of_slowdown(const CaseRecord& record);

} // namespace torusbench
