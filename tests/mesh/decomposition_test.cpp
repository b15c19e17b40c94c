#include "mesh/part.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"
#include "support/grids.hpp"

#include <map>
#include <numeric>
#include <set>

namespace torusbench::testing {
namespace {

Grid random_grid(Dice& dice) {
    const Index seed = dice.roll(0, 1000);
    const Index kind = dice.roll(0, 2);
    if (kind == 0) return shuffled(tables_of(icon_torus({dice.roll(3, 12), dice.roll(3, 12)})), seed);
    const Grid whole = generated(kind == 1 ? fmt::format("sphere:R{}B1", dice.roll(1, 3))
                                           : fmt::format("plane:{}x{}", dice.roll(5, 12), dice.roll(5, 12)));
    return shuffled(dice.roll(0, 1) == 0 ? with_holes(whole, seed) : whole, seed);
}

/// Patches that grow from a cell each. Islands are scattered.
Owners random_owners(const Grid& grid, int parts, Dice& dice) {
    const Index cells = grid.count(Location::cell);
    Owners owners(cells, -1);
    std::iota(owners.begin(), owners.begin() + parts, 0);
    for (Index trial = 0; trial < 30 * cells; ++trial)
        if (const Index cell = dice.roll(0, cells - 1), other = grid.table(c2e2c)[cell][dice.roll(0, 2)];
            owners[cell] < 0 && other != no_neighbour)
            owners[cell] = owners[other];
    for (std::int32_t& owner : owners)
        if (owner < 0) owner = static_cast<std::int32_t>(dice.roll(0, parts - 1));
    return owners;
}

using Ids = std::set<Index>;

Ids reached(const Grid& grid, const Connectivity& through, const Ids& from) {
    Ids all;
    for (const Index point : from) all.insert(grid.table(through)[point].begin(), grid.table(through)[point].end());
    all.erase(no_neighbour);
    return all;
}

/// ICON's levels by their definitions, for so many rows.
ByLocation<std::map<Index, int>> levels_of(const Grid& grid, const PointIds& own, int rows) {
    ByLocation<std::map<Index, int>> levels;
    const auto add = [&](Location location, const auto& ids, int level) {
        for (const Index id : ids) levels[location].emplace(id, level);
    };
    for (const Location location : locations) add(location, own[location], 0);
    Ids held(own[Location::cell].begin(), own[Location::cell].end());
    for (int row = 0; row <= rows; ++row) {
        if (row > 0) {
            add(Location::cell, reached(grid, c2e2c, held), 2 * row - 1);
            held = reached(grid, v2c, reached(grid, c2v, held));
            add(Location::cell, held, 2 * row);
        }
        add(Location::vertex, reached(grid, c2v, held), row + 1);
        for (const Index edge : reached(grid, c2e, held)) {
            const bool is_inside =
                std::ranges::all_of(grid.table(e2c)[edge], [&](Index any) { return held.contains(any); });
            add(Location::edge, Ids{edge}, 2 * row + (is_inside ? 0 : 1));
        }
    }
    return levels;
}

/// Each cell is a point, since its vertices all lie at the equator, far to the west.
CellPlaces places_at(const Grid& grid, std::vector<double> longitudes, std::vector<double> latitudes) {
    const Index vertices = grid.count(Location::vertex);
    return {{std::move(longitudes), std::move(latitudes)}, {std::vector(vertices, -3.0), std::vector(vertices, 0.0)}};
}

} // namespace

TEST_CASE("on random grids, edges and vertices go to the winners of ICON's duels") {
    Dice dice(1);
    for (int trial = 0; trial < 30; ++trial) {
        const Grid grid = random_grid(dice);
        const auto parts = static_cast<int>(dice.roll(1, 9));
        const Decomposition all = by_cells(grid, random_owners(grid, parts, dice), parts);
        for (const Connectivity* around : {&e2c, &v2c})
            for (Index point = 0; point < grid.count(around->from); ++point) {
                std::optional<int> survivor;
                for (const Index cell : reached(grid, *around, {point})) {
                    const int rival = all.owners[Location::cell][cell];
                    if (!survivor || (rival > *survivor) == ((rival + *survivor) % 2 == 0)) survivor = rival;
                }
                REQUIRE(all.owners[around->from][point] == survivor);
            }
    }
}

TEST_CASE("on random grids, a part's halo has ICON's rows and levels") {
    Dice dice(2);
    for (int trial = 0; trial < 30; ++trial) {
        const Grid grid = random_grid(dice);
        const auto parts = static_cast<int>(dice.roll(2, 9));
        const auto rows = static_cast<int>(dice.roll(1, 3));
        const Decomposition all = by_cells(grid, random_owners(grid, parts, dice), parts);
        for (const PointIds& own : points_by_part(all)) {
            const GridPart part = cut_out(grid, all, own, rows + dice.roll(0, 1));
            const auto expected = levels_of(grid, own, rows);
            for (const Location location : locations) {
                CAPTURE(trial, name_of(location));
                const PartPoints& known = part.points[location];
                std::map<Index, int> levels;
                for (Local point = 0; point < part.count(location); ++point) {
                    if (known.depths[point] <= rows) levels[known.ids[point]] = known.levels[point];
                    REQUIRE(known.owners[point] == all.owners[location][known.ids[point]]);
                }
                REQUIRE(levels == expected[location]);
            }
        }
    }
}

TEST_CASE("a rhombus of n x n vertices has 8n + 6 cells in its halo") {
    const Lattice lattice = icon_torus({20, 20});
    const Grid grid = tables_of(lattice);
    Owners owners;
    for (Index cell = 0; cell < grid.count(Location::cell); ++cell)
        owners.push_back(whole({5, 5}).contains(lattice.site(Location::cell, cell)) ? 0 : 1);
    const Decomposition all = by_cells(grid, owners, 2);
    const GridPart part = cut_out(grid, all, points_by_part(all).front(), 2);
    CHECK(std::ranges::count(part.points[Location::cell].depths, 1) == 46);
    CHECK(std::ranges::count(part.points[Location::cell].levels, 1) == 20);
}

TEST_CASE("bisection cuts across the longer span, which shrinks towards the poles") {
    const Grid four = generated("plane:2x3");
    const auto cut = [&](double south, double width, double height, int parts = 2) {
        return bisected(four, places_at(four, {0, width, 0, width}, {south, south, south + height, south + height}),
                        parts);
    };
    CHECK(cut(0, 0.3, 0.2) == Owners{0, 1, 0, 1});
    CHECK(cut(0, 0.2, 0.3) == Owners{0, 0, 1, 1});
    CHECK(cut(0.8, 0.3, 0.2) == Owners{0, 0, 1, 1});  // cos 0.9 is 0.62
    CHECK(cut(1.3, 0.6, 0.2) == Owners{0, 1, 0, 1});  // cos 1.4 is 0.17, but only its root counts
    CHECK(cut(0, 0, 0) == Owners{0, 0, 1, 1});        // by the cells' numbers
    CHECK(cut(0, 0.3, 0.2, 3) == Owners{0, 2, 1, 2}); // the lower third, rounded down, and then halves
    CHECK_THAT(error_of([&] { cut(0, 1, 1, 5); }), mentions("4 cells, so some of 5 ranks would have none"));
}

TEST_CASE("on random grids, bisection is even, and a limited area's outer rows join a neighbour") {
    Dice dice(3);
    for (int trial = 0; trial < 30; ++trial) {
        const Grid grid = random_grid(dice);
        const Index cells = grid.count(Location::cell);
        CellPlaces places = places_at(grid, {}, {});
        for (Index cell = 0; cell < cells; ++cell) {
            places.centres.longitudes.push_back(static_cast<double>(dice.roll(-30, 30)) / 10);
            places.centres.latitudes.push_back(static_cast<double>(dice.roll(-15, 15)) / 10);
            places.in_outer_rows.push_back(trial % 2 == 1 && cell % 4 == 3);
        }
        const auto parts = static_cast<int>(dice.roll(2, cells / 2));
        const Owners owners = bisected(grid, places, parts);
        std::vector<Index> inner(parts);
        for (Index cell = 0; cell < cells; ++cell) {
            if (!places.in_outer_rows[cell]) ++inner.at(owners[cell]);
            const Ids beside = reached(grid, c2e2c, {cell});
            if (places.in_outer_rows[cell] && !beside.empty())
                REQUIRE(std::ranges::any_of(beside, [&](Index other) { return owners[other] == owners[cell]; }));
        }
        CHECK(std::ranges::min(inner) >= std::max<Index>(1, std::ranges::max(inner) - 2));
    }
}

TEST_CASE("the launched ranks get parts that lie together") {
    Dice dice(4);
    const Grid grid = shuffled(generated("sphere:R2B2"), 5);
    const Decomposition all = by_cells(grid, random_owners(grid, 40, dice), 40);
    const auto points = points_by_part(all);
    for (const int count : {2, 5, 40}) {
        const std::vector<int> parts = neighbouring_parts(grid, all, count);
        REQUIRE((std::ssize(parts) == count && std::ranges::is_sorted(parts)));
        std::set<int> joined{parts.front()};
        for (int pass = 0; pass < count; ++pass)
            for (const int part : std::set(joined))
                for (const Index cell :
                     reached(grid, c2e2c, {points[part][Location::cell].begin(), points[part][Location::cell].end()}))
                    if (contains(parts, all.owners[Location::cell][cell]))
                        joined.insert(all.owners[Location::cell][cell]);
        CHECK(std::ssize(joined) == count);
    }
    const Partition tiles = tiled_torus({8, 8}, 36);
    const std::vector<int> square = neighbouring_parts(tiles, 4);
    CHECK(square == std::vector{0, 1, 6, 7});
}

} // namespace torusbench::testing
