#include "domain/grid_source.hpp"
#include "domain/listed_domain.hpp"
#include "domain/owners.hpp"
#include "grid/grid_choice.hpp"
#include "grid/ownership.hpp"
#include "support/catch.hpp"
#include "support/grids.hpp"
#include "support/mpi.hpp"
#include "support/netcdf_file.hpp"

#include <set>

namespace torusbench::testing {
namespace {

constexpr Index reach = 3;

Batch owned_by(const ListedDomain& domain, Location location) {
    const PointList list = domain.own_then_halo(location, 0, {});
    return domain.batch(location, list.points, list);
}

/// By the definition, from the whole grid.
std::vector<Index> halo_of(const Connectivity& grid, const ListedDomain& domain, Location location, Index depth) {
    const auto own = owned_by(domain, Location::vertex).ids;
    std::set<Index> near(own.begin(), own.end());
    const auto touching = [&](const Table& corners) {
        std::set<Index> points;
        for (Index point = 0; point < corners.rows(); ++point)
            if (std::ranges::any_of(corners[point], [&](Index vertex) { return near.contains(vertex); }))
                points.insert(point);
        return points;
    };
    for (Index ring = location == Location::vertex ? 0 : 1; ring < depth; ++ring)
        for (const Index edge : touching(grid.edge_vertices))
            near.insert(grid.edge_vertices[edge].begin(), grid.edge_vertices[edge].end());
    if (location != Location::vertex)
        near = touching(location == Location::edge ? grid.edge_vertices : grid.vertex_of_cell);
    for (const Index id : owned_by(domain, location).ids) near.erase(id);
    return {near.begin(), near.end()};
}

void check_against(const Connectivity& grid, const GridChoice& choice, Mode mode) {
    const ListedDomain domain({world(), choice, mode}, reach);
    CHECK(domain.owned()[Location::vertex] > 0);
    for (const Location location : locations) {
        const auto own = owned_by(domain, location).ids;
        std::vector<int> owners(grid.count(location));
        for (const auto& ids : world().all_gather(own))
            for (const Index id : ids) ++owners.at(id);
        CHECK(owners == std::vector(owners.size(), mode == Mode::partition ? 1 : world().size()));
        for (const Index id : own) REQUIRE(domain.neighbours(location, id) == grid.neighbours(location, id));
        for (const Index depth : {Index{1}, reach})
            CHECK(domain.border(location, depth, domain.own_then_halo(location, depth, {})).halo.ids ==
                  halo_of(grid, domain, location, depth));
    }
}

} // namespace

TEST_CASE("on any grid the ranks own each point once, know its neighbours, and have just the halo that is defined") {
    const SharedScratch scratch;
    const Connectivity ocean = shuffled(with_holes(generated("sphere:R2B1"), 1), 2);
    const Connectivity torus = shuffled(tables_of(icon_torus({5, 7})), 3);
    world().on_root([&] {
        write_arrays(scratch / "ocean.nc", arrays_of(ocean));
        write_arrays(scratch / "torus.nc", arrays_of(torus));
    });
    for (const Mode mode : {Mode::partition, Mode::replicate}) {
        check_against(ocean, parse_grid(scratch / "ocean.nc"), mode);
        check_against(torus, parse_grid(scratch / "torus.nc"), mode);
        check_against(tables_of(icon_torus({9, 4})), parse_grid("torus:9x4"), mode);
        check_against(generated("plane:2x3"), parse_grid("plane:2x3"), mode);
    }
}

TEST_CASE("METIS gives even parts with short borders, and every count of parts gets a vertex each") {
    const Connectivity sphere = shuffled(generated("sphere:R2B3"), 4);
    const auto owners = owners_of_vertices(sphere, 7);
    for (const auto& vertices : vertices_by_part(owners, 7))
        CHECK(static_cast<double>(vertices.size()) == close_to(2562.0 / 7, 0.03));
    Index cut = 0;
    for (Index edge = 0; edge < sphere.count(Location::edge); ++edge)
        cut += owners[sphere.edge_vertices[edge][0]] != owners[sphere.edge_vertices[edge][1]] ? 1 : 0;
    CHECK(cut < 600);

    const Connectivity islands = with_holes(generated("plane:9x9"), 5);
    for (int parts = 1; parts <= islands.count(Location::vertex); ++parts)
        CHECK(std::ranges::none_of(vertices_by_part(owners_of_vertices(islands, parts), parts),
                                   &std::vector<Index>::empty));
}

TEST_CASE("an export shows the owners, the order and the halos that a run has") {
    const Connectivity grid = generated("sphere:R2B2");
    const Ownership ownership = ownership_of(grid, owners_of_vertices(grid, world().size()), world().size(), reach);
    const ListedDomain domain({world(), parse_grid("sphere:R2B2"), Mode::partition}, reach);
    const PartPoints& known = domain.part().points[Location::vertex];
    Index number = 0;
    for (const Local vertex : domain.at_depths(Location::vertex, domain.rows().vertices, {0, 2})) {
        const Index id = known.ids[vertex];
        bool in_halo = false;
        for (int slot = 0; slot < ownership.halo_slots; ++slot)
            in_halo = in_halo || ownership.halo_rank(id, slot) == world().rank();
        CHECK(ownership.owner(id) == known.owners[vertex]);
        CHECK(in_halo == (known.depths[vertex] == 1));
        if (!in_halo) CHECK(ownership.memory_order(id) == number);
        ++number;
    }
}

TEST_CASE("more ranks than vertices, and lists that no memory holds, are refused") {
    if (world().size() > 4)
        CHECK_THAT(error_of([] { GridSource(world(), parse_grid("plane:2x2"), Mode::partition); }),
                   mentions("cannot share a grid of 4 vertices"));
    CHECK_THAT(error_of(
                   [] {
                       ListedDomain({world(), parse_grid("torus:430000x430000"), Mode::partition}, 1);
                   },
                   ExitCode::failed),
               mentions("too little memory"));
}

} // namespace torusbench::testing
