#include "mesh/generators.hpp"

#include "base/error.hpp"
#include "base/index.hpp"
#include "base/limits.hpp"

#include <algorithm>
#include <filesystem>
#include <numbers>
#include <utility>

namespace torusbench::mesh {
namespace {

void put_in_free_slot(Table& table, Index row, Index entry) {
    const Index slots = table.connectivity->slots;
    if (row >= table.rows()) table.entries.resize((row + 1) * slots, no_neighbour);
    const auto entries = std::span(table.entries).subspan(row * slots, slots);
    const auto free = std::ranges::find(entries, no_neighbour);
    if (free == entries.end()) throw failure("{} of {} is full", table.connectivity->variable, row);
    *free = static_cast<std::int32_t>(entry);
}

Index edge_between(Grid& grid, Index from, Index to) {
    if (from < grid.count(Location::vertex))
        for (const Index edge : grid.table(v2e)[from])
            if (edge != no_neighbour && contains(grid.table(e2v)[edge], to)) return edge;
    const Index edge = grid.count(Location::edge);
    for (const Index vertex : {from, to}) {
        put_in_free_slot(grid.table(e2v), edge, vertex);
        put_in_free_slot(grid.table(v2e), vertex, edge);
    }
    return edge;
}

/// In the cell that leaves `vertex` along `edge`, the edge that comes back.
std::int32_t next_around(const Grid& grid, Index vertex, Index edge) {
    const Index cell = grid.table(e2c)[edge][grid.table(e2v)[edge][0] == vertex ? 0 : 1];
    if (cell == no_neighbour) return no_neighbour;
    const auto corners = grid.table(c2v)[cell];
    return grid.table(c2e)[cell][(std::ranges::find(corners, vertex) - corners.begin() + 2) % 3];
}

void sort_around(Grid& grid, Index vertex) {
    const auto edges = grid.table(v2e)[vertex];
    const auto count = std::ranges::find(edges, no_neighbour) - edges.begin();
    std::array<std::int32_t, 6> sorted{edges.front()};
    for (const std::int32_t edge : edges.first(count))
        if (grid.on_boundary(edge) && grid.table(e2v)[edge][0] == vertex) sorted.front() = edge;
    for (Index n = 1; n < count && sorted[n - 1] != no_neighbour; ++n)
        sorted[n] = next_around(grid, vertex, sorted[n - 1]);
    // Not where two fans meet in the vertex.
    if (std::ranges::is_permutation(std::span(sorted).first(count), edges.first(count)))
        std::copy_n(sorted.begin(), count, &grid.table(v2e).entries[vertex * edges.size()]);
}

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
                    const Site corner = Site{i, j}.moved(steps_of(c2v, kind)[slot]);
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
    const Grid coarse = tables_of_triangles(std::exchange(sphere.cells, {}));
    const Index first_on_edges = std::ssize(sphere.vertices);
    for (Index edge = 0; edge < coarse.count(Location::edge); ++edge)
        for (Index step = 1; step < pieces; ++step)
            sphere.add(along_arc(sphere.vertices[coarse.table(e2v)[edge][0]],
                                 sphere.vertices[coarse.table(e2v)[edge][1]], step, pieces));

