#include "grid/geometry.hpp"

#include <numbers>

namespace torusbench {
namespace {

class TorusGeometry final : public Geometry {
public:
    explicit TorusGeometry(const Lattice& lattice)
        : lattice_(lattice), size_{flat_edge_length * static_cast<double>(lattice.nx),
                                   row_height * static_cast<double>(lattice.ny)} {}

    [[nodiscard]] Index count(Location location) const override { return lattice_.count(location); }

    [[nodiscard]] Index neighbour(const Relation& relation, Index id, int slot) const override {
        return relation.neighbour(lattice_, id, slot);
    }

    [[nodiscard]] Vector position(Location location, Index id) const override {
        const Site site = lattice_.site(location, id);
        Vector point = unwrapped(site);
        if (location != Location::vertex) {
            const Relation& corners = location == Location::edge ? relations::edge_vertices : relations::vertex_of_cell;
            Site sum;
            for (int slot = 0; slot < corners.slots; ++slot) sum = sum.moved(corners.neighbour(site, slot));
            point = {unwrapped(sum).x / corners.slots, unwrapped(sum).y / corners.slots};
        }
        return {std::fmod(point.x, size_.x), point.y};
    }

    /// As ICON's generator gives them.
    [[nodiscard]] std::array<double, 2> longitude_latitude(const Vector& position) const override {
        using std::numbers::pi;
        return {2 * pi * (position.x / size_.x - 0.5), pi / 12 * (position.y / size_.y - 0.5)};
    }

    [[nodiscard]] double area(Location location, Index /*id*/) const override {
        return flat_edge_length * row_height / kinds_of(location);
    }

    [[nodiscard]] EdgeMetrics edge(Index id) const override {
        const auto& ends = relations::edge_vertices.steps[lattice_.site(Location::edge, id).kind];
        const Vector tangent = unit(unwrapped(ends[1]) - unwrapped(ends[0]));
        return {flat_edge_length, {row_height / 3, row_height / 3}, {-tangent.y, tangent.x}, tangent};
    }

    [[nodiscard]] Values attributes() const override {
        return {{"grid_geometry", Index{2}}, {"domain_length", size_.x}, {"domain_height", size_.y}};
    }

private:
    static constexpr double row_height = flat_edge_length * std::numbers::sqrt3 / 2;

    static Vector unwrapped(const Site& vertex) {
        const auto j = static_cast<double>(vertex.j);
        return {flat_edge_length * (static_cast<double>(vertex.i) + j / 2), row_height * j};
    }

    Lattice lattice_;
    Vector size_;
};

} // namespace

std::unique_ptr<Geometry> geometry_of(const Lattice& lattice) { return std::make_unique<TorusGeometry>(lattice); }

} // namespace torusbench
