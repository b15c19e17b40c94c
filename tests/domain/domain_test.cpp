#include "mesh/domain/domain.hpp"
#include "mesh/domain/grid_source.hpp"
#include "mesh/generators.hpp"
#include "mesh/part.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"
#include "support/grids.hpp"
#include "support/mpi.hpp"
#include "support/netcdf_file.hpp"

#include <map>
#include <set>

namespace torusbench::testing {
namespace {

const PartitionChoice icon{PartitionChoice::Kind::icon};

std::shared_ptr<const Domain> domain_of(const std::string& grid, const Regions& regions, bool listed = false,
                                        Mode mode = Mode::partition, const PartitionChoice& partition = {},
                                        int job_ranks = 0) {
    Problem problem{"", parse_grid(grid), mode, 1, {}, 0, ""};
    problem.partition = partition;
    problem.job_ranks = job_ranks;
    return Domains().get(world(), problem, reach_of(regions), listed);
}

/// By number.
std::map<Index, Index> ids_in(const IndexSpace& space, std::size_t region) {
    std::map<Index, Index> ids;
    space.for_each_batch(region, 7, true, [&](const Batch& batch, const IndexSpace::LinksOf&) {
        REQUIRE(std::ranges::is_sorted(batch.ids));
        for (std::size_t n = 0; n < batch.ids.size(); ++n) REQUIRE(ids.emplace(batch.numbers[n], batch.ids[n]).second);
    });
    return ids;
}

std::set<Index> values_of(const std::map<Index, Index>& map) {
    std::set<Index> values;
    for (const auto& entry : map) values.insert(entry.second);
    return values;
}

/// Each region is computed from the next.
Regions random_chain(Dice& dice) {
    Regions regions{{.location = locations[dice.roll(0, 2)], .is_computed = true}};
    while (regions.size() < 3)
        if (const Connectivity* any = connectivities[dice.roll(0, 13)];
            any->from == regions.back().location && any->around == nullptr)
            regions.push_back({any->to, {{regions.size() - 1, any}}, 0, regions.size() < 2});
    return regions;
}

void check_links(const Grid& grid, const IndexSpace& space, std::size_t region, const Connectivity& through) {
    const auto sources = ids_in(space, region + 1);
    space.for_each_batch(region, 50, false, [&](const Batch& batch, const IndexSpace::LinksOf& links_of) {
        for (const bool in_grid_order : {false, true}) {
            const std::vector<Links> links = links_of(through, in_grid_order);
            for (std::size_t n = 0; n < links.size(); ++n)
                for (int slot = 0; slot < through.slots; ++slot) {
                    const auto& [numbers, slots] = links[n];
                    if (slots[slot] == no_neighbour) continue;
                    REQUIRE((!in_grid_order || slots[slot] == slot));
                    // The corners of a tile's margin are computed from anything.
                    if (space.tile() == nullptr || region == 0 || sources.contains(numbers[slot]))
                        REQUIRE(sources.at(numbers[slot]) == grid.neighbours(through, batch.ids[n])[slots[slot]]);
                }
        }
    });
}

void check_against(const Grid& grid, const std::string& name, bool listed, Mode mode, Dice& dice,
                   const PartitionChoice& partition = {}) {
    const Regions regions = random_chain(dice);
    CAPTURE(name, listed, mode, regions[1].readers[0].through->name, regions[2].readers[0].through->name);
    const auto domain = domain_of(name, regions, listed, mode, partition);
    const auto space = domain->index_space({regions});
    CHECK(domain->is_original() == (mode == Mode::partition || world().is_root()));

    std::set<Index> reached;
    for (std::size_t region = 0; region < regions.size(); ++region) {
        const Location location = regions[region].location;
        const auto own = domain->owned_ids(location, domain->owned()[location]);
        std::vector<int> owners(grid.count(location));
        for (const auto& ids : world().all_gather(own))
            for (const Index id : ids) ++owners.at(id);
        CHECK(owners == std::vector(owners.size(), mode == Mode::partition ? 1 : world().size()));

        // By the definition, from the whole grid.
        for (const Index id : std::exchange(reached, {own.begin(), own.end()})) {
            const Connectivity& through = *regions[region].readers[0].through;
            REQUIRE(domain->neighbours(through, id) == grid.neighbours(through, id));
            for (const Index neighbour : grid.neighbours(through, id))
                if (neighbour != no_neighbour) reached.insert(neighbour);
        }
        const std::set<Index> stored = values_of(ids_in(*space, region));
        // Around cells, loops run through whole levels.
        CHECK((domain->tile() || domain->basis() == Location::cell ? std::ranges::includes(stored, reached)
                                                                   : stored == reached));
        if (!domain->tile()) CHECK(space->border(world(), region).halo.ids.size() == stored.size() - own.size());
        if (region > 0) check_links(grid, *space, region - 1, *regions[region].readers[0].through);
    }
}

} // namespace

TEST_CASE("on any grid the ranks own each point once, and have what any chain of connectivities reaches") {
    const SharedScratch scratch;
    const Grid ocean = shuffled(with_holes(generated("sphere:R2B1"), 1), 2);
    const Grid torus = shuffled(tables_of(icon_torus({7, 9})), 3);
    world().on_root([&] {
        write_arrays(scratch / "ocean.nc", arrays_of(ocean));
        write_arrays(scratch / "torus.nc", arrays_of(torus));
        std::string owners;
        for (Index cell = 0; cell < ocean.count(Location::cell); ++cell)
            owners += fmt::format("{}\n", cell % world().size());
        write_file(scratch / "owners", owners);
    });
    Dice dice(world().size());
    for (int trial = 0; trial < 8; ++trial) {
        const Mode mode = trial % 4 == 3 ? Mode::replicate : Mode::partition;
        check_against(ocean, scratch / "ocean.nc", true, mode, dice);
        check_against(torus, scratch / "torus.nc", trial % 2 == 0, mode, dice);
        check_against(tables_of(icon_torus({9, 4})), "torus:9x4", trial % 2 == 0, mode, dice);
        check_against(generated("plane:2x3"), "plane:2x3", true, mode, dice);
        check_against(tables_of(icon_torus({9, 4})), "torus:9x4", false, mode, dice, {PartitionChoice::Kind::metis});
        check_against(tables_of(icon_torus({9, 14})), "torus:9x14", false, mode, dice, icon);
        check_against(generated("sphere:R2B2"), "sphere:R2B2", false, mode, dice, icon);
        check_against(ocean, scratch / "ocean.nc", false, Mode::partition, dice,
                      {PartitionChoice::Kind::file, scratch / "owners"});
    }
}

TEST_CASE("ICON's order has the own points by number, and then each halo level by owner, without padding") {
    Problem problem{"", parse_grid("sphere:R2B3"), Mode::partition, 1, {}, 0, ""};
    problem.partition = icon;
    problem.job_ranks = 23;
    const GridSource source(world(), problem);
    const Regions regions{{Location::vertex, {}, 1}, {Location::edge, {}, 1, true}, {Location::cell, {}, 1}};
    const auto domain = listed_domain(source, 2);
    const auto space = domain->index_space({regions, {Arrangement::nproma, PointOrder::file, 32}});
    for (std::size_t region = 0; region < regions.size(); ++region) {
        const Border border = space->border(world(), region);
        const Location location = regions[region].location;
        CHECK(std::ssize(border.halo.ids) == domain->halo_points(regions, region, true));
        CHECK(std::ssize(border.halo.ids) + border.absent_points == domain->halo_points(regions, region));
        CHECK((border.absent_points > 0 && border.pattern.empty() == (world().size() == 1)));
        if (!world().is_root()) continue;
        const GridPart part = cut_out(source.on_root.value().tables, source.decomposition,
                                      points_by_part(source.decomposition)[source.launched.own()], 1);
        const PartPoints& known = part.points[location];
        std::set<std::array<Index, 3>> sorted;
        for (Local point = 0; point < part.count(location); ++point)
            sorted.insert(
                {known.levels[point], location == Location::vertex ? 0 : known.owners[point], known.ids[point]});
        std::map<Index, Index> expected;
        for (const auto& key : sorted) expected.emplace(expected.size(), key[2]);
        CHECK(ids_in(*space, region) == expected);
    }
}

TEST_CASE("a partition that cannot be had is refused with its cause") {
    const SharedScratch scratch;
    world().on_root([&] { write_arrays(scratch / "bare.nc", arrays_of(generated("sphere:R2B0"))); });
    const auto error_for = [](const std::string& grid, const PartitionChoice& partition, int job_ranks = 0) {
        return error_of([&] {
            domain_of(grid, {{Location::cell, {}, 1}}, false, Mode::partition, partition, job_ranks);
        });
    };
    CHECK_THAT(error_for(scratch / "bare.nc", icon), mentions("needs coordinates") && mentions("has no clon"));
    CHECK_THAT(error_for("sphere:R2B0", {PartitionChoice::Kind::tiles}), mentions("has no tiles"));
    CHECK_THAT(error_for("sphere:R2B0", icon, 81), mentions("80 cells, so some of 81 ranks would have none"));
    CHECK_THAT(error_for("torus:430000x430000", icon), mentions("past the limit"));
    if (world().size() > 1)
        CHECK_THAT(error_for("torus:8x8", {}, 1), mentions(fmt::format("fewer than the {} ranks", world().size())));
}

TEST_CASE("a file's wrong table is refused only where it is needed") {
    const SharedScratch scratch;
    Grid grid = generated("sphere:R2B0");
    std::swap(grid.table(c2e2c).entries[0], grid.table(c2e2c).entries[100]);
    world().on_root([&] { write_arrays(scratch / "grid.nc", arrays_of(grid)); });
    const auto domain = domain_of(scratch / "grid.nc", {{Location::cell, {}, 1}});
    CHECK_NOTHROW(domain->check(e2c2eo));
    for (const Connectivity* connectivity : {&c2e2c, &c2e2co, &c2e2c2e})
        CHECK_THAT(error_of([&] { domain->check(*connectivity); }),
                   mentions("neighbor_cell_index of cell 1 names other cells"));
}

TEST_CASE("METIS gives even parts with short borders, and every count of parts gets a vertex each") {
    const Grid sphere = shuffled(generated("sphere:R2B3"), 4);
    const auto owners = owners_of_vertices(sphere, 7);
    for (int part = 0; part < 7; ++part)
        CHECK(static_cast<double>(std::ranges::count(owners, part)) == close_to(2562.0 / 7, 0.03));
    Index cut = 0;
    for (Index edge = 0; edge < sphere.count(Location::edge); ++edge)
        cut += owners[sphere.table(e2v)[edge][0]] != owners[sphere.table(e2v)[edge][1]] ? 1 : 0;
    CHECK(cut < 600);

    const Grid islands = with_holes(generated("plane:9x9"), 5);
    for (int parts = 1; parts <= islands.count(Location::vertex); ++parts)
        for (const PointIds& own : points_by_part(by_vertices(islands, owners_of_vertices(islands, parts), parts)))
            REQUIRE_FALSE(own[Location::vertex].empty());
}

TEST_CASE("an export shows the owners, the order and the halos that a run has") {
    const Grid grid = generated("sphere:R2B2");
    const Ownership ownership =
        ownership_of(grid, by_vertices(grid, owners_of_vertices(grid, world().size()), world().size()), least_reach);
    const auto domain = domain_of("sphere:R2B2", {{Location::vertex, {}, least_reach}});
    const auto own = domain->owned_ids(Location::vertex, grid.count(Location::vertex));
    for (const auto& [number, id] : ids_in(*domain->index_space({{{Location::vertex, {}, 1}}}), 0)) {
        bool in_halo = false;
        for (int slot = 0; slot < ownership.halo_slots; ++slot)
            in_halo = in_halo || ownership.halo_rank(id, slot) == world().rank();
        CHECK((ownership.owner(id) == world().rank()) == contains(own, id));
        CHECK(in_halo == !contains(own, id));
        if (!in_halo) CHECK(ownership.memory_order(id) == number);
    }
}

TEST_CASE("a generated torus of 2^39 edges takes no memory of its size") {
    const auto domain = domain_of("torus:430000x430000", {{Location::vertex, {}, 1}});
    CHECK(world().sum(static_cast<double>(domain->owned()[Location::edge])) == 3.0 * 430'000 * 430'000);
}

TEST_CASE("a missing file, more ranks than vertices, and lists that no memory holds are refused on all ranks") {
    const Regions regions{{Location::vertex, {}, 1}};
    CHECK_THROWS_AS(domain_of("absent.nc", regions), SharedError);
    if (world().size() > 4)
        CHECK_THAT(error_of([&] { domain_of("plane:2x2", regions); }), mentions("cannot share a grid of 4 vertices"));
    CHECK_THAT(error_of([&] { domain_of("torus:430000x430000", regions, true); }, ExitCode::failed),
               mentions("too little memory"));
}

} // namespace torusbench::testing
