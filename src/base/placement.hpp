#pragma once

#include "base/index.hpp"

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace torusbench {

struct Warning {
    std::string code;
    std::string message;
};

/// A node's hardware. Cache sizes are those at the rank's first core, and 0 where there is no such cache.
struct Hardware {
    int sockets = 0;
    int cores = 0;
    int hardware_threads = 0;
    int l3_count = 0;
    int cores_per_l3 = 0;
    Bytes l1_bytes = 0;
    Bytes l2_bytes = 0;
    Bytes l3_bytes = 0;
    std::array<int, 3> ways = {}; ///< of the three; 0 where that is not known
    bool l3_is_inclusive = false;
};

/// Where a rank's threads may run. Cores, L3s and sockets go by hwloc's logical indices, which are dense.
struct Place {
    int node = 0; ///< the lowest rank of the node
    std::string host;
    std::string cpus; ///< the system's numbers, as `taskset -c` writes them
    std::vector<int> cores;
    std::vector<int> l3s;
    std::vector<int> sockets;
    Hardware hardware;
    std::vector<int> numa_nodes = {}; ///< the system's numbers of those that hold its fields; empty if any may
};

int count_nodes(std::span<const Place> places);

/// How many ranks the node of `rank` has.
int ranks_on_node(std::span<const Place> places, int rank);

/// How many ranks may run on an L3 that `rank` may run on, itself included.
int ranks_sharing_l3(std::span<const Place> places, int rank);

/// The bytes of L3 that `rank` has if its sharers take as much. 0 without an L3.
Bytes l3_share(std::span<const Place> places, int rank, int threads);

/// A pass over this much leaves nothing else in a core's caches, even if it has the L3 to itself.
Bytes evicting_bytes(const Hardware& hardware, int threads);

/// What makes this placement a poor model of a full node, and how to mend it.
std::vector<Warning> placement_warnings(std::span<const Place> places, int threads);

/// The node and the first of a rank's L3s or sockets. A node without any is like one.
inline std::pair<int, int> first_unit(const Place& place, std::vector<int> Place::*units) {
    return {place.node, (place.*units).empty() ? 0 : (place.*units).front()};
}

/// What the ranks of each node do while a case is measured.
struct Load {
    int active = 0;            ///< how many compute, or 0 for all
    std::string corunner = {}; ///< what all but one rank of each L3 run; empty if all are measured

    bool operator==(const Load&) const = default;
};

enum class Role { measured, corunner, asleep };

/// Each rank's part in a load. Active ranks fill one L3 before the next, and the lowest rank of a node is measured.
class Roles {
public:
    Roles(std::span<const Place> places, const Load& load);

    [[nodiscard]] Role of(int rank) const { return roles_[rank]; }
    [[nodiscard]] std::vector<int> ranks_that_are(Role role) const;
    [[nodiscard]] bool all_measured() const { return ranks_that_are(Role::measured).size() == roles_.size(); }

    /// On rank 0's node.
    [[nodiscard]] int active() const;
    [[nodiscard]] int corunners_on_l3_of(int rank) const;
    /// Rank 0's, if only the active ranks take one.
    [[nodiscard]] Bytes l3_share(int threads) const;

    /// Why these ranks cannot make the load, if they cannot.
    [[nodiscard]] std::optional<std::string> obstacle() const;

private:
    std::span<const Place> places_;
    Load load_;
    std::vector<Role> roles_;
};

} // namespace torusbench
