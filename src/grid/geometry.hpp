#pragma once

#include "grid/lattice.hpp"

#include <numbers>

namespace torusbench {

struct PlanePoint {
    double x = 0;
    double y = 0;
};

/// A lattice of equilateral triangles in the plane, in metres.
struct TorusGeometry {
    Lattice lattice;

    static constexpr double edge_length = 1000;
    static constexpr double row_height = edge_length * std::numbers::sqrt3 / 2;
    static constexpr double dual_edge_length = edge_length / std::numbers::sqrt3;
    static constexpr double cell_area = edge_length * row_height / 2;

    [[nodiscard]] PlanePoint size() const;
    /// The vertex, the middle of the edge or the centre of the cell, within the domain.
    [[nodiscard]] PlanePoint position(Location location, const Site& site) const;
    /// The nominal longitude and latitude that ICON's generator gives to a position.
    [[nodiscard]] PlanePoint longitude_latitude(PlanePoint position) const;
    /// The unit vector from an edge's first vertex to its second.
    static PlanePoint tangent(int edge_kind);
    /// The unit vector from an edge's first cell to its second.
    static PlanePoint normal(int edge_kind);
};

} // namespace torusbench
