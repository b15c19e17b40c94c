#include "grid/triangles.hpp"

#include "core/contains.hpp"
#include "core/error.hpp"

#include <algorithm>

namespace torusbench {
namespace {

void put_in_free_slot(Table& table, Index row, Index entry) {
    const Index slots = table.relation->slots;
    if (row >= table.rows()) table.entries.resize((row + 1) * slots, Table::missing);
    const auto entries = std::span(table.entries).subspan(row * slots, slots);
    const auto free = std::ranges::find(entries, Table::missing);
    if (free == entries.end()) throw failure("{} of {} is full", table.relation->name, row);
    *free = static_cast<std::int32_t>(entry);
}

Index edge_between(Connectivity& grid, Index from, Index to) {
    if (from < grid.count(Location::vertex))
        for (const Index edge : grid.edges_of_vertex[from])
            if (edge != Table::missing && contains(grid.edge_vertices[edge], to)) return edge;
    const Index edge = grid.count(Location::edge);
    for (const Index vertex : {from, to}) {
        put_in_free_slot(grid.edge_vertices, edge, vertex);
        put_in_free_slot(grid.edges_of_vertex, vertex, edge);
    }
    return edge;
}

/// In the cell that leaves `vertex` along `edge`, the edge that comes back.
std::int32_t next_around(const Connectivity& grid, Index vertex, Index edge) {
    const Index cell = grid.adjacent_cell_of_edge[edge][grid.edge_vertices[edge][0] == vertex ? 0 : 1];
    if (cell == Table::missing) return Table::missing;
    const auto corners = grid.vertex_of_cell[cell];
    return grid.edge_of_cell[cell][(std::ranges::find(corners, vertex) - corners.begin() + 2) % 3];
}

void sort_around(Connectivity& grid, Index vertex) {
    const auto edges = grid.edges_of_vertex[vertex];
    const auto count = std::ranges::find(edges, Table::missing) - edges.begin();
    std::array<std::int32_t, 6> sorted{edges.front()};
    for (const std::int32_t edge : edges.first(count))
        if (grid.on_boundary(edge) && grid.edge_vertices[edge][0] == vertex) sorted.front() = edge;
    for (Index n = 1; n < count && sorted[n - 1] != Table::missing; ++n)
        sorted[n] = next_around(grid, vertex, sorted[n - 1]);
    // Not where two fans meet in the vertex.
    if (std::ranges::is_permutation(std::span(sorted).first(count), edges.first(count)))
        std::copy_n(sorted.begin(), count, &grid.edges_of_vertex.entries[vertex * edges.size()]);
}

} // namespace

Connectivity tables_of_triangles(const std::vector<Triangle>& cells) {
    Connectivity grid;
    for (Index cell = 0; cell < std::ssize(cells); ++cell)
        for (int corner = 0; corner < 3; ++corner) {
            const Index edge = edge_between(grid, cells[cell][corner], cells[cell][(corner + 1) % 3]);
            put_in_free_slot(grid.adjacent_cell_of_edge, edge, cell);
            put_in_free_slot(grid.edge_of_cell, cell, edge);
            put_in_free_slot(grid.vertex_of_cell, cell, cells[cell][corner]);
        }
    for (Index vertex = 0; vertex < grid.count(Location::vertex); ++vertex) sort_around(grid, vertex);
    return grid;
}

} // namespace torusbench
