#include "mesh/part.hpp"

#include "base/error.hpp"

#include <functional>
#include <iterator>
#include <utility>

namespace torusbench::mesh {
namespace {

std::vector<Index> without(std::vector<Index> ids, const std::vector<Index>& sorted) {
    sort_unique(ids);
    std::vector<Index> left;
    std::ranges::set_difference(ids, sorted, std::back_inserter(left));
    return left;
}

/// Grows the ids from the part's vertices, ring by ring.
template <class NeighboursOf>
PointIds points_around(std::vector<Index> ring, Index reach, const NeighboursOf& neighbours_of) {
    const auto reach_out = [&](const Connectivity& through, const std::vector<Index>& from, std::vector<Index>& to) {
        for (const Index point : from) {
            const Neighbours row = neighbours_of(through, point);
            std::remove_copy(row.begin(), row.begin() + through.slots, std::back_inserter(to), no_neighbour);
        }
    };
    sort_unique(ring);
    PointIds found{{ring}};
    for (Index depth = 0; depth < reach; ++depth) {
        std::vector<Index> edges;
        reach_out(v2e, ring, edges);
        sort_unique(edges);
        std::ranges::copy(edges, std::back_inserter(found[Location::edge]));
        reach_out(e2c, edges, found[Location::cell]);
        std::vector<Index> next;
        reach_out(e2v, edges, next);
        reach_out(v2e2v, ring, next); // across land too
        ring = without(std::move(next), found[Location::vertex]);
        std::ranges::copy(ring, std::back_inserter(found[Location::vertex]));
        sort_unique(found[Location::vertex]);
    }
    return found;
}

template <class NeighboursOf>
GridPart part_with(PointIds ids, const NeighboursOf& neighbours_of) {
    GridPart part;
    for (const Location location : locations) part.points[location].ids = SortedIds(std::move(ids[location]));
    for (Table& table : part.tables.tables) {
        const Connectivity& connectivity = *table.connectivity;
        table.entries.reserve(Index{part.count(connectivity.from)} * connectivity.slots);
        for (const Index id : part.points[connectivity.from].ids.all()) {
            const Neighbours row = neighbours_of(connectivity, id);
            for (const Index neighbour : std::span(row).first(connectivity.slots))
                table.entries.push_back(part.points[connectivity.to].ids.find(neighbour));
        }
    }
    return part;
}

/// How many edges lie between each vertex and the nearest of those that `is_inner`.
template <class IsInner>
std::vector<std::uint8_t> distances_in(const GridPart& part, Index reach, IsInner is_inner) {
    std::vector<std::uint8_t> distances(part.count(Location::vertex));
    Locals outside;
    for (Local vertex = 0; vertex < part.count(Location::vertex); ++vertex)
        if (!is_inner(vertex)) distances[outside.emplace_back(vertex)] = far_away;
    // From the outside, since a part's own vertices are most of those that it knows.
    for (Index distance = 1; distance <= reach; ++distance)
        for (const Local vertex : outside)
            for (const Local edge : part.tables.table(v2e)[vertex])
                if (edge != no_neighbour && distances[vertex] == far_away &&
                    distances[part.tables.other_end(edge, vertex)] == distance - 1)
                    distances[vertex] = static_cast<std::uint8_t>(distance);
    return distances;
}

/// One more than the distance of the nearest corner, unless it is owned.
void find_depths_by_corners(GridPart& part, Location location, int owner, std::span<const std::uint8_t> distances) {
    PartPoints& points = part.points[location];
    for (Local point = 0; point < part.count(location); ++point) {
        int depth = far_away;
        for (const Local corner : part.corners(location, point)) depth = std::min(depth, distances[corner] + 1);
        points.depths.push_back(static_cast<std::uint8_t>(points.owners[point] == owner ? 0 : depth));
    }
}

void find_depths_around_vertices(GridPart& part, int owner, Index reach) {
    PartPoints& vertices = part.points[Location::vertex];
    vertices.depths = distances_in(part, reach, [&](Local vertex) { return vertices.owners[vertex] == owner; });
    for (const Location location : {Location::edge, Location::cell})
        find_depths_by_corners(part, location, owner, vertices.depths);
}

/// `inner` has the vertices of the part's own cells.
void find_levels_around_cells(GridPart& part, int owner, Index reach, const SortedIds& inner) {
    auto& [vertices, edges, cells] = part.points.items;
    const auto distances = distances_in(part, reach, [&](Local vertex) {
        return inner.find(part.points[Location::vertex].ids[vertex]) != SortedIds::absent;
    });
    const auto add = [](PartPoints& points, bool is_own, int row, int level) {
        points.depths.push_back(static_cast<std::uint8_t>(is_own ? 0 : std::max(row, 1)));
        points.levels.push_back(static_cast<std::int16_t>(is_own ? 0 : level));
    };
    for (Local vertex = 0; vertex < part.count(Location::vertex); ++vertex)
        add(vertices, vertices.owners[vertex] == owner, distances[vertex], distances[vertex] + 1);

    find_depths_by_corners(part, Location::cell, owner, distances);
    const auto row_of = [&](Local cell) -> int {
        return cell == no_neighbour ? far_away : part.points[Location::cell].depths[cell];
    };
    for (Local cell = 0; cell < part.count(Location::cell); ++cell) {
        int nearest = row_of(cell);
        for (const Local edge : part.tables.table(c2e)[cell])
            for (const Local other : part.tables.table(e2c)[edge]) nearest = std::min(nearest, row_of(other));
        cells.levels.push_back(static_cast<std::int16_t>(row_of(cell) + nearest));
    }
    for (Local edge = 0; edge < part.count(Location::edge); ++edge) {
        const auto sides = part.tables.table(e2c)[edge];
        int row = std::min(row_of(sides[0]), row_of(sides[1]));
        if (row == far_away)
            for (const Local end : part.corners(Location::edge, edge)) row = std::min(row, distances[end] + 1);
        add(edges, edges.owners[edge] == owner, row, 2 * row + (row_of(sides[0]) == row_of(sides[1]) ? 0 : 1));
    }
}

} // namespace

Neighbours GridPart::neighbours(const Connectivity& connectivity, Index id) const {
    const Local point = points[connectivity.from].ids.find(id);
    if (point == SortedIds::absent) throw failure("{} {} is out of this rank's reach", name_of(connectivity.from), id);
    Neighbours row = tables.neighbours(connectivity, point);
    for (Index& neighbour : row)
        if (neighbour != no_neighbour) neighbour = points[connectivity.to].ids[neighbour];
    return row;
}

GridPart cut_out(const Grid& grid, const Decomposition& decomposition, const PointIds& own, Index reach) {
    const bool has_rows_of_cells = decomposition.basis == Location::cell;
    std::vector<Index> inner = own[Location::vertex];
    for (const Connectivity* corners : {&e2v, &c2v})
        for (const Index id : has_rows_of_cells ? std::span(own[corners->from]) : std::span<const Index>())
            std::ranges::copy(grid.table(*corners)[id], std::back_inserter(inner));
    const auto neighbours_of = std::bind_front(&Grid::neighbours, &grid);
    PointIds ids = points_around(inner, reach, neighbours_of);
    if (has_rows_of_cells) {
        sort_unique(ids[Location::cell]);
        for (const Index cell : ids[Location::cell])
            std::ranges::copy(grid.table(c2e)[cell], std::back_inserter(ids[Location::edge]));
    }

    GridPart part = part_with(std::move(ids), neighbours_of);
    part.basis = decomposition.basis;
    for (const Location location : locations)
        for (const Index id : part.points[location].ids.all())
            part.points[location].owners.push_back(decomposition.owners[location][id]);
    const int owner = decomposition.owners[part.basis][own[part.basis].front()];
    if (has_rows_of_cells)
        find_levels_around_cells(part, owner, reach, SortedIds(std::move(inner)));
    else
        find_depths_around_vertices(part, owner, reach);
    return part;
}

GridPart cut_out(const Partition& partition, int part, Index reach) {
    const Lattice& lattice = partition.lattice();
    const Patch tile = partition.tile(part);
    std::vector<Index> vertices;
    for (const Site& site : sites_in({&tile, 1}, Location::vertex))
        vertices.push_back(lattice.id(Location::vertex, site));
    const auto neighbours_of = std::bind_front(neighbours_on, lattice);
    GridPart own = part_with(points_around(std::move(vertices), reach, neighbours_of), neighbours_of);
    Owners owners;
    for (const Index id : own.points[Location::vertex].ids.all())
        owners.push_back(partition.owner(lattice.site(Location::vertex, id)));
    Decomposition known = by_vertices(own.tables, std::move(owners), partition.parts());
    for (const Location location : locations) own.points[location].owners = std::move(known.owners[location]);
    find_depths_around_vertices(own, part, reach);
    return own;
}

GridPart cut_out(const Grid& grid, const PointIds& ids) {
    return part_with(ids, std::bind_front(&Grid::neighbours, &grid));
}

} // namespace torusbench::mesh
