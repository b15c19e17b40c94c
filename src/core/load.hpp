#pragma once

#include "core/placement.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace torusbench {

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
