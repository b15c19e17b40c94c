#include "domain/tile_domain.hpp"

#include "domain/grid_source.hpp"

#include <utility>

namespace torusbench {

TileDomain::TileDomain(const GridSource& source, Index reach)
    : Domain(source), partition_(source.partition.value()), tile_(partition_.tile(part_)) {
    if (!source.has_tables) return;
    const Communicator& ranks = source.ranks;
    file_.emplace();
    for (const Location location : locations) {
        const auto rows_of = [&](int part) {
            return FilePoints::rows_of(*source.on_root, location, partition_.tile(part).grown(reach, reach));
        };
        const Patch known = whole(extent()).grown(reach, reach);
        FilePoints::Rows rows;
        ranks.together(
            [&] { rows = ranks.is_root() ? rows_of(0) : FilePoints::Rows(FilePoints::size_of_rows(location, known)); });
        if (source.parts == 1)
            ranks.broadcast(rows);
        else if (!ranks.is_root())
            ranks.receive(rows, 0);
        else
            for (int rank = 1; rank < ranks.size(); ++rank) ranks.send(rows_of(rank), rank);
        ranks.together([&] { (*file_)[location] = FilePoints(location, known, std::move(rows)); });
    }
}

Index TileDomain::halo_points(Location location, Index depth) const {
    return (tile_.grown(depth, depth).extent().vertices() - extent().vertices()) * kinds_of(location);
}

Index TileDomain::id(Location location, const Site& site) const {
    return file_ ? (*file_)[location].id(site) : lattice().id(location, on_lattice(site));
}

NeighbourIds TileDomain::neighbours(Location location, Index id) const {
    return file_ ? (*file_)[location].neighbours(id) : neighbours_of(lattice(), location, id);
}

Batch TileDomain::batch(Location location, std::span<const Site> sites, const Numbering& numbering) const {
    Batch batch;
    for (const Site& site : sites) {
        batch.ids.push_back(id(location, site));
        batch.numbers.push_back(numbering.at(site));
    }
    return batch;
}

Border TileDomain::border(Location location, Index depth, const Numbering& numbering) const {
    const Patch tile = whole(extent());
    Border border{partition_.halo_pattern(part_, depth, numbering),
                  batch(location, sites_in(frame(tile.grown(depth, depth), tile), location), numbering),
                  batch(location, sites_in(frame(tile, tile.grown(-depth, -depth)), location), numbering)};
    // A replica is a partition of one, and its only neighbour is itself.
    for (HaloNeighbour& neighbour : border.pattern)
        if (neighbour.rank == part_) neighbour.rank = rank_;
    return border;
}

} // namespace torusbench
