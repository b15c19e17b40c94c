#pragma once

#include "base/case.hpp"
#include "mesh/geometry.hpp"
#include "mesh/grid.hpp"

#include <string>
#include <vector>

namespace torusbench::mesh {

using Triangle = std::array<std::int32_t, 3>;

/// The grid that these cells form, with up to six at a vertex. Edges are numbered and directed as the cells first name
/// them. If all cells turn the same way, a vertex's edges do too.
Grid tables_of_triangles(const std::vector<Triangle>& cells);

Grid tables_of(const Lattice& lattice);

/// A generated grid that is no torus. Its cells turn anticlockwise.
struct Surface {
    Grid tables;
    std::vector<Vector> vertices; ///< on the unit sphere, or in the plane with edges of length 1
    GridChoice choice;
};

/// For a plane or a sphere.
Surface generate(const GridChoice& grid);

/// What `generate` would give, without the work. Refuses a grid past the limit.
GridSummary summarise(const GridChoice& grid);

/// `torus:NXxNY`, `plane:NXxNY`, `sphere:RnBk`, or else the path of a file.
GridChoice parse_grid(const std::string& text);

/// `NXxNY`.
GridChoice parse_tile(const std::string& text);

/// As `parse_grid` takes it, or "tile NXxNY".
std::string name_of(const GridChoice& grid);

} // namespace torusbench::mesh
