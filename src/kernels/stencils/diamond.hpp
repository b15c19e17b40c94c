#pragma once

#include "kernels/stencil.hpp"

namespace torusbench {

/// What the stencils share that read `u_vert` and `v_vert` on an edge's diamond.
template <class Vp, class Wp>
struct OnDiamond {
    using Gathered = Vp;
    using Local = Wp;
    using Real = Wp;

    static constexpr int gathered = 2;
    static constexpr std::array<std::array<Site, 4>, 3> steps{
        {{{{0, 0}, {1, 0}, {1, -1}, {0, 1}}}, {{{0, 0}, {0, 1}, {1, 0}, {-1, 1}}}, {{{1, 0}, {0, 1}, {1, 1}, {0, 0}}}}};

    // Where the first coefficients stand. A normal has its v1 for each slot, and then its v2.
    static constexpr int primal_normal_vert = 0;
    static constexpr int inv_vert_vert_length = 8;
    static constexpr int inv_primal_edge_length = 9;

    /// The wind at a vertex of the diamond along each of `normals`.
    template <int... normals, class Inputs, class Coefficients>
    TORUSBENCH_INLINE static auto wind_along(const Inputs& in, const Coefficients& c, int slot) {
        const auto u_vert = in.neighbour(0, slot);
        const auto v_vert = in.neighbour(1, slot);
        return std::array{(u_vert * c[normals + slot] + v_vert * c[normals + 4 + slot])...};
    }

    /// From the sums of the normal wind at the edge's ends and at its far vertices, and the value on the edge.
    template <class Value, class Coefficients>
    TORUSBENCH_INLINE static Value laplacian(const Value& ends, const Value& far, const Value& centre,
                                             const Coefficients& c) {
        const Value twice = 2 * centre;
        return (far - twice) * (4 * c[inv_vert_vert_length] * c[inv_vert_vert_length]) +
               (ends - twice) * (4 * c[inv_primal_edge_length] * c[inv_primal_edge_length]);
    }

    template <class Inputs, class Value, class Coefficients>
    TORUSBENCH_INLINE static Value nabla4(const Inputs& in, const Value& z_nabla2_e, const Coefficients& c) {
        const auto p = [&](int slot)
                           TORUSBENCH_INLINE_LAMBDA { return wind_along<primal_normal_vert>(in, c, slot)[0]; };
        return laplacian(p(0) + p(1), p(2) + p(3), z_nabla2_e, c);
    }
};

} // namespace torusbench
