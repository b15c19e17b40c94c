#include "grid/part.hpp"

#include <iterator>
#include <utility>

namespace torusbench {
namespace {

struct TableSource {
    const Connectivity& grid;
    std::span<const std::int32_t> owners;

    [[nodiscard]] NeighbourIds neighbours(Location location, Index id) const { return grid.neighbours(location, id); }
    [[nodiscard]] Index cell_of(Index edge, int side) const { return grid.adjacent_cell_of_edge[edge][side]; }
    [[nodiscard]] Index end_of(Index edge, int side) const { return grid.edge_vertices[edge][side]; }
    [[nodiscard]] int owner(Index vertex) const { return owners[vertex]; }
};

struct LatticeSource {
    const Partition& partition;
    Lattice lattice = partition.lattice();

    [[nodiscard]] NeighbourIds neighbours(Location location, Index id) const {
        return neighbours_of(lattice, location, id);
    }
    [[nodiscard]] Index cell_of(Index edge, int side) const {
        return relations::adjacent_cell_of_edge.neighbour(lattice, edge, side);
    }
    [[nodiscard]] Index end_of(Index edge, int side) const {
        return relations::edge_vertices.neighbour(lattice, edge, side);
    }
    [[nodiscard]] int owner(Index vertex) const { return partition.owner(lattice.site(Location::vertex, vertex)); }
};

std::vector<Index> without(std::vector<Index> ids, const std::vector<Index>& sorted) {
    sort_unique(ids);
    std::vector<Index> left;
    std::ranges::set_difference(ids, sorted, std::back_inserter(left));
    return left;
}

/// Grows the ids from the part's vertices, ring by ring.
template <class Source>
void find_points(const Source& source, std::vector<Index> ring, Index reach, GridPart& part) {
    sort_unique(ring);
    ByLocation<std::vector<Index>> found{{ring}};
    std::vector<Index> ring_before;
    for (Index depth = 0; depth < reach; ++depth) {
        std::vector<Index> edges;
        edges.reserve(ring.size() * neighbourhoods[Location::vertex].slots);
        for (const Index vertex : ring)
            for (const Index edge : source.neighbours(Location::vertex, vertex))
                if (edge != no_neighbour) edges.push_back(edge);
        sort_unique(edges);
        std::vector<Index> ends;
        for (const Index edge : edges)
            for (const int side : {0, 1}) {
                ends.push_back(source.end_of(edge, side));
                if (const Index cell = source.cell_of(edge, side); cell != no_neighbour)
                    found[Location::cell].push_back(cell);
            }
        std::ranges::copy(edges, std::back_inserter(found[Location::edge]));
        ends = without(without(std::move(ends), ring), ring_before);
        ring_before = std::exchange(ring, std::move(ends));
        std::ranges::copy(ring, std::back_inserter(found[Location::vertex]));
    }
    for (const Location location : locations) part.points[location].ids = SortedIds(std::move(found[location]));
}

template <class Source>
GridPart cut_out_of(const Source& source, std::vector<Index> vertices, Index reach) {
    const int owner = source.owner(vertices.front());
    GridPart part;
    find_points(source, std::move(vertices), reach, part);
    for (const Location location : locations) {
        PartPoints& points = part.points[location];
        const PartPoints& around = part.points[neighbourhoods[location].location];
        const int slots = neighbourhoods[location].slots;
        points.neighbourhoods.reserve(points.ids.size() * slots);
        points.owners.reserve(points.ids.size());
        for (const Index id : points.ids.all()) {
            const NeighbourIds neighbours = source.neighbours(location, id);
            for (int slot = 0; slot < slots; ++slot) points.neighbourhoods.push_back(around.ids.find(neighbours[slot]));
            points.owners.push_back(location == Location::vertex ? source.owner(id)
                                                                 : around.owners[points.neighbourhoods.end()[-slots]]);
        }
    }
    for (const Location location : locations) part.points[location].depths = depths_from(part, owner, location, reach);
    return part;
}

constexpr std::uint8_t far_away = 254;

std::vector<std::uint8_t> vertex_depths(const GridPart& part, int owner, Index limit) {
    const auto& owners = part.points[Location::vertex].owners;
    std::vector<std::uint8_t> depths(owners.size());
    Locals outside;
    for (Local vertex = 0; vertex < part.count(Location::vertex); ++vertex)
        if (owners[vertex] != owner) {
            depths[vertex] = far_away;
            outside.push_back(vertex);
        }
    // From the outside, since a part's own vertices are most of those that it knows.
    for (Index depth = 1; depth <= limit; ++depth)
        std::erase_if(outside, [&](Local vertex) {
            for (const Local edge : part.neighbours(Location::vertex, vertex))
                if (edge != no_neighbour && depths[part.other_end(edge, vertex)] == depth - 1)
                    depths[vertex] = static_cast<std::uint8_t>(depth);
            return depths[vertex] == depth;
        });
    return depths;
}

} // namespace

std::vector<std::vector<Index>> vertices_by_part(std::span<const std::int32_t> owners, int parts) {
    std::vector<std::vector<Index>> vertices(parts);
    for (Index vertex = 0; vertex < std::ssize(owners); ++vertex) vertices[owners[vertex]].push_back(vertex);
    return vertices;
}

GridPart cut_out(const Connectivity& grid, std::span<const std::int32_t> owners, std::vector<Index> vertices,
                 Index reach) {
    return cut_out_of(TableSource{grid, owners}, std::move(vertices), reach);
}

GridPart cut_out(const Partition& partition, int part, Index reach) {
    const Patch tile = partition.tile(part);
    std::vector<Index> vertices;
    for (const Site& site : sites_in({&tile, 1}, Location::vertex))
        vertices.push_back(partition.lattice().id(Location::vertex, site));
    return cut_out_of(LatticeSource{partition}, std::move(vertices), reach);
}

std::vector<std::uint8_t> depths_from(const GridPart& part, int owner, Location location, Index limit) {
    auto of_vertices = vertex_depths(part, owner, limit);
    if (location == Location::vertex) return of_vertices;
    std::vector<std::uint8_t> depths(part.count(location));
    for (Local point = 0; point < part.count(location); ++point) {
        if (part.points[location].owners[point] == owner) continue;
        const auto depth_of = [&](Local vertex) { return of_vertices[vertex]; };
        depths[point] = depth_of(std::ranges::min(part.corners(location, point), {}, depth_of)) + 1;
    }
    return depths;
}

} // namespace torusbench
