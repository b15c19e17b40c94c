#include "mesh/ordering.hpp"
#include "support/catch.hpp"
#include "support/grids.hpp"

#include <numeric>

namespace torusbench::testing {
namespace {

GridPart all_of(const Grid& grid) {
    const Decomposition whole = by_vertices(grid, Owners(grid.count(Location::vertex)), 1);
    return cut_out(grid, whole, points_by_part(whole).front(), 1);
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
    for (const Grid& grid : {tetrahedron(), generated("plane:2x2"), shuffled(tables_of(icon_torus({3, 4})), 1),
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

} // namespace torusbench::testing
