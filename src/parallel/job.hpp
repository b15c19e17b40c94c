#pragma once

#include "core/placement.hpp"
#include "parallel/node.hpp"

#include <string>
#include <vector>

namespace torusbench {

/// The ranks of a run, their threads, and where they all are.
struct Job {
    Job(const Communicator& all_ranks, const Node& own_node, int threads_per_rank);

    const Communicator& world;
    const Node& node;
    int threads;
    std::string cpu_model;
    std::vector<Place> places;
    /// Rank 0's, so that what is decided by it is the same on all ranks.
    Bytes l3_share = 0;

    [[nodiscard]] const Place& place() const { return places[world.rank()]; }
};

} // namespace torusbench
