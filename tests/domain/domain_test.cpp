#include "domain/domain.hpp"
#include "support/catch.hpp"
#include "support/grids.hpp"
#include "support/mpi.hpp"
#include "support/netcdf_file.hpp"

namespace torusbench::testing {
namespace {

std::vector<Site> owned_sites(const Domain& domain, Location location) {
    std::vector<Site> all;
    for (const Range batch : domain.batches(location))
        std::ranges::copy(domain.sites(location, batch), std::back_inserter(all));
    return all;
}

void check_against(const Connectivity& grid, const GridChoice& choice, Mode mode) {
    const Domain domain(world(), choice, mode);
    for (const Location location : {Location::vertex, Location::edge}) {
        std::vector<Index> own;
        for (const Site& site : owned_sites(domain, location)) own.push_back(domain.id(location, site));
        std::vector<int> owners(grid.count(location));
        for (const auto& ids : world().all_gather(own))
            for (const Index id : ids) ++owners.at(id);
        CHECK(owners == std::vector(owners.size(), mode == Mode::partition ? 1 : world().size()));
    }
    for (const Site& edge : owned_sites(domain, Location::edge))
        CHECK(domain.diamond(edge) == grid.diamond(domain.id(Location::edge, edge)));
    CHECK(domain.is_original() == (mode == Mode::partition || world().is_root()));
}

} // namespace

TEST_CASE("the ranks own each point once, or each all of them, and know the grid's own diamonds") {
    const SharedScratch scratch;
    const Connectivity generated = tables_of(icon_torus({23, 31}));
    const Connectivity renumbered = shuffled(generated, 1);
    world().on_root([&] { write_arrays(scratch / "grid.nc", arrays_of(renumbered)); });
    for (const Mode mode : {Mode::partition, Mode::replicate}) {
        check_against(generated, {GridChoice::Kind::torus, {23, 31}, ""}, mode);
        check_against(renumbered, {GridChoice::Kind::file, {}, scratch / "grid.nc"}, mode);
    }
}

TEST_CASE("a generated torus of 2^39 edges takes no memory of its size") {
    constexpr Index side = 430'000;
    const Domain domain(world(), {GridChoice::Kind::torus, {side, side}, ""}, Mode::partition);
    CHECK(world().sum(static_cast<double>(domain.owned(Location::edge))) == 3 * side * side);
}

TEST_CASE("a file that only rank 0 reads fails on all ranks") {
    CHECK_THROWS_AS(Domain(world(), {GridChoice::Kind::file, {}, "absent.nc"}, Mode::partition), SharedError);
}

} // namespace torusbench::testing
