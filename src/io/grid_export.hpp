#pragma once

#include "grid/geometry.hpp"
#include "grid/ownership.hpp"
#include "parallel/communicator.hpp"

#include <optional>
#include <string>

namespace torusbench {

/// Writes an ICON grid file. Each rank writes a part.
void export_grid(const Communicator& ranks, const Geometry& grid, const std::optional<Ownership>& ownership,
                 const std::string& path);

/// In the numbering of ICON's generator. Several ranks add how they would share it, if each can have a vertex.
void export_grid(const Communicator& ranks, const Lattice& lattice, const std::string& path);

} // namespace torusbench
