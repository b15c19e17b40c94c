#include "kernels/select.hpp"
#include "kernels/stencils/diamond.hpp"

namespace torusbench {
namespace {

/// Diffusion's `z_nabla2_e` and Smagorinsky coefficient `kh`, from `u_vert`, `v_vert` and `vn`.
template <class Vp, class Wp>
struct Smagorinsky : OnDiamond<Vp, Wp> {
    using Diamond = OnDiamond<Vp, Wp>;
    using Output = Wp;

    static constexpr int local = 1;
    static constexpr int outputs = 2;
    static constexpr int dual_normal_vert = 10;
    static constexpr int tangent_orientation = 18;
    static constexpr int coefficients = 19;
    static constexpr Index flops = 48;
    static constexpr int levels_at_once = 2; ///< more would not fit the registers

    enum PerLevel { diff_multfac_smag, smag_offset, smag_limit };

    template <class Inputs, class Coefficients>
    TORUSBENCH_INLINE static auto apply(const Inputs& in, const Coefficients& c) {
        const auto wind = [&](int slot) TORUSBENCH_INLINE_LAMBDA {
            return Diamond::template wind_along<Diamond::primal_normal_vert, dual_normal_vert>(in, c, slot);
        };
        const auto [p0, t0] = wind(0);
        const auto [p1, t1] = wind(1);
        const auto [p2, t2] = wind(2);
        const auto [p3, t3] = wind(3);
        const auto along = c[tangent_orientation] * c[Diamond::inv_primal_edge_length];
        const auto across = c[Diamond::inv_vert_vert_length];
        const auto stretch = (p3 - p2) * across - (t1 - t0) * along;
        const auto shear = (p1 - p0) * along + (t3 - t2) * across;
        const auto kh =
            in.level(diff_multfac_smag) * square_root(stretch * stretch + shear * shear) - in.level(smag_offset);
        return std::array{Diamond::laplacian(p0 + p1, p2 + p3, in.point(0), c), from_zero_to(in.level(smag_limit), kh)};
    }
};

} // namespace

StencilInfo smagorinsky_stencil() { return info_of<Smagorinsky>(); }

} // namespace torusbench
