#pragma once

#include "harness/trace.hpp"

#include <array>
#include <optional>
#include <string>

namespace torusbench::harness {

/// A machine by name, and what is to differ from it.
struct MachineChoice {
    std::string name;
    std::optional<Bytes> l1 = {};
    std::optional<Bytes> l2 = {};
    std::optional<Bytes> l3 = {};
    std::optional<int> ranks_per_l3 = {};
    std::optional<bool> l3_is_inclusive = {};
};

/// The caches of that machine, where "this" has those of `here`. It has a core for each rank.
Hardware described_hardware(const MachineChoice& choice, const Hardware& here);

/// The largest cache within `bytes` whose number of sets is a power of two.
results::CacheGeometry fit_cache(Bytes bytes, int least_ways);

results::SocketModel socket_model(const MachineChoice& choice, const Hardware& hardware);

/// Some ranks that repeat one trace, each on data of its own and at another place in it.
struct Crowd {
    const Trace* trace = nullptr;
    int ranks = 0;
};

/// A measured rank's mean misses in a call, in the L1, the L2 and the L3. Past `most_work` accesses in a cycle of all
/// ranks, it follows only some of the cache sets.
std::array<std::vector<ArrayMisses>, 3> simulate_socket(const results::SocketModel& model, const Crowd& measured,
                                                        const Crowd& corunners = {}, Index most_work = 1 << 23);

} // namespace torusbench::harness
