#pragma once

#include "core/case.hpp"
#include "grid/box_partition.hpp"
#include "parallel/communicator.hpp"

namespace torusbench {

/// A rank's part of a box.
class BoxShare {
public:
    [[nodiscard]] const Triple& whole() const { return partition_.size; }
    [[nodiscard]] const Triple& parts() const { return partition_.parts; }
    [[nodiscard]] Block block() const { return partition_.block(part_); }
    [[nodiscard]] Triple size() const { return size_of(block()); }
    /// Of any rank.
    [[nodiscard]] Triple largest_size() const { return size_of(partition_.block(0)); }
    /// False on the ranks that only repeat rank 0's points.
    [[nodiscard]] bool is_original() const { return rank_ == part_; }

protected:
    BoxShare(const BoxPartition& partition, Mode mode, const Communicator& ranks)
        : partition_(partition), rank_(ranks.rank()), part_(mode == Mode::partition ? rank_ : 0) {}

    BoxPartition partition_;
    int rank_;
    int part_;
};

} // namespace torusbench
