#include "support/grids.hpp"

#include "core/seeded.hpp"
#include "grid/generators.hpp"
#include "grid/grid_choice.hpp"

#include <map>

namespace torusbench::testing {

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
                    before[row][slot] == no_neighbour
                        ? no_neighbour
                        : static_cast<std::int32_t>(renumbered[relation.to][before[row][slot]]);
        }
    }
    return grid;
}

Connectivity generated(const std::string& name) { return generate(parse_grid(name)).tables; }

Connectivity with_holes(const Connectivity& grid, std::uint64_t seed) {
    std::map<std::int32_t, std::int32_t> numbers;
    std::vector<Triangle> cells;
    for (Index cell = 0; cell < grid.count(Location::cell); ++cell) {
        if (Seeded(seed).bits(cell / 3) % 6 == 0) continue;
        std::ranges::transform(grid.vertex_of_cell[cell], cells.emplace_back().begin(), [&](std::int32_t vertex) {
            return numbers.try_emplace(vertex, numbers.size()).first->second;
        });
    }
    return tables_of_triangles(cells);
}

Connectivity tetrahedron() { return tables_of_triangles({{0, 1, 2}, {0, 3, 1}, {1, 3, 2}, {2, 3, 0}}); }

} // namespace torusbench::testing
