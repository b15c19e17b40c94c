#include "kernels/select.hpp"

namespace torusbench {
namespace {

/// The wind at a vertex, from the normal wind on its six edges. `ptr_coeff_1` has a value per slot, and then
/// `ptr_coeff_2`.
template <class Vp, class Wp>
struct Interpolate {
    using Gathered = Wp;
    using Local = Wp;
    using Output = Vp;
    using Real = Wp;

    static constexpr std::array<std::array<Site, 6>, 1> steps{
        {{{{0, 0, 0}, {0, 0, 1}, {-1, 0, 2}, {-1, 0, 0}, {0, -1, 1}, {0, -1, 2}}}}};
    static constexpr int gathered = 1;
    static constexpr int local = 0;
    static constexpr int outputs = 2;
    static constexpr int coefficients = 12;
    static constexpr Index flops = 22;

    template <class Inputs, class Coefficients>
    TORUSBENCH_INLINE static auto apply(const Inputs& in, const Coefficients& c) {
        const auto first = in.neighbour(0, 0);
        std::array wind{first * c[0], first * c[6]};
        TORUSBENCH_UNROLL
        for (int slot = 1; slot < 6; ++slot) {
            const auto p_e_in = in.neighbour(0, slot);
            wind = {wind[0] + p_e_in * c[slot], wind[1] + p_e_in * c[6 + slot]};
        }
        return wind;
    }
};

} // namespace

StencilInfo interpolate_stencil() { return info_of<Interpolate>(); }

} // namespace torusbench
