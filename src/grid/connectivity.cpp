#include "grid/connectivity.hpp"

#include "core/contains.hpp"

#include <algorithm>
#include <numeric>

namespace torusbench {

Index Connectivity::count(Location location) const {
    if (location == Location::vertex) return edges_of_vertex.rows();
    return location == Location::edge ? edge_vertices.rows() : vertex_of_cell.rows();
}

bool Connectivity::on_boundary(Index edge) const { return contains(adjacent_cell_of_edge[edge], Table::missing); }

NeighbourIds Connectivity::neighbours(Location location, Index id) const {
    NeighbourIds ids{};
    if (location == Location::edge)
        std::ranges::copy(diamond(id), ids.begin());
    else
        std::ranges::copy((location == Location::vertex ? edges_of_vertex : vertex_of_cell)[id], ids.begin());
    return ids;
}

Diamond Connectivity::diamond(Index edge) const {
    const auto ends = edge_vertices[edge];
    const auto far = [&](int side) {
        const Index cell = adjacent_cell_of_edge[edge][side];
        if (cell == Table::missing) return cell;
        const auto corners = vertex_of_cell[cell];
        return std::accumulate(corners.begin(), corners.end(), Index{0}) - ends[0] - ends[1];
    };
    return {ends[0], ends[1], far(0), far(1)};
}

std::string name_of(GridKind kind) {
    return kind == GridKind::torus ? "torus" : kind == GridKind::global ? "global" : "bounded";
}

GridSummary summarise(const Connectivity& grid) {
    GridSummary summary{GridKind::bounded, grid.count(Location::vertex), grid.count(Location::edge),
                        grid.count(Location::cell)};
    for (Index edge = 0; edge < summary.edges; ++edge) summary.boundary_edges += grid.on_boundary(edge) ? 1 : 0;
    const Index euler_characteristic = summary.vertices - summary.edges + summary.cells;
    if (summary.boundary_edges == 0) summary.kind = euler_characteristic == 0 ? GridKind::torus : GridKind::global;
    return summary;
}

GridSummary summarise(const Lattice& lattice) {
    return {GridKind::torus, lattice.count(Location::vertex), lattice.count(Location::edge),
            lattice.count(Location::cell)};
}

} // namespace torusbench
