#include "grid/generators.hpp"
#include "grid/geometry.hpp"

#include <numbers>

namespace torusbench {
namespace {

/// A cell lies to the left of the edges whose first cell it is, as in ICON's global grids.
class SurfaceGeometry final : public Geometry {
public:
    explicit SurfaceGeometry(const Surface& surface)
        : surface_(surface), grid_(surface.tables), on_sphere_(surface.choice.kind == GridChoice::Kind::sphere) {}

    [[nodiscard]] Index count(Location location) const override { return grid_.count(location); }

    [[nodiscard]] Index neighbour(const Relation& relation, Index id, int slot) const override {
        if (relation.from == Location::edge)
            return (relation.to == Location::vertex ? grid_.edge_vertices : grid_.adjacent_cell_of_edge)[id][slot];
        if (relation.from == Location::cell && relation.to == Location::vertex) return grid_.vertex_of_cell[id][slot];
        const bool of_cell = relation.from == Location::cell;
        const Index edge = (of_cell ? grid_.edge_of_cell : grid_.edges_of_vertex)[id][slot];
        if (relation.to == Location::edge || edge == no_neighbour) return edge;
        const int own_side = (of_cell ? grid_.adjacent_cell_of_edge : grid_.edge_vertices)[edge][0] == id ? 0 : 1;
        if (relation.to == Location::vertex) return grid_.edge_vertices[edge][1 - own_side];
        return grid_.adjacent_cell_of_edge[edge][of_cell ? 1 - own_side : own_side];
    }

    [[nodiscard]] Vector position(Location location, Index id) const override {
        if (location == Location::vertex) return vertex(id);
        const auto corners = (location == Location::edge ? grid_.edge_vertices : grid_.vertex_of_cell)[id];
        const Vector a = vertex(corners[0]);
        const Vector b = vertex(corners[1]);
        if (location == Location::edge) return on_sphere_ ? unit(a + b) : 0.5 * (a + b);
        const Vector c = vertex(corners[2]);
        return on_sphere_ ? unit(cross(b - a, c - a)) : 1.0 / 3 * (a + b + c);
    }

    [[nodiscard]] std::array<double, 2> longitude_latitude(const Vector& position) const override {
        if (on_sphere_)
            return {std::atan2(position.y, position.x), std::atan2(position.z, std::hypot(position.x, position.y))};
        const double per_radian = std::max(earth_radius, far_corner().x + far_corner().y);
        return {position.x / per_radian, position.y / per_radian};
    }

    [[nodiscard]] double area(Location location, Index id) const override {
        if (location == Location::cell) {
            const auto corners = grid_.vertex_of_cell[id];
            return triangle(vertex(corners[0]), vertex(corners[1]), vertex(corners[2]));
        }
        double sum = 0;
        for (const Index edge : grid_.edges_of_vertex[id])
            for (int side = 0; side < 2 && edge != no_neighbour; ++side)
                if (const Index cell = grid_.adjacent_cell_of_edge[edge][side]; cell != no_neighbour)
                    sum += triangle(vertex(id), position(Location::edge, edge), position(Location::cell, cell));
        return sum;
    }

    [[nodiscard]] EdgeMetrics edge(Index id) const override {
        const Vector first = vertex(grid_.edge_vertices[id][0]);
        const Vector second = vertex(grid_.edge_vertices[id][1]);
        const Vector middle = position(Location::edge, id);
        const auto to_cell = [&](int side) {
            const Index cell = grid_.adjacent_cell_of_edge[id][side];
            return cell == no_neighbour ? 0 : distance(middle, position(Location::cell, cell));
        };
        const Vector tangent = unit(first - second);
        return {distance(first, second),
                {to_cell(0), to_cell(1)},
                cross(on_sphere_ ? middle : Vector{0, 0, 1}, tangent),
                tangent,
                -1};
    }

    [[nodiscard]] Values attributes() const override {
        if (!on_sphere_)
            return {{"grid_geometry", Index{4}}, {"domain_length", far_corner().x}, {"domain_height", far_corner().y}};
        constexpr double circumference = 2 * std::numbers::pi * earth_radius;
        return {{"grid_geometry", Index{1}},
                {"grid_root", surface_.choice.extent.nx},
                {"grid_level", surface_.choice.extent.ny},
                {"domain_length", circumference},
                {"domain_height", circumference}};
    }

private:
    [[nodiscard]] Vector vertex(Index id) const { return (on_sphere_ ? 1 : flat_edge_length) * surface_.vertices[id]; }
    [[nodiscard]] Vector far_corner() const { return vertex(std::ssize(surface_.vertices) - 1); }

    [[nodiscard]] double distance(const Vector& a, const Vector& b) const {
        return on_sphere_ ? earth_radius * angle_between(a, b) : length(a - b);
    }

    [[nodiscard]] double triangle(const Vector& a, const Vector& b, const Vector& c) const {
        const Vector normal = cross(b - a, c - a);
        if (!on_sphere_) return length(normal) / 2;
        const double solid_angle = 2 * std::atan2(std::abs(dot(a, normal)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
        return earth_radius * earth_radius * solid_angle;
    }

    const Surface& surface_;
    const Connectivity& grid_;
    bool on_sphere_;
};

} // namespace

std::unique_ptr<Geometry> geometry_of(const Surface& surface) { return std::make_unique<SurfaceGeometry>(surface); }

} // namespace torusbench
