#pragma once

#include "grid/relations.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace torusbench {

/// A neighbour table, 0-based, with the slots of a row together.
struct Table {
    static constexpr std::int32_t missing = no_neighbour;

    const Relation* relation = nullptr;
    std::vector<std::int32_t> entries = {};

    [[nodiscard]] Index rows() const { return std::ssize(entries) / relation->slots; }
    [[nodiscard]] std::span<const std::int32_t> operator[](Index row) const {
        return std::span(entries).subspan(row * relation->slots, relation->slots);
    }
};

/// The five tables that define an ICON grid.
struct Connectivity {
    Table edge_vertices{&relations::edge_vertices};
    Table adjacent_cell_of_edge{&relations::adjacent_cell_of_edge};
    Table vertex_of_cell{&relations::vertex_of_cell};
    Table edge_of_cell{&relations::edge_of_cell};
    Table edges_of_vertex{&relations::edges_of_vertex};
    int base = 1; ///< the file's first number, for messages

    [[nodiscard]] std::array<Table*, 5> tables() {
        return {&edge_vertices, &adjacent_cell_of_edge, &vertex_of_cell, &edge_of_cell, &edges_of_vertex};
    }
    [[nodiscard]] Index count(Location location) const;
    [[nodiscard]] bool on_boundary(Index edge) const;
    /// On the boundary, a far vertex is missing.
    [[nodiscard]] Diamond diamond(Index edge) const;
    [[nodiscard]] NeighbourIds neighbours(Location location, Index id) const;
};

enum class GridKind { torus, global, bounded };

std::string name_of(GridKind kind);

struct GridSummary {
    GridKind kind = GridKind::torus;
    Index vertices = 0;
    Index edges = 0;
    Index cells = 0;
    Index boundary_edges = 0;
};

GridSummary summarise(const Connectivity& grid);
GridSummary summarise(const Lattice& lattice);

} // namespace torusbench
