#pragma once

#include "core/record.hpp"

#include <optional>
#include <string>

namespace torusbench {

/// A machine by name, and what is to differ from it.
struct MachineChoice {
    std::string name;
    std::optional<Bytes> l1;
    std::optional<Bytes> l2;
    std::optional<Bytes> l3;
    std::optional<int> ranks_per_l3;
};

/// The caches of that machine, where "this" has those of `here`. It has a core for each rank.
Hardware described_hardware(const MachineChoice& choice, const Hardware& here);

/// The largest cache within `bytes` whose number of sets is a power of two, as Callgrind needs.
CacheGeometry fit_cache(Bytes bytes, int least_ways);

CapacityModel capacity_model(const MachineChoice& choice, const Hardware& hardware);

} // namespace torusbench
