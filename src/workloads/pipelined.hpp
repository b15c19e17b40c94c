#pragma once

#include "bench/workload.hpp"
#include "grid/box_partition.hpp"

namespace torusbench {

/// A rank's share of a box that is not periodic, and that a wavefront passes through.
class PipelineShare {
public:
    /// The ranks cut the box along y, and along x too if `cuts_x`. Throws if it is too small for them.
    PipelineShare(const Triple& size, bool cuts_x, Mode mode, const Communicator& ranks);

    [[nodiscard]] const Triple& whole() const { return partition_.size; }
    [[nodiscard]] const Triple& parts() const { return partition_.parts; }
    [[nodiscard]] Block block() const { return partition_.block(part_); }
    [[nodiscard]] Triple size() const { return size_of(block()); }
    [[nodiscard]] Triple largest_size() const { return size_of(partition_.block(0)); }
    [[nodiscard]] Triple origin() const { return {block()[0].begin, block()[1].begin, 0}; }
    [[nodiscard]] bool is_shared() const { return volume_of(parts()) > 1; }
    /// False on the ranks that only repeat rank 0's points.
    [[nodiscard]] bool is_original() const { return is_original_; }

    /// The rank one `step` along the axis.
    [[nodiscard]] std::optional<int> neighbour(std::size_t axis, Index step) const;

private:
    BoxPartition partition_;
    int part_;
    bool is_original_;
};

/// The side of a box with equal `sides`, for the problem's `--footprint`.
Index side_for_footprint(const Problem& problem, const Job& job, Bytes per_point, int sides);

/// Of a case in a precision other than double.
std::optional<Refusal> refusal_of_precision(const Problem& problem);

/// With what the plans of all such workloads have in common.
Plan pipelined_plan(const Case& wanted, const Triple& size, const PipelineShare& share);

Workload pipelined_workload(std::string name, std::string summary, std::vector<Variant> variants,
                            std::vector<Parameter> parameters);

/// So many doubles.
constexpr FieldShape doubles(Index count) { return {ValueType::float64, kfirst_layout(1, count)}; }

} // namespace torusbench
