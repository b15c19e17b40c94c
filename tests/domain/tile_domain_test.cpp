#include "domain/grid_source.hpp"
#include "domain/tile_domain.hpp"
#include "support/catch.hpp"
#include "support/grids.hpp"
#include "support/mpi.hpp"
#include "support/netcdf_file.hpp"

namespace torusbench::testing {
namespace {

constexpr Index tile_reach = 2;

void check_tile_against(const Connectivity& grid, const GridChoice& choice, Mode mode) {
    const TileDomain domain({world(), choice, mode}, tile_reach);
    const Patch tile = whole(domain.extent());
    const Patch known = tile.grown(tile_reach, tile_reach);
    for (const Location location : locations) {
        std::vector<Index> own;
        for (const Site& site : sites_in({&tile, 1}, location)) own.push_back(domain.id(location, site));
        std::vector<int> owners(grid.count(location));
        for (const auto& ids : world().all_gather(own))
            for (const Index id : ids) ++owners.at(id);
        CHECK(owners == std::vector(owners.size(), mode == Mode::partition ? 1 : world().size()));
        for (const Site& site : sites_in({&known, 1}, location)) {
            const Index id = domain.id(location, site);
            CHECK(domain.neighbours(location, id) == grid.neighbours(location, id));
        }
    }
    // Each cell has the corners that its site has.
    for (const Site& cell : sites_in({&tile, 1}, Location::cell))
        for (int slot = 0; slot < 3; ++slot)
            CHECK(std::ranges::count(grid.vertex_of_cell[domain.id(Location::cell, cell)],
                                     domain.id(Location::vertex, relations::vertex_of_cell.neighbour(cell, slot))) ==
                  1);
    CHECK(domain.is_original() == (mode == Mode::partition || world().is_root()));
}

} // namespace

TEST_CASE("the ranks own each point once, or each all of them, and know the grid's own neighbours") {
    const SharedScratch scratch;
    const Connectivity generated = tables_of(icon_torus({23, 31}));
    const Connectivity renumbered = shuffled(generated, 1);
    world().on_root([&] { write_arrays(scratch / "grid.nc", arrays_of(renumbered)); });
    for (const Mode mode : {Mode::partition, Mode::replicate}) {
        check_tile_against(generated, {GridChoice::Kind::torus, {23, 31}, ""}, mode);
        check_tile_against(renumbered, {GridChoice::Kind::file, {}, scratch / "grid.nc"}, mode);
    }
}

TEST_CASE("a generated torus of 2^39 edges takes no memory of its size") {
    constexpr Index side = 430'000;
    const TileDomain domain({world(), {GridChoice::Kind::torus, {side, side}, ""}, Mode::partition}, tile_reach);
    CHECK(world().sum(static_cast<double>(domain.owned()[Location::edge])) == 3 * side * side);
}

TEST_CASE("a file that only rank 0 reads fails on all ranks") {
    CHECK_THROWS_AS(GridSource(world(), {GridChoice::Kind::file, {}, "absent.nc"}, Mode::partition), SharedError);
}

} // namespace torusbench::testing
