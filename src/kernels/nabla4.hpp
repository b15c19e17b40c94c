#pragma once

#include "kernels/stencil.hpp"

namespace torusbench {

/// ICON's nabla4, from `u_vert` and `v_vert` on an edge's diamond and `z_nabla2_e` on the edge.
/// `Vp` and `Wp` are ICON's variable and working precision.
template <class Vp, class Wp>
struct Nabla4 {
    using Gathered = Vp;
    using Local = Wp;
    using Output = Vp;
    using Real = Wp;

    static constexpr int gathered = 2;
    static constexpr int local = 1;
    static constexpr std::array<std::array<Site, 4>, 3> steps{
        {{{{0, 0}, {1, 0}, {1, -1}, {0, 1}}}, {{{0, 0}, {0, 1}, {1, 0}, {-1, 1}}}, {{{1, 0}, {0, 1}, {1, 1}, {0, 0}}}}};

    // Where each coefficient stands; the first two have one per slot.
    static constexpr int primal_normal_vert_v1 = 0;
    static constexpr int primal_normal_vert_v2 = 4;
    static constexpr int inv_vert_vert_length = 8;
    static constexpr int inv_primal_edge_length = 9;
    static constexpr int coefficients = 10;

    /// Per output, without the squares, which are the same on every level.
    static constexpr Index flops = 21;

    template <class AtNeighbour, class AtPoint, class Coefficients>
    TORUSBENCH_INLINE static auto apply(AtNeighbour at_neighbour, AtPoint at_point, const Coefficients& c) {
        constexpr int u_vert = 0;
        constexpr int v_vert = 1;
        const auto twice_z_nabla2_e = 2 * at_point(0);
        const auto p = [&](int slot) TORUSBENCH_INLINE_LAMBDA {
            return at_neighbour(u_vert, slot) * c[primal_normal_vert_v1 + slot] +
                   at_neighbour(v_vert, slot) * c[primal_normal_vert_v2 + slot];
        };
        return 4 * ((p(2) + p(3) - twice_z_nabla2_e) * (c[inv_vert_vert_length] * c[inv_vert_vert_length]) +
                    (p(0) + p(1) - twice_z_nabla2_e) * (c[inv_primal_edge_length] * c[inv_primal_edge_length]));
    }
};

/// Calls `pick` with the stencil for this precision.
template <class Pick>
StencilKernel with_nabla4(Precision precision, Pick pick) {
    if (precision == Precision::all_double) return pick(Nabla4<double, double>{});
    return precision == Precision::mixed ? pick(Nabla4<float, double>{}) : pick(Nabla4<float, float>{});
}

// The `simd` kernels take the coefficients of `Folded<Nabla4>`.
StencilKernel nabla4_ifirst(const KernelChoice& choice);
StencilKernel nabla4_kfirst(const KernelChoice& choice);
StencilKernel nabla4_nproma(Precision precision, bool loop_exchange);

} // namespace torusbench
