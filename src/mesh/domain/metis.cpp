#include "mesh/domain/grid_source.hpp"

#include "base/error.hpp"
#include "base/sorted_ids.hpp"

#include <metis.h>

#include <limits>

namespace torusbench::mesh {
namespace {

Owners from_metis(const Grid& grid, idx_t parts) {
    if (2 * grid.count(Location::edge) > std::numeric_limits<idx_t>::max())
        throw bad_input("a grid of {} edges needs a METIS with 64-bit indices", grid.count(Location::edge));
    auto vertices = static_cast<idx_t>(grid.count(Location::vertex));
    std::vector<idx_t> starts{0};
    std::vector<idx_t> neighbours;
    neighbours.reserve(2 * grid.count(Location::edge));
    for (Index vertex = 0; vertex < vertices; ++vertex) {
        for (const Index edge : grid.table(v2e)[vertex])
            for (int side = 0; side < 2 && edge != no_neighbour; ++side)
                if (const idx_t end = grid.table(e2v)[edge][side];
                    end != vertex && std::count(neighbours.begin() + starts.back(), neighbours.end(), end) == 0)
                    neighbours.push_back(end);
        starts.push_back(static_cast<idx_t>(neighbours.size()));
    }
    std::array<idx_t, METIS_NOPTIONS> options{};
    METIS_SetDefaultOptions(options.data());
    options[METIS_OPTION_UFACTOR] = 5; // thousandths over the mean; a sample takes as long as the largest part
    idx_t constraints = 1;
    idx_t cut = 0;
    std::vector<idx_t> owners(vertices);
    const int status = METIS_PartGraphKway(&vertices, &constraints, starts.data(), neighbours.data(), nullptr, nullptr,
                                           nullptr, &parts, nullptr, nullptr, options.data(), &cut, owners.data());
    if (status != METIS_OK)
        throw failure("METIS could not partition the grid{}",
                      status == METIS_ERROR_MEMORY ? ": too little memory" : "");
    return {owners.begin(), owners.end()};
}

} // namespace

Owners owners_of_vertices(const Grid& grid, int parts) {
    // With fewer, METIS leaves parts empty, and may print to standard output.
    constexpr Index fewest_per_part = 8;
    const Index vertices = grid.count(Location::vertex);
    if (parts > 1 && vertices >= fewest_per_part * parts) {
        auto owners = from_metis(grid, parts);
        std::vector<Index> used(owners.begin(), owners.end());
        sort_unique(used);
        if (std::ssize(used) == parts) return owners;
    }
    Owners owners(vertices);
    for (Index vertex = 0; vertex < vertices; ++vertex)
        owners[vertex] = static_cast<std::int32_t>(even_share_of(vertices, parts, vertex));
    return owners;
}

} // namespace torusbench::mesh
