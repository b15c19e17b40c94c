#include "mesh/domain/grid_source.hpp"

#include "base/limits.hpp"
#include "machine/memory.hpp"
#include "mesh/files/digest.hpp"
#include "mesh/files/partition_file.hpp"
#include "mesh/generators.hpp"

#include <numeric>

namespace torusbench::mesh {
namespace {

/// The same for any format, compression and first number of the grid's file.
std::string digest_of(const Grid& grid) {
    std::vector<std::span<const std::byte>> tables;
    tables.reserve(grid.tables.size());
    for (const Table& table : grid.tables) tables.push_back(std::as_bytes(std::span(table.entries)));
    return digest_of_bytes(tables);
}

CellPlaces places_in(const Geometry& grid) {
    const auto coordinates = [&](Location location) {
        Coordinates all;
        for (Index id = 0; id < grid.count(location); ++id) {
            const auto [longitude, latitude] = grid.longitude_latitude(grid.position(location, id));
            all.longitudes.push_back(longitude);
            all.latitudes.push_back(latitude);
        }
        return all;
    };
    return {coordinates(Location::cell), coordinates(Location::vertex)};
}

Grid tables_within_limits(const Lattice& lattice) {
    constexpr Bytes per_vertex = 400; // with the places and the owners
    const std::string name = torus_name(lattice.extent());
    if (lattice.count(Location::edge) >= limits::table_entries)
        throw bad_input("{} is past the limit of 2^31 - 1 edges, which only --partition tiles does not have", name);
    machine::require_memory(per_vertex * lattice.count(Location::vertex), "generate " + name);
    return tables_of(lattice);
}

Owners owners_by_tiles(const LatticeMap& map, const Partition& partition) {
    Owners owners(map.vertices.size());
    for (Index id = 0; id < std::ssize(owners); ++id)
        owners[map.vertices[id]] = partition.owner(map.lattice.site(Location::vertex, id));
    return owners;
}

} // namespace

GridSource::GridSource(const machine::Communicator& all_ranks, const Problem& problem)
    : ranks(all_ranks), parts(problem.job_ranks > 0 ? problem.job_ranks : parts_of(problem.mode, ranks.size())),
      name(name_of(problem.grid)) {
    using enum PartitionChoice::Kind;
    const GridChoice& grid = problem.grid;
    const PartitionChoice::Kind kind = problem.partition.kind;
    const int running = parts_of(problem.mode, ranks.size());
    if (kind == icon || kind == file) basis = Location::cell;
    ranks.together([&] {
        if (parts < running)
            throw bad_input("--job-ranks {} is fewer than the {} ranks that were launched. Raise it, or launch fewer",
                            parts, running);
        if (grid.kind == GridChoice::Kind::torus) lattice = icon_torus(grid.extent);
        if (grid.kind == GridChoice::Kind::tile) lattice = tiled_torus(grid.extent, parts).lattice();
    });
    if (lattice) {
        name = torus_name(lattice->extent());
        summary = summarise(*lattice);
        has_tables = kind != by_grid && kind != tiles;
    }

    CellPlaces places;
    if (has_tables) {
        ranks.on_root([&] { places = load_on_root(problem); });
        summary = ranks.of_root(summary);
        lattice = ranks.of_root(lattice);
        for (std::string& fault : faults) ranks.broadcast(fault);
    }
    if (!lattice) gaps = summary.boundary_edges > 0 ? Gaps::at_boundary : Gaps::at_pentagons;
    ranks.together([&] {
        if (kind == tiles && !lattice)
            throw bad_input("{} is no regular torus, so it has no tiles. Use --partition metis or icon", name);
        if (basis == Location::vertex) check_can_share(summary.vertices, parts);
        if (lattice && (kind == by_grid || kind == tiles))
            partition =
                grid.kind == GridChoice::Kind::tile ? tiled_torus(grid.extent, parts) : Partition(*lattice, parts);
    });

    launched = {std::vector<int>(running), ranks.rank()};
    std::iota(launched.parts.begin(), launched.parts.end(), 0);
    ranks.on_root([&] {
        if (has_tables) decompose_on_root(problem.partition, places);
        if (running < parts)
            launched.parts = partition ? neighbouring_parts(*partition, running)
                                       : neighbouring_parts(on_root.value().tables, decomposition, running);
    });
    ranks.broadcast(launched.parts);
    if (grid.kind == GridChoice::Kind::file) ranks.broadcast(digests["grid"]);
    if (kind == file) ranks.broadcast(digests["partition"]);
}

CellPlaces GridSource::load_on_root(const Problem& problem) {
    const bool needs_places = problem.partition.kind == PartitionChoice::Kind::icon;
    if (lattice) {
        on_root = {tables_within_limits(*lattice), {}};
        return needs_places ? places_in(*geometry_of(*lattice)) : CellPlaces{};
    }
    if (problem.grid.kind != GridChoice::Kind::file) {
        Surface surface = generate_within_memory(problem.grid);
        CellPlaces places = needs_places ? places_in(*geometry_of(surface)) : CellPlaces{};
        summary = summarise(surface.tables);
        on_root = {std::move(surface.tables), {}};
        return places;
    }
    const GridFile& file = on_root.emplace(read_grid_file(problem.grid.path));
    summary = summarise(file.tables);
    digests["grid"] = digest_of(file.tables);
    if (file.lattice_map) lattice = file.lattice_map->lattice;
    faults = file.faults;
    return needs_places ? read_places(problem.grid.path, file.tables) : CellPlaces{};
}

void GridSource::decompose_on_root(const PartitionChoice& choice, const CellPlaces& places) {
    const auto& [grid, map, ignored] = on_root.value();
    if (basis == Location::vertex) {
        decomposition = by_vertices(
            grid, partition ? owners_by_tiles(map.value(), *partition) : owners_of_vertices(grid, parts), parts);
        return;
    }
    Owners owners =
        choice.file.empty() ? bisected(grid, places, parts) : read_owners(choice.file, summary.cells, parts);
    if (!choice.file.empty()) digests["partition"] = digest_of_bytes({std::as_bytes(std::span(owners))});
    decomposition = by_cells(grid, std::move(owners), parts);
}

void send_part(const machine::Communicator& ranks, const GridPart& part, int to) {
    for (const PartPoints& points : part.points.items) {
        ranks.send(points.ids.all(), to);
        ranks.send(points.owners, to);
        ranks.send(points.depths, to);
        ranks.send(points.levels, to);
    }
    for (const Table& table : part.tables.tables) ranks.send(table.entries, to);
}

GridPart receive_part(const machine::Communicator& ranks) {
    GridPart part;
    for (PartPoints& points : part.points.items) {
        std::vector<Index> ids;
        ranks.receive(ids, 0);
        points.ids = SortedIds(std::move(ids));
        ranks.receive(points.owners, 0);
        ranks.receive(points.depths, 0);
        ranks.receive(points.levels, 0);
    }
    for (Table& table : part.tables.tables) ranks.receive(table.entries, 0);
    return part;
}

} // namespace torusbench::mesh
