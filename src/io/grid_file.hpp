#pragma once

#include "grid/generators.hpp"
#include "grid/recognition.hpp"

#include <optional>
#include <string>

namespace torusbench {

struct GridFile {
    Connectivity tables;
    std::optional<LatticeMap> lattice_map;
};

/// Reads and checks an ICON grid file on this rank alone.
GridFile read_grid_file(const std::string& path);

/// A plane or a sphere, unless this rank lacks the memory for it.
Surface generate_within_memory(const GridChoice& grid);

} // namespace torusbench
