#pragma once

#include "mesh/lattice.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

namespace torusbench::mesh {

/// Where a grid lacks neighbours. Each has the gaps of those before it.
enum class Gaps { none, at_pentagons, at_boundary };

/// A table from the points of one location to their neighbours, with icon4py's name and order of slots.
struct Connectivity {
    const char* name;
    Location from;
    Location to;
    int slots;
    const char* slot_dimension;           ///< in files
    const char* variable = nullptr;       ///< in grid files; the others are derived
    const Connectivity* around = nullptr; ///< if slot 0 is the point itself: the table of the other slots
    int alike = slots;                    ///< a grid may order the slots in any way within groups of so many

    [[nodiscard]] constexpr bool has_gaps(Gaps gaps) const {
        if (from == Location::vertex) return gaps != Gaps::none;
        const bool within_the_point = variable != nullptr && to != Location::cell;
        return gaps == Gaps::at_boundary && !within_the_point;
    }
    bool operator==(const Connectivity& other) const { return this == &other; }
};

inline constexpr Connectivity e2v{"E2V", Location::edge, Location::vertex, 2, "nc", "edge_vertices"};
inline constexpr Connectivity e2c{"E2C", Location::edge, Location::cell, 2, "nc", "adjacent_cell_of_edge"};
inline constexpr Connectivity c2v{"C2V", Location::cell, Location::vertex, 3, "nv", "vertex_of_cell"};
inline constexpr Connectivity c2e{"C2E", Location::cell, Location::edge, 3, "nv", "edge_of_cell"};
inline constexpr Connectivity v2e{"V2E", Location::vertex, Location::edge, 6, "ne", "edges_of_vertex"};
inline constexpr Connectivity c2e2c{"C2E2C", Location::cell, Location::cell, 3, "nv", "neighbor_cell_index"};
inline constexpr Connectivity v2e2v{"V2E2V", Location::vertex, Location::vertex, 6, "ne", "vertices_of_vertex"};
inline constexpr Connectivity v2c{"V2C", Location::vertex, Location::cell, 6, "ne", "cells_of_vertex"};
/// An edge's diamond: its two vertices, then the far vertices of its first and second cell.
inline constexpr Connectivity e2c2v{"E2C2V", Location::edge, Location::vertex, 4, "no", nullptr, nullptr, 2};
inline constexpr Connectivity e2c2e{"E2C2E", Location::edge, Location::edge, 4, "no"};
inline constexpr Connectivity e2c2eo{"E2C2EO", Location::edge, Location::edge, 5, "n5", nullptr, &e2c2e};
inline constexpr Connectivity c2e2co{"C2E2CO", Location::cell, Location::cell, 4, "no", nullptr, &c2e2c};
inline constexpr Connectivity c2e2c2e{"C2E2C2E", Location::cell, Location::edge, 9, "n9"};
inline constexpr Connectivity c2e2c2e2c{"C2E2C2E2C", Location::cell, Location::cell, 9, "n9"};

inline constexpr std::array connectivities{&e2v, &e2c,   &c2v,   &c2e,    &v2e,    &c2e2c,   &v2e2v,
                                           &v2c, &e2c2v, &e2c2e, &e2c2eo, &c2e2co, &c2e2c2e, &c2e2c2e2c};
/// Grid files have the first of them, and must have the very first.
inline constexpr std::size_t stored_tables = 8;
inline constexpr std::size_t required_tables = 5;

inline std::size_t position_of(const Connectivity& connectivity) {
    return std::ranges::find(connectivities, &connectivity) - connectivities.begin();
}

/// The two tables that a derived one, such as E2C2V, goes through.
struct Chain {
    const Connectivity* to_cells;
    const Connectivity* onward;
};

constexpr std::optional<Chain> chain_of(const Connectivity& connectivity) {
    if (connectivity.variable != nullptr || connectivity.around != nullptr) return std::nullopt;
    return Chain{connectivity.from == Location::edge ? &e2c : &c2e2c, connectivity.to == Location::vertex ? &c2v
                                                                      : connectivity.to == Location::edge ? &c2e
                                                                                                          : &c2e2c};
}

/// What a slot holds at a pentagon or on the boundary.
inline constexpr std::int32_t no_neighbour = -1;

template <class Point>
using BySlot = std::array<Point, 9>;
using Neighbours = BySlot<Index>;

/// A point's row of any connectivity. `stored(connectivity, point, slot)` reads those that grid files have.
template <class Point, class Stored>
BySlot<Point> row_of(const Connectivity& connectivity, Point point, Point missing, const Stored& stored) {
    BySlot<Point> row;
    row.fill(missing);
    if (connectivity.variable != nullptr) {
        for (int slot = 0; slot < connectivity.slots; ++slot) row[slot] = stored(connectivity, point, slot);
        return row;
    }
    if (connectivity.around != nullptr) {
        row = row_of(*connectivity.around, point, missing, stored);
        std::shift_right(row.begin(), row.end(), 1);
        row[0] = point;
        return row;
    }
    if (connectivity == e2c2v) row = row_of(e2v, point, missing, stored);
    const Connectivity& to_cells = *chain_of(connectivity).value().to_cells;
    const Connectivity& onward = *chain_of(connectivity).value().onward;
    for (int side = 0; side < to_cells.slots; ++side) {
        const Point cell = stored(to_cells, point, side);
        for (int slot = 0; slot < 3 && cell != missing; ++slot) {
            const Point next = stored(onward, cell, slot);
            if (connectivity.from == Location::cell) row[3 * side + slot] = next;
            if (connectivity == e2c2v && next != row[0] && next != row[1]) row[2 + side] = next;
            if (connectivity == e2c2e && next == point)
                for (const int n : {0, 1}) row[2 * side + n] = stored(onward, cell, (slot + 1 + n) % 3);
        }
    }
    return row;
}

/// From a point of this kind to its neighbours, on a lattice. No step is longer than 1 in i or in j.
const BySlot<Site>& steps_of(const Connectivity& connectivity, int kind);

Neighbours neighbours_on(const Lattice& lattice, const Connectivity& connectivity, Index id);

} // namespace torusbench::mesh
