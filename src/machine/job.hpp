#pragma once

#include "base/placement.hpp"
#include "machine/communicator.hpp"

#include <functional>
#include <string>
#include <vector>

namespace torusbench::machine {

/// The ranks of one node, with two ways to wait for each other that MPI lacks: asleep, and at work.
class Node {
public:
    explicit Node(const Communicator& world);
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;
    ~Node();

    [[nodiscard]] const Communicator& ranks() const { return ranks_; }

    /// A barrier in which ranks use no CPU time.
    void sleep_until_all_arrive() const;

    /// A barrier in which ranks repeat `work`. The last to arrive does none.
    void work_until_all_arrive(const std::function<void()>& work) const;

private:
    struct Shared;

    Communicator ranks_;
    Shared* shared_ = nullptr;
};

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
    /// Then this one process stands for all of `places`, and its kernels report their addresses.
    bool is_simulated = false;

    [[nodiscard]] const Place& place() const { return places[world.rank()]; }
};

/// Runs `work(thread)` on each of a rank's threads; a number always means the same thread.
/// `work` must not throw.
void on_each_thread(int threads, const std::function<void(int)>& work);

/// Repeats `work(thread)`, with a barrier after each call as between a model's stages.
void repeat_on_each_thread(int threads, int calls, const std::function<void(int)>& work);

/// Throws unless OpenMP really gives this many threads.
void check_team(int threads);

} // namespace torusbench::machine
