#pragma once

#include "workloads/mesh/reference.hpp"

#include <array>
#include <string>

namespace torusbench {

/// The two components of a normal at the vertices of each edge's diamond.
inline Variables normal_variables(const std::string& normal, ValueType real) {
    return {{normal + "_v1", real, Variable::Shape::by_slot, Location::edge},
            {normal + "_v2", real, Variable::Shape::by_slot, Location::edge}};
}

/// nabla4's coefficients, with which those of all stencils on the diamond begin.
inline Variables diamond_coefficients(ValueType real) {
    Variables all = normal_variables("primal_normal_vert", real);
    for (const char* name : {"inv_vert_vert_length", "inv_primal_edge_length"})
        all.push_back({name, real, Variable::Shape::by_point, Location::edge, 0.5, 1.5});
    return all;
}

/// The reference's view of the diamonds of some edges.
struct Diamonds {
    using AtVertices = std::array<Exact, 4>;

    struct Normal {
        Normal(const Inputs& inputs, const Variables& components, const Ids& edges)
            : v1(inputs, components[0], edges), v2(inputs, components[1], edges) {}

        Coefficient v1;
        Coefficient v2;
    };

    Diamonds(const Inputs& inputs, const Domain& domain, const Variables& coefficients, const Ids& edges)
        : vertices(domain, Location::edge, edges), primal(inputs, coefficients, edges),
          inv_vert_vert_length(inputs, coefficients[2], edges), inv_primal_edge_length(inputs, coefficients[3], edges) {
    }

    [[nodiscard]] bool on_boundary(std::size_t edge) const { return !vertices.has(edge, 2) || !vertices.has(edge, 3); }

    /// `wind` is u and v at `vertices`.
    [[nodiscard]] AtVertices along(const Normal& normal, const std::vector<Row>& wind, std::size_t edge) const {
        AtVertices projected;
        for (int slot = 0; slot < 4; ++slot)
            projected[slot] = normal.v1(edge, slot) * vertices(wind[0], edge, slot) +
                              normal.v2(edge, slot) * vertices(wind[1], edge, slot);
        return projected;
    }

    [[nodiscard]] Exact laplacian(const AtVertices& p, Exact centre, std::size_t edge) const {
        Exact sum;
        for (int slot = 0; slot < 4; ++slot) {
            const double inv_length = slot < 2 ? inv_primal_edge_length(edge) : inv_vert_vert_length(edge);
            sum = sum + 4 * inv_length * inv_length * (p[slot] - centre);
        }
        return sum;
    }

    Gather vertices;
    Normal primal;
    Coefficient inv_vert_vert_length;
    Coefficient inv_primal_edge_length;
};

} // namespace torusbench
