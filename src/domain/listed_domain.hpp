#pragma once

#include "domain/domain.hpp"
#include "grid/ordering.hpp"

namespace torusbench {

/// Where a part's points at one location lie in a rank's fields.
struct PointList {
    Locals points;  ///< by number; `no_neighbour` for padding
    Locals numbers; ///< by point; `no_neighbour` for those that are not stored

    PointList() = default;
    PointList(Locals in_memory, Local known);
};

/// A rank's part of any grid, as lists of points. Its halo holds each point once, and none of its own.
class ListedDomain final : public Domain {
public:
    /// Collective. A lattice is shared as its tiles share it, and any other grid by METIS.
    ListedDomain(const GridSource& source, Index reach);

    [[nodiscard]] const GridPart& part() const { return own_; }
    [[nodiscard]] const VertexRows& rows() const { return rows_; }

    [[nodiscard]] Counts owned() const override { return owned_; }
    [[nodiscard]] Index owned_boundary_edges() const override { return boundary_edges_; }
    [[nodiscard]] Index halo_points(Location location, Index depth) const override;
    [[nodiscard]] Index longest_row() const override { return rows_.longest(); }
    [[nodiscard]] NeighbourIds neighbours(Location location, Index id) const override;

    /// Those of `points` whose depth is within `depths`.
    [[nodiscard]] Locals at_depths(Location location, Locals points, Range depths) const;
    /// The own points in this order, and then the halo's.
    [[nodiscard]] PointList own_then_halo(Location location, Index depth, const Ordering& ordering) const;

    /// By ascending id.
    [[nodiscard]] Batch batch(Location location, std::span<const Local> points, const PointList& list) const;
    [[nodiscard]] Border border(Location location, Index depth, const PointList& list) const;

private:
    GridPart own_;
    VertexRows rows_;
    Counts owned_;
    Index boundary_edges_ = 0;
};

} // namespace torusbench
