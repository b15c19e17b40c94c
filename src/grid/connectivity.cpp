#include "grid/connectivity.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <numeric>

namespace torusbench {
namespace {

bool holds(std::span<const std::int32_t> row, Index entry) { return std::ranges::find(row, entry) != row.end(); }

template <class Check>
void for_each_entry(const Table& table, Check check) {
    for (Index row = 0; row < table.rows(); ++row)
        for (const Index entry : table[row])
            if (entry != Table::missing) check(row, entry);
}

std::string describe(const Connectivity& grid, const Table& table, Index row, Index entry) {
    const Relation& relation = *table.relation;
    return fmt::format("{} of {} {} names {} {}", relation.name, name_of(relation.from), row + grid.base,
                       name_of(relation.to), entry + grid.base);
}

void check_entries(const Connectivity& grid, const Table& table, bool may_have_gaps) {
    const Relation& relation = *table.relation;
    const Index count = grid.count(relation.to);
    for (Index row = 0; row < table.rows() && !may_have_gaps; ++row)
        if (holds(table[row], Table::missing))
            throw bad_input("{} of {} {} has an empty slot", relation.name, name_of(relation.from), row + grid.base);
    for_each_entry(table, [&](Index row, Index entry) {
        if (entry >= count)
            throw bad_input("{}, but the last is {}", describe(grid, table, row, entry), count - 1 + grid.base);
        // Some generators fill a pentagon's sixth slot with its fifth edge.
        if (relation.from != Location::vertex && std::ranges::count(table[row], entry) > 1)
            throw bad_input("{} twice", describe(grid, table, row, entry));
    });
}

void check_mirrored(const Connectivity& grid, const Table& table, const Table& mirror) {
    for_each_entry(table, [&](Index row, Index entry) {
        if (!holds(mirror[entry], row))
            throw bad_input("{}, whose {} does not name it", describe(grid, table, row, entry), mirror.relation->name);
    });
}

} // namespace

Index Connectivity::count(Location location) const {
    if (location == Location::vertex) return edges_of_vertex.rows();
    return location == Location::edge ? edge_vertices.rows() : vertex_of_cell.rows();
}

bool Connectivity::on_boundary(Index edge) const { return holds(adjacent_cell_of_edge[edge], Table::missing); }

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

void check_consistency(const Connectivity& grid) {
    for (const Table* table : {&grid.edge_vertices, &grid.vertex_of_cell, &grid.edge_of_cell})
        check_entries(grid, *table, false);
    for (const Table* table : {&grid.adjacent_cell_of_edge, &grid.edges_of_vertex}) check_entries(grid, *table, true);

    check_mirrored(grid, grid.adjacent_cell_of_edge, grid.edge_of_cell);
    check_mirrored(grid, grid.edge_of_cell, grid.adjacent_cell_of_edge);
    check_mirrored(grid, grid.edge_vertices, grid.edges_of_vertex);
    check_mirrored(grid, grid.edges_of_vertex, grid.edge_vertices);
    for_each_entry(grid.edge_of_cell, [&](Index cell, Index edge) {
        for (const Index vertex : grid.edge_vertices[edge])
            if (!holds(grid.vertex_of_cell[cell], vertex))
                throw bad_input("{}, whose vertex {} is not in the cell's vertex_of_cell",
                                describe(grid, grid.edge_of_cell, cell, edge), vertex + grid.base);
    });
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
