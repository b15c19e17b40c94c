#include "support/grids.hpp"
#include "base/seeded.hpp"
#include "mesh/generators.hpp"

#include <map>

namespace torusbench::testing {

Grid shuffled(Grid grid, std::uint64_t seed) {
    std::map<Location, std::vector<Index>> renumbered;
    for (const Location location : {Location::vertex, Location::edge, Location::cell})
        renumbered[location] = Seeded(seed).branch(name_of(location)).permutation(grid.count(location));
    for (Table& table : grid.tables) {
        const Table before = table;
        const Connectivity& connectivity = *table.connectivity;
        for (Index row = 0; row < before.rows(); ++row) {
            const auto slots = Seeded(seed).branch(connectivity.variable).branch(row).permutation(connectivity.slots);
            for (int slot = 0; slot < connectivity.slots; ++slot)
                table.entries[renumbered[connectivity.from][row] * connectivity.slots + slots[slot]] =
                    before[row][slot] == no_neighbour
                        ? no_neighbour
                        : static_cast<std::int32_t>(renumbered[connectivity.to][before[row][slot]]);
        }
    }
    return grid;
}

Grid generated(const std::string& name) { return generate(parse_grid(name)).tables; }

Grid with_holes(const Grid& grid, std::uint64_t seed) {
    std::map<std::int32_t, std::int32_t> numbers;
    std::vector<Triangle> cells;
    for (Index cell = 0; cell < grid.count(Location::cell); ++cell) {
        if (Seeded(seed).bits(cell / 3) % 6 == 0) continue;
        std::ranges::transform(grid.table(c2v)[cell], cells.emplace_back().begin(), [&](std::int32_t vertex) {
            return numbers.try_emplace(vertex, numbers.size()).first->second;
        });
    }
    return tables_of_triangles(cells);
}

Grid tetrahedron() { return tables_of_triangles({{0, 1, 2}, {0, 3, 1}, {1, 3, 2}, {2, 3, 0}}); }

} // namespace torusbench::testing
