#pragma once

#include "mesh/decomposition.hpp"

#include <string>

// What a decomposition by cells is made from. One rank reads these on its own.
namespace torusbench::mesh {

/// Each cell's owner, from a text file or from NetCDF's FILE[:VARIABLE]. Throws unless each of `parts` has a cell.
Owners read_owners(const std::string& name, Index cells, int parts);

/// From the file that `grid` was read from.
CellPlaces read_places(const std::string& path, const Grid& grid);

} // namespace torusbench::mesh
