#include "mesh/ownership.hpp"

#include "mesh/ordering.hpp"

#include <utility>

namespace torusbench::mesh {

Ownership ownership_of(const Partition& partition) {
    const auto vertex = [lattice = partition.lattice()](Index id) { return lattice.site(Location::vertex, id); };
    // A tile's halo holds a vertex just when that tile lies a step away.
    static constexpr std::array<Site, 8> around{{{-1, -1}, {-1, 0}, {-1, 1}, {0, -1}, {0, 1}, {1, -1}, {1, 0}, {1, 1}}};
    return {[=](Index id) { return partition.owner(vertex(id)); },
            [=](Index id) {
                const Patch tile = partition.tile(partition.owner(vertex(id)));
                return number_tile(tile.extent(), Location::vertex, 1, PointOrder::per_vertex)
                    .at({vertex(id).i - tile.i.begin, vertex(id).j - tile.j.begin});
            },
            [=](Index id, int slot) {
                const Site beside = vertex(id).moved(around.at(slot));
                return partition.tile(partition.owner(vertex(id))).contains(beside) ? -1 : partition.owner(beside);
            },
            around.size()};
}

Ownership ownership_of(const Grid& grid, const Decomposition& decomposition, Index reach) {
    const Owners& owners = decomposition.owners[Location::vertex];
    std::vector<std::int32_t> numbers(owners.size());
    for (const PointIds& own : points_by_part(decomposition)) {
        const GridPart part = cut_out(grid, decomposition, own, reach);
        const PartPoints& vertices = part.points[Location::vertex];
        const VertexRows rows = find_rows(part);
        std::int32_t number = 0;
        for (const Local vertex : rows.vertices) {
            if (vertices.depths[vertex] == 0) numbers[vertices.ids[vertex]] = number;
            if (vertices.depths[vertex] <= 1) ++number;
        }
    }
    return {[owners](Index id) { return owners[id]; }, [numbers](Index id) { return numbers[id]; },
            [owners, &grid](Index id, int slot) {
                if (const Index edge = grid.table(v2e)[id][slot]; edge != no_neighbour)
                    for (const Index end : grid.table(e2v)[edge])
                        if (owners[end] != owners[id]) return owners[end];
                return -1;
            },
            v2e.slots};
}

} // namespace torusbench::mesh
