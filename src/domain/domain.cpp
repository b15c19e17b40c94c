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

Domain::Domain(const Communicator& ranks, const GridChoice& grid, Mode mode)
    : Domain(ranks, mode, Source(ranks, grid, mode)) {
    malloc_trim(0); // the file's tables go back to the system before anything is timed
}

Domain::Domain(const Communicator& ranks, Mode mode, const Source& source)
    : name_(source.name), partition_(*source.partition), rank_(ranks.rank()),
      part_(mode == Mode::partition ? rank_ : 0), tile_(partition_.tile(part_)) {
    if (!source.is_file) return;
    ranks.together(
        [&] { file_ = ranks.is_root() ? share_of(source, tile_) : std::vector<FileVertex>(owned(Location::vertex)); });
    if (mode == Mode::replicate)
        ranks.broadcast(file_);
    else if (!ranks.is_root())
        ranks.receive(std::as_writable_bytes(std::span(file_)), 0);
    else
        for (int rank = 1; rank < ranks.size(); ++rank) {
            const auto share = share_of(source, partition_.tile(rank));
            ranks.send(std::as_bytes(std::span(share)), rank);
        }
}

std::vector<Domain::FileVertex> Domain::share_of(const Source& source, const Patch& tile) {
    const LatticeMap& map = *source.file->lattice_map;
    const auto edge_at = [&](const Site& site) {
        FileEdge edge{};
        edge.id = map.edges[map.lattice.id(Location::edge, site)];
        const Diamond in_file = source.file->tables.diamond(edge.id);
        const Diamond in_lattice = diamond_of(map.lattice, site);
        std::ranges::transform(in_file, edge.diamond.begin(), [](Index id) { return static_cast<std::int32_t>(id); });
        edge.ends_swapped = map.vertices[in_lattice[0]] != in_file[0];
        edge.sides_swapped = map.vertices[in_lattice[2]] != in_file[2];
        return edge;
    };
    std::vector<FileVertex> share;
    share.reserve(tile.extent().vertices());
    for (Index i = tile.i.begin; i < tile.i.end; ++i)
        for (Index j = tile.j.begin; j < tile.j.end; ++j)
            share.push_back({map.vertices[map.lattice.id(Location::vertex, {i, j})],
                             {edge_at({i, j, 0}), edge_at({i, j, 1}), edge_at({i, j, 2})}});
    return share;
}

std::vector<Range> Domain::batches(Location location) const {
    constexpr Index smallest = 1024;
    constexpr Index most = 64;
    const Index count = std::min(most, ceil_div(owned(location), smallest));
    std::vector<Range> all(count);
    for (Index n = 0; n < count; ++n) all[n] = even_share(owned(location), count, n);
    return all;
}

std::vector<Site> Domain::sites(Location location, Range batch) const {
    std::vector<Site> all(batch.size());
    for (Index n = 0; n < batch.size(); ++n) all[n] = site_at(batch.begin + n, extent().ny, kinds_of(location));
    return all;
}

Index Domain::id(Location location, const Site& site) const {
    if (file_.empty()) return lattice().id(location, on_lattice(site));
    return location == Location::vertex ? in_file(site).id : in_file(site).edges[site.kind].id;
}

Diamond Domain::diamond(const Site& edge) const {
    if (file_.empty()) return diamond_of(lattice(), on_lattice(edge));
    const auto& ids = in_file(edge).edges[edge.kind].diamond;
    return {ids[0], ids[1], ids[2], ids[3]};
}

int Domain::lattice_slot(const Site& edge, int slot) const {
    if (file_.empty()) return slot;
    const FileEdge& own = in_file(edge).edges[edge.kind];
    return (slot < 2 ? own.ends_swapped : own.sides_swapped) ? slot ^ 1 : slot;
}

HaloPattern Domain::halo_pattern(Index depth, const Numbering& numbering) const {
    HaloPattern pattern = partition_.halo_pattern(part_, depth, numbering);
    // A replica is a partition of one, and its only neighbour is itself.
    for (HaloNeighbour& neighbour : pattern)
        if (neighbour.rank == part_) neighbour.rank = rank_;
    return pattern;
}

} // namespace torusbench
