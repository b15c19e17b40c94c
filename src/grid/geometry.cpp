#include "grid/geometry.hpp"

#include "grid/relations.hpp"

#include <cmath>

namespace torusbench {
namespace {

PlanePoint unwrapped(const Site& vertex) {
    const auto j = static_cast<double>(vertex.j);
    return {TorusGeometry::edge_length * (static_cast<double>(vertex.i) + j / 2), TorusGeometry::row_height * j};
}

} // namespace

PlanePoint TorusGeometry::size() const {
    return {edge_length * static_cast<double>(lattice.nx), row_height * static_cast<double>(lattice.ny)};
}

PlanePoint TorusGeometry::position(Location location, const Site& site) const {
    PlanePoint point = unwrapped(site);
    if (location != Location::vertex) {
        const Relation& corners = location == Location::edge ? relations::edge_vertices : relations::vertex_of_cell;
        Site sum;
        for (int slot = 0; slot < corners.slots; ++slot) sum = sum.moved(corners.neighbour(site, slot));
        point = {unwrapped(sum).x / corners.slots, unwrapped(sum).y / corners.slots};
    }
    return {std::fmod(point.x, size().x), point.y};
}

PlanePoint TorusGeometry::longitude_latitude(PlanePoint position) const {
    using std::numbers::pi;
    return {2 * pi * (position.x / size().x - 0.5), pi / 12 * (position.y / size().y - 0.5)};
}

PlanePoint TorusGeometry::tangent(int edge_kind) {
    const auto& ends = relations::edge_vertices.steps[edge_kind];
    const PlanePoint along = unwrapped({ends[1].i - ends[0].i, ends[1].j - ends[0].j});
    return {along.x / edge_length, along.y / edge_length};
}

PlanePoint TorusGeometry::normal(int edge_kind) { return {-tangent(edge_kind).y, tangent(edge_kind).x}; }

} // namespace torusbench
