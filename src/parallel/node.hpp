#pragma once

#include "parallel/communicator.hpp"

namespace torusbench {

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

} // namespace torusbench
