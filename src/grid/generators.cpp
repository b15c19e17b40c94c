#include "grid/generators.hpp"

#include "core/error.hpp"
#include "core/limits.hpp"
#include "grid/grid_choice.hpp"
#include "grid/triangles.hpp"

#include <numbers>
#include <utility>

namespace torusbench {
namespace {

struct Triangles {
    std::vector<Triangle> cells;
    std::vector<Vector> vertices;

    std::int32_t add(const Vector& vertex) {
        vertices.push_back(vertex);
        return static_cast<std::int32_t>(vertices.size() - 1);
    }
};

Triangles parallelogram(Extent extent) {
    Triangles plane;
    for (Index i = 0; i < extent.nx; ++i)
        for (Index j = 0; j < extent.ny; ++j) {
            const auto row = static_cast<double>(j);
            plane.add({static_cast<double>(i) + row / 2, row * std::numbers::sqrt3 / 2});
            for (int kind = 0; kind < 2 && i + 1 < extent.nx && j + 1 < extent.ny; ++kind) {
                Triangle& cell = plane.cells.emplace_back();
                for (int slot = 0; slot < 3; ++slot) {
                    const Site corner = relations::vertex_of_cell.neighbour({i, j, kind}, slot);
                    cell[slot] = static_cast<std::int32_t>(corner.i * extent.ny + corner.j);
                }
            }
        }
    return plane;
}

/// With a vertex at each pole, and two rings of five between them.
Triangles icosahedron() {
    Triangles solid{{}, {{0, 0, 1}, {0, 0, -1}}};
    for (int n = 0; n < 10; ++n) {
        const double longitude = n * std::numbers::pi / 5;
        solid.add(unit({2 * std::cos(longitude), 2 * std::sin(longitude), n % 2 == 0 ? 1.0 : -1.0}));
    }
    const auto ring = [](int n) { return 2 + n % 10; };
    for (int n = 0; n < 10; n += 2)
        solid.cells.insert(solid.cells.end(), {{0, ring(n), ring(n + 2)},
                                               {ring(n), ring(n + 1), ring(n + 2)},
                                               {ring(n + 2), ring(n + 1), ring(n + 3)},
                                               {1, ring(n + 3), ring(n + 1)}});
    return solid;
}

/// The point at a share of the great circle's arc from one point to another.
Vector along_arc(const Vector& from, const Vector& to, Index step, Index steps) {
    if (2 * step == steps) return unit(from + to);
    const double angle = angle_between(from, to) / static_cast<double>(steps);
    return unit(std::sin(angle * static_cast<double>(steps - step)) * from +
                std::sin(angle * static_cast<double>(step)) * to);
}

/// Cuts each edge into `pieces`. The new cells of an old one follow each other.
Triangles divided(Triangles sphere, Index pieces) {
    const Connectivity coarse = tables_of_triangles(std::exchange(sphere.cells, {}));
    const Index first_on_edges = std::ssize(sphere.vertices);
    for (Index edge = 0; edge < coarse.count(Location::edge); ++edge)
        for (Index step = 1; step < pieces; ++step)
            sphere.add(along_arc(sphere.vertices[coarse.edge_vertices[edge][0]],
                                 sphere.vertices[coarse.edge_vertices[edge][1]], step, pieces));

    std::vector<std::int32_t> above;
    std::vector<std::int32_t> row;
    for (Index cell = 0; cell < coarse.count(Location::cell); ++cell) {
        const auto corners = coarse.vertex_of_cell[cell];
        const auto on_side = [&](int side, Index step) {
            if (step % pieces == 0) return corners[(side + step / pieces) % 3];
            const Index edge = coarse.edge_of_cell[cell][side];
            const Index along = coarse.edge_vertices[edge][0] == corners[side] ? step : pieces - step;
            return static_cast<std::int32_t>(first_on_edges + edge * (pieces - 1) + along - 1);
        };
        above = {corners[0]};
        for (Index width = 1; width <= pieces; ++width, std::swap(above, row)) {
            const std::int32_t left = on_side(0, width);
            const std::int32_t right = on_side(2, pieces - width);
            row = {left};
            for (Index n = 1; n < width; ++n)
                row.push_back(width == pieces
                                  ? on_side(1, n)
                                  : sphere.add(along_arc(sphere.vertices[left], sphere.vertices[right], n, width)));
            row.push_back(right);
            for (Index n = 0; n < width; ++n) {
                if (n > 0) sphere.cells.push_back({above[n - 1], row[n], above[n]});
                sphere.cells.push_back({above[n], row[n], row[n + 1]});
            }
        }
    }
    return sphere;
}

/// Numbers the vertices as the cells first name them, as ICON's files do.
Triangles renumbered(Triangles grid) {
    const auto before = std::exchange(grid.vertices, {});
    std::vector<std::int32_t> numbers(before.size(), no_neighbour);
    for (Triangle& cell : grid.cells)
        for (std::int32_t& vertex : cell) {
            if (numbers[vertex] == no_neighbour) numbers[vertex] = grid.add(before[vertex]);
            vertex = numbers[vertex];
        }
    return grid;
}

Triangles sphere_of(Index root, Index bisections) {
    Triangles sphere = divided(icosahedron(), root);
    for (Index n = 0; n < bisections; ++n) sphere = divided(std::move(sphere), 2);
    return renumbered(std::move(sphere));
}

} // namespace

Surface generate(const GridChoice& grid) {
    const bool is_sphere = grid.kind == GridChoice::Kind::sphere;
    Triangles triangles = is_sphere ? sphere_of(grid.extent.nx, grid.extent.ny) : parallelogram(grid.extent);
    return {tables_of_triangles(triangles.cells), std::move(triangles.vertices), grid};
}

GridSummary summarise(const GridChoice& grid) {
    const auto [nx, ny] = grid.extent;
    const bool is_sphere = grid.kind == GridChoice::Kind::sphere;
    const double cells = is_sphere ? 20 * std::pow(nx, 2) * std::pow(4, ny)
                                   : 2 * static_cast<double>(nx - 1) * static_cast<double>(ny - 1);
    const Index boundary_edges = is_sphere ? 0 : 2 * (nx + ny - 2);
    const double edges = (3 * cells + static_cast<double>(boundary_edges)) / 2;
    if (edges >= limits::table_entries) throw bad_input("{} is past the limit of 2^31 - 1 edges", name_of(grid));
    return {is_sphere ? GridKind::global : GridKind::bounded, static_cast<Index>(edges - cells) + (is_sphere ? 2 : 1),
            static_cast<Index>(edges), static_cast<Index>(cells), boundary_edges};
}

} // namespace torusbench
