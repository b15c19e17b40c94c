#include "kernels/select.hpp"
#include "kernels/stencils/diamond.hpp"

namespace torusbench {
namespace {

/// Diffusion's `vn_new`. As in ICON, nabla4 is applied where it is computed, and never stored.
template <class Vp, class Wp>
struct WindUpdate : OnDiamond<Vp, Wp> {
    using Output = Wp;

    static constexpr int local = 3;
    static constexpr int outputs = 1;
    static constexpr int area_edge = 10;
    static constexpr int coefficients = 11;
    static constexpr Index flops = 27;

    enum Field { vn, z_nabla2_e, kh };
    enum PerLevel { diff_multfac_vn };

    template <class Inputs, class Coefficients>
    TORUSBENCH_INLINE static auto apply(const Inputs& in, const Coefficients& c) {
        const auto nabla2 = in.point(z_nabla2_e);
        const auto fourth_order = in.level(diff_multfac_vn) * WindUpdate::nabla4(in, nabla2, c) * c[area_edge];
        return std::array{in.point(vn) + c[area_edge] * (in.point(kh) * nabla2 - fourth_order)};
    }
};

} // namespace

StencilInfo wind_update_stencil() { return info_of<WindUpdate>(); }

} // namespace torusbench