    std::vector<std::int32_t> above;
    std::vector<std::int32_t> row;
    for (Index cell = 0; cell < coarse.count(Location::cell); ++cell) {
        const auto corners = coarse.table(c2v)[cell];
        const auto on_side = [&](int side, Index step) {
            if (step % pieces == 0) return corners[(side + step / pieces) % 3];
            const Index edge = coarse.table(c2e)[cell][side];
            const Index along = coarse.table(e2v)[edge][0] == corners[side] ? step : pieces - step;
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

Extent parse_extent(const std::string& text, Index least, const std::string& what) {
    const Names sides = split(lower_case(text), 'x');
    if (sides.size() != 2) throw bad_input("{} needs a size such as 120x120, not '{}'", what, text);
    const auto side = [&](std::size_t n) {
        return parse_integer(sides[n], least, limits::generated_edges, "each side of " + what);
    };
    return {side(0), side(1)};
}

Extent parse_refinement(const std::string& text) {
    const std::string lower = lower_case(text);
    const Names numbers = split(lower.starts_with('r') ? lower.substr(1) : "", 'b');
    if (numbers.size() != 2) throw bad_input("a sphere needs a resolution such as R2B4, not '{}'", text);
    return {parse_integer(numbers[0], 1, limits::table_entries, "n of sphere:RnBk"),
            parse_integer(numbers[1], 0, limits::table_entries, "k of sphere:RnBk")};
}

} // namespace

Grid tables_of_triangles(const std::vector<Triangle>& cells) {
    Grid grid;
    for (Index cell = 0; cell < std::ssize(cells); ++cell)
        for (int corner = 0; corner < 3; ++corner) {
            const Index edge = edge_between(grid, cells[cell][corner], cells[cell][(corner + 1) % 3]);
            put_in_free_slot(grid.table(e2c), edge, cell);
            put_in_free_slot(grid.table(c2e), cell, edge);
            put_in_free_slot(grid.table(c2v), cell, cells[cell][corner]);
        }
    for (Index vertex = 0; vertex < grid.count(Location::vertex); ++vertex) sort_around(grid, vertex);
    grid.derive_tables();
    return grid;
}

Grid tables_of(const Lattice& lattice) {
    Grid grid;
    for (Table& table : grid.tables)
        for (Index row = 0; row < lattice.count(table.connectivity->from); ++row)
            std::copy_n(neighbours_on(lattice, *table.connectivity, row).begin(), table.connectivity->slots,
                        std::back_inserter(table.entries));
    return grid;
}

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

GridChoice parse_grid(const std::string& text) {
    const Names generators{"torus", "plane", "sphere"};
    const auto colon = text.find(':');
    const std::string generator = lower_case(colon == std::string::npos ? "" : text.substr(0, colon));
    std::error_code unreadable;
    const bool exists = std::filesystem::exists(text, unreadable);
    const auto suggest = [&](const char* letters, const char* other) {
        if (!exists && text.find_first_not_of(letters) == std::string::npos)
            throw bad_input("there is no grid file '{0}'; did you mean '{1}:{0}'?", text, other);
    };
    suggest("0123456789xX", "torus");
    suggest("0123456789rRbB", "sphere");
    const bool is_file = generator.empty() || text.find_first_of("./") != std::string::npos || exists;
    if (is_file && !contains(generators, generator)) return {GridChoice::Kind::file, {}, text};

    find_name(generator, generators, "grid generator");
    const std::string size = text.substr(colon + 1);
    if (generator == "torus")
        return {GridChoice::Kind::torus, icon_torus(parse_extent(size, 0, "a torus")).extent(), {}};
    GridChoice grid = generator == "plane" ? GridChoice{GridChoice::Kind::plane, parse_extent(size, 2, "a plane"), {}}
                                           : GridChoice{GridChoice::Kind::sphere, parse_refinement(size), {}};
    summarise(grid);
    return grid;
}

std::string name_of(const GridChoice& grid) {
    const auto [nx, ny] = grid.extent;
    switch (grid.kind) {
    case GridChoice::Kind::torus: return torus_name(grid.extent);
    case GridChoice::Kind::tile: return fmt::format("tile {}x{}", nx, ny);
    case GridChoice::Kind::plane: return fmt::format("plane:{}x{}", nx, ny);
    case GridChoice::Kind::sphere: return fmt::format("sphere:R{}B{}", nx, ny);
    case GridChoice::Kind::box:
        if (grid.footprint > 0) return fmt::format("a box of {} bytes per rank", grid.footprint);
        return grid.size == Triple{} ? "the default box" : "box:" + size_text(grid.size);
    case GridChoice::Kind::file: break;
    }
    return grid.path;
}

GridChoice parse_tile(const std::string& text) { return {GridChoice::Kind::tile, parse_extent(text, 1, "--tile"), {}}; }

} // namespace torusbench::mesh
