#pragma once

#include "kernels/stencils/diamond.hpp"

namespace torusbench {

/// ICON's nabla4, from `u_vert` and `v_vert` on an edge's diamond and `z_nabla2_e` on the edge.
template <class Vp, class Wp>
struct Nabla4 : OnDiamond<Vp, Wp> {
    using Output = Vp;

    static constexpr int local = 1;
    static constexpr int outputs = 1;
    static constexpr int coefficients = 10;
    static constexpr Index flops = 21; ///< per point, without what is the same on every level
    static constexpr bool folds = true;

    template <class Inputs, class Coefficients>
    TORUSBENCH_INLINE static auto apply(const Inputs& in, const Coefficients& c) {
        return std::array{Nabla4::nabla4(in, in.point(0), c)};
    }
};

StencilKernel nabla4_table_study(Arrangement arrangement, const KernelChoice& choice);

} // namespace torusbench
