#pragma once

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

/// The file's lattice, or an error that says what else it holds.
const LatticeMap& require_lattice(const GridFile& file, const std::string& path);

} // namespace torusbench
