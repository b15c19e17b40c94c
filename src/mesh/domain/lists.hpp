#pragma once

#include "mesh/domain/domain.hpp"
#include "mesh/ordering.hpp"

namespace torusbench::mesh {

/// A part of any grid, as lists. Its halo holds each point once, and none of its own.
struct ListedPart {
    ListedPart() = default;
    explicit ListedPart(GridPart points);

    GridPart part;
    VertexRows rows;
    Counts owned;

    [[nodiscard]] bool is_own(Location location, Index point) const { return part.points[location].depths[point] == 0; }
    /// How many points each part owns of the halo that is so deep.
    [[nodiscard]] std::map<int, Index> halo_owners(Location location, Index depth) const;
    [[nodiscard]] Counts sizes(const SpaceChoice& choice) const;
    /// It keeps a reference to both.
    [[nodiscard]] std::unique_ptr<IndexSpace> index_space(const LaunchedParts& launched,
                                                          const SpaceChoice& choice) const;
};

} // namespace torusbench::mesh
