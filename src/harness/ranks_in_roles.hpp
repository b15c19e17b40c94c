#pragma once

#include "base/placement.hpp"
#include "harness/workload.hpp"
#include "machine/job.hpp"

#include <functional>
#include <span>

namespace torusbench::harness {

/// What a co-runner got done.
struct Effort {
    double calls = 0;
    double seconds = 0;
    bool preempted = false; ///< during its last task
};

/// What the measured ranks do while the co-runners add to `effort`.
struct Task {
    std::function<void()> work;
    Effort& effort;
};

/// The ranks in their roles. Making it, `under_load` and `alone` are collective, and end by heeding a stop signal.
class RanksInRoles {
public:
    RanksInRoles(const machine::Job& job, const Load& load);

    [[nodiscard]] const Roles& roles() const { return roles_; }
    [[nodiscard]] int threads() const { return job_.threads; }
    [[nodiscard]] Role role() const { return roles_.of(job_.world.rank()); }

    /// The ranks that have this rank's role, and those of them on its node.
    [[nodiscard]] const machine::Communicator& peers() const { return peers_; }
    [[nodiscard]] const machine::Node& peers_on_node() const { return peers_on_node_; }

    /// The measured ranks do the tasks in turn. From before each starts until it ends, co-runners run `corunner`
    /// without a pause, each at another stage of it. The other ranks sleep.
    void under_load(std::span<const Task> tasks, Instance* corunner) const;

    /// Whether so many co-runners lost their cores that the last task had less than its load. Collective.
    [[nodiscard]] bool load_was_preempted(const Effort& effort) const;

    /// The lowest rank of each node does `work` while all others sleep.
    void alone(const std::function<void()>& work) const;

private:
    [[nodiscard]] int first_stage(int stages) const;
    void while_idle_ranks_sleep(const std::function<void()>& work) const;

    const machine::Job& job_;
    Roles roles_;
    machine::Communicator peers_;
    machine::Node peers_on_node_;
    machine::Node awake_on_node_;
    mutable int loads_ = 0;
};

} // namespace torusbench::harness
