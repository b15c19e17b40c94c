#pragma once

#include "wavefront/flow.hpp"
#include "workloads/sweep/fields.hpp"

namespace torusbench {

/// A block of the wavefront: some groups and cells of one octant.
struct SweepBlock {
    Index octant;
    Range groups;
    Block cells;
    int thread;
};

/// The blocks of all octants, and their order.
class Sweeper {
public:
    Sweeper(const SweepSetup& setup, const SweepFields& fields, int threads);

    [[nodiscard]] const Waves& waves() const { return waves_; }
    void sweep(Index block) const;

    /// Calls `visit(group, cell)` once for each, on the thread that sweeps it.
    void for_each_cell(const std::function<void(Index, const Triple&)>& visit) const;

private:
    void add_octant(Flow& flow, Index octant, std::vector<Index>& last_of_shares);
    void fill_inflow(const SweepTask& task, Index group) const;

    const SweepSetup& setup_;
    const SweepFields& fields_;
    int threads_;
    std::vector<double> inflow_by_angle_;
    std::vector<SweepBlock> blocks_;
    Waves waves_;
};

} // namespace torusbench
