#pragma once

#include "domain/listed_domain.hpp"
#include "grid/regular_runs.hpp"
#include "workloads/mesh/mesh.hpp"

namespace torusbench {

/// Where a setup's points lie in its fields, on any grid. What a stage computes comes first, then the halo, each padded
/// to whole granules. In an order with rows, a halo that nothing computes lies within the rows instead. Last comes a
/// point of zeros, which stands for every missing neighbour.
class Listing {
public:
    explicit Listing(const Setup& setup);

    /// Points that are computed together, by one thread and one kernel: a vector, or a line of streaming stores.
    static Index granule(const Setup& setup);
    static Index room(const Setup& setup, Location location);

    [[nodiscard]] const ListedDomain& domain() const { return domain_; }
    [[nodiscard]] const PointList& operator[](Location location) const { return lists_[location]; }
    [[nodiscard]] bool skips(Location location, Local point) const;

    /// A stage computes the numbers below this.
    [[nodiscard]] Index end_of(const Stage& stage) const;
    /// The numbers of a number's neighbours, in the order that the kernel takes them.
    [[nodiscard]] NeighbourIds neighbours(const Stage& stage, Index number) const;

    /// Where strides reach all neighbours. They are found only for the vector kernels of a single stage.
    [[nodiscard]] const std::vector<Range>& runs() const { return runs_; }

private:
    [[nodiscard]] Locals listed(Location location) const;
    [[nodiscard]] LinkedPoint linked(const Stage& stage, Local point) const;
    void pack(const Stage& stage, Locals& points);

    const Setup& setup_;
    const ListedDomain& domain_;
    ByLocation<PointList> lists_;
    Counts own_ends_;
    std::vector<Range> runs_;
};

} // namespace torusbench
