#include "grid/ordering.hpp"
#include "grid/regular_runs.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"
#include "support/grids.hpp"

#include <numeric>

namespace torusbench::testing {
namespace {

GridPart all_of(const Connectivity& grid) {
    const std::vector<std::int32_t> owners(grid.count(Location::vertex));
    return cut_out(grid, owners, vertices_by_part(owners, 1).front(), 1);
}

/// The share of edges whose ends lie within `near` of each other in memory.
double share_of_near_ends(const GridPart& part, PointOrder order, Index near) {
    const Locals vertices = in_order(part, find_rows(part), Location::vertex, {order});
    Locals numbers(vertices.size());
    for (Local number = 0; number < std::ssize(vertices); ++number) numbers[vertices[number]] = number;
    double count = 0;
    for (Local edge = 0; edge < part.count(Location::edge); ++edge) {
        const auto ends = part.corners(Location::edge, edge);
        count += std::abs(numbers[ends[0]] - numbers[ends[1]]) <= near ? 1 : 0;
    }
    return count / part.count(Location::edge);
}

} // namespace

TEST_CASE("every order holds each point once, on any grid") {
    for (const Connectivity& grid : {tetrahedron(), generated("plane:2x2"), shuffled(tables_of(icon_torus({3, 4})), 1),
                                     shuffled(with_holes(generated("sphere:R2B2"), 2), 3)}) {
        const GridPart part = all_of(grid);
        const VertexRows rows = find_rows(part);
        for (int order = 0; order < std::ssize(point_order_names()); ++order)
            for (const Location location : locations) {
                Locals points = in_order(part, rows, location, {static_cast<PointOrder>(order), 5});
                Locals all(grid.count(location));
                std::iota(all.begin(), all.end(), 0);
                std::ranges::sort(points);
                CHECK(points == all);
            }
    }
}

TEST_CASE("a renumbered parallelogram gets its rows back, along its long side") {
    for (const char* name : {"plane:6x40", "plane:40x6"}) {
        const VertexRows rows = find_rows(all_of(shuffled(generated(name), 4)));
        CHECK(rows.rows.size() == 6);
        CHECK(rows.longest() == 40);
    }
}

TEST_CASE("the orders keep neighbours as near as their names say") {
    const GridPart part = all_of(shuffled(generated("plane:64x64"), 5));
    CHECK(share_of_near_ends(part, PointOrder::per_vertex, 16) == close_to(1.0 / 3, 0.02));
    CHECK(share_of_near_ends(part, PointOrder::per_vertex, 65) > 0.98);
    CHECK(share_of_near_ends(part, PointOrder::z_curve, 16) > 0.65);
    CHECK(share_of_near_ends(part, PointOrder::random, 16) < 0.02);
}

TEST_CASE("runs are regular and aligned, and packing them loses no point") {
    Dice dice(6);
    for (int trial = 0; trial < 50; ++trial) {
        const RunShape shape{2, dice.roll(1, 3), dice.roll(1, 3), trial % 2 == 0 ? 1 : 8};
        std::vector<LinkedPoint> points;
        Index regular = 0;
        for (int row = 0; row < 6; ++row) {
            const Index length = dice.roll(0, 60);
            const Index start = dice.roll(0, 1'000'000);
            for (Index n = 0; n < length; ++n) {
                const auto first = static_cast<std::int32_t>(start + n / shape.period * shape.step);
                points.push_back(
                    {static_cast<Local>(points.size()), {first, first + static_cast<int>(n % shape.period)}});
            }
            regular += length >= 16 ? length - shape.granule - shape.period : 0;
        }
        const Index count = std::ssize(points);
        Index strided = 0;
        for (const Range run : pack_runs(points, shape)) {
            strided += run.size();
            CHECK((run.begin % shape.granule == 0 && run.end % shape.granule == 0));
            for (Index n = run.begin + shape.period; n < run.end; ++n)
                for (const int slot : {0, 1})
                    REQUIRE(points[n].neighbours[slot] == points[n - shape.period].neighbours[slot] + shape.step);
        }
        CHECK(strided >= regular);
        std::ranges::sort(points, {}, &LinkedPoint::point);
        for (Index n = 0; n < count; ++n) REQUIRE(points.at(n).point == n);
    }
}

} // namespace torusbench::testing
