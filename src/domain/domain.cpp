#include "domain/domain.hpp"

#include "io/grid_file.hpp"

#include <malloc.h>

#include <optional>

namespace torusbench {

/// What all ranks know of a grid, and on rank 0 its file.
struct Domain::Source {
    Source(const Communicator& ranks, const GridChoice& grid, Mode mode) {
        const int parts = mode == Mode::partition ? ranks.size() : 1;
        std::vector<Lattice> from_file;
        if (grid.kind == GridChoice::Kind::file) {
            ranks.on_root([&] {
                file = read_grid_file(grid.path);
                from_file = {require_lattice(*file, grid.path).lattice};
            });
            ranks.broadcast(from_file);
        }
        ranks.together([&] {
            if (grid.kind == GridChoice::Kind::tile)
                partition = tiled_torus(grid.extent, parts);
            else
                partition.emplace(from_file.empty() ? icon_torus(grid.extent) : from_file.front(), parts);
        });
        is_file = !from_file.empty();
        name = is_file ? grid.path : torus_name(partition->lattice().extent());
    }

    std::string name;
    bool is_file = false;
    std::optional<GridFile> file;
    std::optional<Partition> partition;
};

Domain::Domain(const Communicator& ranks, const GridChoice& grid, Mode mode, Index reach)
    : Domain(ranks, mode, reach, Source(ranks, grid, mode)) {
    malloc_trim(0); // the file's tables go back to the system before anything is timed
}

Domain::Domain(const Communicator& ranks, Mode mode, Index reach, const Source& source)
    : name_(source.name), partition_(*source.partition), rank_(ranks.rank()),
      part_(mode == Mode::partition ? rank_ : 0), tile_(partition_.tile(part_)) {
    if (!source.is_file) return;
    file_.emplace();
    for (const Location location : locations) {
        const auto rows_of = [&](int part) {
            return FilePoints::rows_of(*source.file, location, partition_.tile(part).grown(reach, reach));
        };
        const Patch known = whole(extent()).grown(reach, reach);
        FilePoints::Rows rows;
        ranks.together(
            [&] { rows = ranks.is_root() ? rows_of(0) : FilePoints::Rows(FilePoints::size_of_rows(location, known)); });
        if (mode == Mode::replicate)
            ranks.broadcast(rows);
        else if (!ranks.is_root())
            ranks.receive(std::as_writable_bytes(std::span(rows)), 0);
        else
            for (int rank = 1; rank < ranks.size(); ++rank) {
                const auto theirs = rows_of(rank);
                ranks.send(std::as_bytes(std::span(theirs)), rank);
            }
        ranks.together([&] { (*file_)[location] = FilePoints(location, known, std::move(rows)); });
    }
}

Index Domain::id(Location location, const Site& site) const {
    return file_ ? (*file_)[location].id(site) : lattice().id(location, on_lattice(site));
}

NeighbourIds Domain::neighbours(Location location, Index id) const {
    return file_ ? (*file_)[location].neighbours(id) : neighbours_of(lattice(), location, id);
}

HaloPattern Domain::halo_pattern(Index depth, const Numbering& numbering) const {
    HaloPattern pattern = partition_.halo_pattern(part_, depth, numbering);
    // A replica is a partition of one, and its only neighbour is itself.
    for (HaloNeighbour& neighbour : pattern)
        if (neighbour.rank == part_) neighbour.rank = rank_;
    return pattern;
}

} // namespace torusbench
