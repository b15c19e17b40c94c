#pragma once

#include "machine/communicator.hpp"
#include "mesh/domain/domain.hpp"
#include "mesh/files/grid_file.hpp"
#include "mesh/part.hpp"

#include <optional>
#include <string>

namespace torusbench::mesh {

/// What all ranks know of a grid and its parts, and on rank 0 its tables. It lives only while a domain is made.
struct GridSource {
    /// It goes by the problem's grid, mode, partition and job's ranks. Collective.
    GridSource(const machine::Communicator& all_ranks, const Problem& problem);

    const machine::Communicator& ranks;
    int parts;
    bool has_tables = true; ///< unless it is a generated torus in tiles
    std::string name;
    Digests digests;
    Names faults = Names(stored_tables); ///< of a file

    GridSummary summary;
    Gaps gaps = Gaps::none;
    std::optional<Lattice> lattice;
    std::optional<Partition> partition; ///< if that is cut into tiles
    Location basis = Location::vertex;
    LaunchedParts launched;

    std::optional<GridFile> on_root;
    Decomposition decomposition; ///< of those tables

private:
    /// Gives the cells' places if the partition needs them.
    CellPlaces load_on_root(const Problem& problem);
    void decompose_on_root(const PartitionChoice& choice, const CellPlaces& places);
};

/// The part of each vertex of any grid, from METIS. Every part gets a vertex, if there are enough.
Owners owners_of_vertices(const Grid& grid, int parts);

// Rank 0 sends parts to the others.
void send_part(const machine::Communicator& ranks, const GridPart& part, int to);
GridPart receive_part(const machine::Communicator& ranks);

// Both are collective. Tiles can be listed too.
std::shared_ptr<const Domain> tile_domain(const GridSource& source, Index reach);
std::shared_ptr<const Domain> listed_domain(const GridSource& source, Index reach);

} // namespace torusbench::mesh
