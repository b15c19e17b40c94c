#include "kernels/select.hpp"

namespace torusbench {
namespace {

/// A cell's value, from `p_u_in` and `p_v_in` at its corners. `ptr_coeff_1` has a value per slot, and then
/// `ptr_coeff_2`.
template <class Vp, class Wp>
struct Verts2Cells {
    using Gathered = Vp;
    using Local = Wp;
    using Output = Wp;
    using Real = Wp;

    static constexpr std::array<std::array<Site, 3>, 2> steps{{{{{0, 0}, {1, 0}, {0, 1}}}, {{{0, 1}, {1, 0}, {1, 1}}}}};
    static constexpr int gathered = 2;
    static constexpr int local = 0;
    static constexpr int outputs = 1;
    static constexpr int coefficients = 6;
    static constexpr Index flops = 12;
    static constexpr bool folds = true;

    template <class Inputs, class Coefficients>
    TORUSBENCH_INLINE static auto apply(const Inputs& in, const Coefficients& c) {
        const auto corner = [&](int slot) TORUSBENCH_INLINE_LAMBDA {
            return in.neighbour(0, slot) * c[slot] + in.neighbour(1, slot) * c[3 + slot];
        };
        return std::array{sum_of<3>(corner) / 2};
    }
};

} // namespace

StencilInfo verts2cells_stencil() { return info_of<Verts2Cells>(); }

} // namespace torusbench
