#pragma once

#include "workloads/mesh/reference.hpp"

#include <array>

namespace torusbench {

/// The weights of the two components of the wind, for each neighbour of a point.
inline Variables ptr_coeffs(Location location, ValueType real) {
    return {{"ptr_coeff_1", real, Variable::Shape::by_slot, location},
            {"ptr_coeff_2", real, Variable::Shape::by_slot, location}};
}

/// The reference's weighted sums over the neighbours of some points.
struct Interpolation {
    Interpolation(const Inputs& inputs, const Domain& domain, const Variables& coefficients, const Ids& points)
        : neighbours(domain, coefficients.front().location, points), weights{{{inputs, coefficients[0], points},
                                                                              {inputs, coefficients[1], points}}} {}

    /// With the weights of one component.
    [[nodiscard]] Row sums(std::size_t component, const Row& at_neighbours) const {
        Row row(neighbours.points());
        for (std::size_t point = 0; point < row.size(); ++point)
            for (int slot = 0; slot < neighbours.slots(); ++slot)
                row[point] = row[point] + weights[component](point, slot) * neighbours(at_neighbours, point, slot);
        return row;
    }

    /// u and v at vertices, from the normal wind on their edges.
    [[nodiscard]] std::vector<Row> wind(const Row& on_edges) const { return {sums(0, on_edges), sums(1, on_edges)}; }

    Gather neighbours;
    std::array<Coefficient, 2> weights;
};

} // namespace torusbench
