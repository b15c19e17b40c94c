#include "support/grids.hpp"

#include "core/seeded.hpp"

#include <map>

namespace torusbench::testing {
namespace {

void put_in_free_slot(Table& table, Index row, Index entry) {
    const Index slots = table.relation->slots;
    if (row >= table.rows()) table.entries.resize((row + 1) * slots, Table::missing);
    *std::find(table.entries.begin() + row * slots, table.entries.end(), Table::missing) =
        static_cast<std::int32_t>(entry);
}

} // namespace

Connectivity tables_of(const Lattice& lattice) {
    Connectivity grid;
    for (Table* table : grid.tables())
        for (Index row = 0; row < lattice.count(table->relation->from); ++row)
            for (int slot = 0; slot < table->relation->slots; ++slot)
                table->entries.push_back(static_cast<std::int32_t>(table->relation->neighbour(lattice, row, slot)));
    return grid;
}

Connectivity shuffled(Connectivity grid, std::uint64_t seed) {
    std::map<Location, std::vector<Index>> renumbered;
    for (const Location location : {Location::vertex, Location::edge, Location::cell})
        renumbered[location] = Seeded(seed).branch(name_of(location)).permutation(grid.count(location));
    for (Table* table : grid.tables()) {
        const Table before = *table;
        const Relation& relation = *table->relation;
        for (Index row = 0; row < before.rows(); ++row) {
            const auto slots = Seeded(seed).branch(relation.name).branch(row).permutation(relation.slots);
            for (int slot = 0; slot < relation.slots; ++slot)
                table->entries[renumbered[relation.from][row] * relation.slots + slots[slot]] =
                    static_cast<std::int32_t>(renumbered[relation.to][before[row][slot]]);
        }
    }
    return grid;
}

Connectivity tables_of_triangles(const std::vector<std::array<std::int32_t, 3>>& cells) {
    Connectivity grid;
    std::map<std::pair<Index, Index>, Index> edges;
    for (Index cell = 0; cell < std::ssize(cells); ++cell)
        for (int corner = 0; corner < 3; ++corner) {
            const std::pair<Index, Index> ends = std::minmax(cells[cell][corner], cells[cell][(corner + 1) % 3]);
            const auto [found, is_new] = edges.emplace(ends, edges.size());
            const Index edge = found->second;
            if (is_new)
                for (const Index vertex : {ends.first, ends.second}) {
                    put_in_free_slot(grid.edge_vertices, edge, vertex);
                    put_in_free_slot(grid.edges_of_vertex, vertex, edge);
                }
            put_in_free_slot(grid.adjacent_cell_of_edge, edge, cell);
            put_in_free_slot(grid.edge_of_cell, cell, edge);
            put_in_free_slot(grid.vertex_of_cell, cell, cells[cell][corner]);
        }
    return grid;
}

Connectivity tetrahedron() { return tables_of_triangles({{0, 1, 2}, {0, 3, 1}, {1, 3, 2}, {2, 3, 0}}); }

} // namespace torusbench::testing
