#pragma once

#include "base/seeded.hpp"
#include "machine/communicator.hpp"
#include "mesh/generators.hpp"
#include "mesh/geometry.hpp"
#include "mesh/ownership.hpp"
#include "mesh/recognition.hpp"

#include <optional>
#include <string>

namespace torusbench::mesh {

struct GridFile {
    Grid tables;
    std::optional<LatticeMap> lattice_map;
    /// What is wrong with each table that only some workloads need. Such a table has been derived anew.
    Names faults = Names(stored_tables);
};

/// Reads and checks an ICON grid file on this rank alone.
GridFile read_grid_file(const std::string& path);

/// A plane or a sphere, unless this rank lacks the memory for it.
Surface generate_within_memory(const GridChoice& grid);

/// Writes an ICON grid file. Each rank writes a part.
void export_grid(const machine::Communicator& ranks, const Geometry& grid, const std::optional<Ownership>& ownership,
                 const std::string& path);

/// In the numbering of ICON's generator. Several ranks add how they would share it, if each can have a vertex.
void export_grid(const machine::Communicator& ranks, const Lattice& lattice, const std::string& path);

/// Copies the file that `grid` was read from, with its points in rows and each row by orientation. On this rank alone.
/// Gives how many points have moved.
Index export_renumbered(const std::string& source, const Grid& grid, const std::string& path);

/// Of version 8.
std::string uuid_of(const Seeded& seeded);

} // namespace torusbench::mesh
