#pragma once

#include "mesh/grid.hpp"
#include "mesh/partition.hpp"

#include <vector>

namespace torusbench::mesh {

/// The part that owns each point of one location.
using Owners = std::vector<std::int32_t>;

/// Who owns each point of a whole grid.
struct Decomposition {
    /// The location that was shared out, of which the others follow. Halos grow by its rows.
    Location basis = Location::vertex;
    int parts = 1;
    ByLocation<Owners> owners;
};

/// An edge or a cell goes with its first vertex.
Decomposition by_vertices(const Grid& grid, Owners owners, int parts);
/// As in ICON, an edge or a vertex goes to the winner among its cells' owners.
Decomposition by_cells(const Grid& grid, Owners owners, int parts);

/// Some ids of each location, ascending.
using PointIds = ByLocation<std::vector<Index>>;

std::vector<PointIds> points_by_part(const Decomposition& decomposition);

/// So many parts that lie together around one with a border of the usual length, ascending.
std::vector<int> neighbouring_parts(const Grid& grid, const Decomposition& decomposition, int count);
std::vector<int> neighbouring_parts(const Partition& partition, int count);

/// In radians.
struct Coordinates {
    std::vector<double> longitudes;
    std::vector<double> latitudes;
};

/// All that ICON's bisection goes by.
struct CellPlaces {
    Coordinates centres;
    Coordinates vertices;
    std::vector<bool> in_outer_rows = {}; ///< of a limited area; may be empty
};

/// ICON's recursive coordinate bisection. Throws unless each part gets a cell.
Owners bisected(const Grid& grid, const CellPlaces& places, int parts);

} // namespace torusbench::mesh
