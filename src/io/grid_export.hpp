#pragma once

#include "grid/lattice.hpp"
#include "parallel/communicator.hpp"

#include <string>

namespace torusbench {

/// Writes the lattice as an ICON grid file, in the numbering of ICON's generator. Each rank writes a part.
/// Several ranks add how they would share it, if each can have a vertex.
void export_grid(const Communicator& ranks, const Lattice& lattice, const std::string& path);

} // namespace torusbench
