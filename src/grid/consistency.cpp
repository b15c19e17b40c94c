#include "grid/consistency.hpp"

#include "core/contains.hpp"
#include "core/error.hpp"

namespace torusbench {
namespace {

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
        if (contains(table[row], Table::missing))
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
        if (!contains(mirror[entry], row))
            throw bad_input("{}, whose {} does not name it", describe(grid, table, row, entry), mirror.relation->name);
    });
}

} // namespace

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
            if (!contains(grid.vertex_of_cell[cell], vertex))
                throw bad_input("{}, whose vertex {} is not in the cell's vertex_of_cell",
                                describe(grid, grid.edge_of_cell, cell, edge), vertex + grid.base);
    });
}

} // namespace torusbench
