#pragma once

#include "grid/lattice.hpp"

#include <array>

namespace torusbench {

/// One of ICON's neighbour tables, and the steps that fill it on a lattice.
struct Relation {
    const char* name;
    Location from;
    Location to;
    const char* slot_dimension;
    int slots;
    std::array<std::array<Site, 6>, 3> steps; ///< by the kind of `from`, then by slot

    [[nodiscard]] constexpr Site neighbour(const Site& site, int slot) const {
        return site.moved(steps[site.kind][slot]);
    }
    [[nodiscard]] constexpr Index neighbour(const Lattice& lattice, Index id, int slot) const {
        return lattice.id(to, neighbour(lattice.site(from, id), slot));
    }
};

namespace relations {

// clang-format off
inline constexpr Relation edge_vertices{"edge_vertices", Location::edge, Location::vertex, "nc", 2, {{
    {{{0, 0}, {1, 0}}},
    {{{0, 0}, {0, 1}}},
    {{{1, 0}, {0, 1}}}}}};

inline constexpr Relation adjacent_cell_of_edge{"adjacent_cell_of_edge", Location::edge, Location::cell, "nc", 2, {{
    {{{0, -1, 1}, {0, 0, 0}}},
    {{{0, 0, 0}, {-1, 0, 1}}},
    {{{0, 0, 1}, {0, 0, 0}}}}}};

inline constexpr Relation vertex_of_cell{"vertex_of_cell", Location::cell, Location::vertex, "nv", 3, {{
    {{{0, 0}, {1, 0}, {0, 1}}},
    {{{0, 1}, {1, 0}, {1, 1}}}}}};

inline constexpr Relation edge_of_cell{"edge_of_cell", Location::cell, Location::edge, "nv", 3, {{
    {{{0, 0, 0}, {0, 0, 2}, {0, 0, 1}}},
    {{{0, 0, 2}, {1, 0, 1}, {0, 1, 0}}}}}};

inline constexpr Relation neighbor_cell_index{"neighbor_cell_index", Location::cell, Location::cell, "nv", 3, {{
    {{{0, -1, 1}, {0, 0, 1}, {-1, 0, 1}}},
    {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}}}}};

inline constexpr Relation edges_of_vertex{"edges_of_vertex", Location::vertex, Location::edge, "ne", 6, {{
    {{{0, 0, 0}, {0, 0, 1}, {-1, 0, 2}, {-1, 0, 0}, {0, -1, 1}, {0, -1, 2}}}}}};

inline constexpr Relation vertices_of_vertex{"vertices_of_vertex", Location::vertex, Location::vertex, "ne", 6, {{
    {{{1, 0}, {0, 1}, {-1, 1}, {-1, 0}, {0, -1}, {1, -1}}}}}};

inline constexpr Relation cells_of_vertex{"cells_of_vertex", Location::vertex, Location::cell, "ne", 6, {{
    {{{0, 0, 0}, {-1, 0, 1}, {-1, 0, 0}, {-1, -1, 1}, {0, -1, 0}, {0, -1, 1}}}}}};
// clang-format on

} // namespace relations

/// What a slot holds at a pentagon or on the boundary.
inline constexpr std::int32_t no_neighbour = -1;

/// An edge's two vertices, then the far vertices of its first and second cell.
using Diamond = std::array<Index, 4>;

constexpr Diamond diamond_of(const Lattice& lattice, const Site& edge) {
    Diamond diamond{};
    for (int side = 0; side < 2; ++side)
        diamond[side] = lattice.id(Location::vertex, relations::edge_vertices.neighbour(edge, side));
    for (int side = 0; side < 2; ++side) {
        const Site cell = relations::adjacent_cell_of_edge.neighbour(edge, side);
        diamond[2 + side] = -diamond[0] - diamond[1];
        for (int corner = 0; corner < 3; ++corner)
            diamond[2 + side] += lattice.id(Location::vertex, relations::vertex_of_cell.neighbour(cell, corner));
    }
    return diamond;
}

/// What stencils at a location read: a vertex's edges, an edge's diamond, or a cell's vertices.
struct Neighbourhood {
    Location location;
    int slots;
    const char* slot_dimension;
};

inline constexpr ByLocation<Neighbourhood> neighbourhoods{
    {{{Location::edge, 6, "ne"}, {Location::vertex, 4, "no"}, {Location::vertex, 3, "nv"}}}};

/// The ids in a neighbourhood, by slot.
using NeighbourIds = std::array<Index, 6>;

constexpr NeighbourIds neighbours_of(const Lattice& lattice, Location location, Index id) {
    NeighbourIds ids{};
    if (location == Location::edge) {
        std::ranges::copy(diamond_of(lattice, lattice.site(location, id)), ids.begin());
        return ids;
    }
    const Relation& relation = location == Location::vertex ? relations::edges_of_vertex : relations::vertex_of_cell;
    for (int slot = 0; slot < relation.slots; ++slot) ids[slot] = relation.neighbour(lattice, id, slot);
    return ids;
}

} // namespace torusbench
