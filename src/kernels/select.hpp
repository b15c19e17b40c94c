#pragma once

#include "kernels/folded.hpp"
#include "kernels/ifirst.hpp"
#include "kernels/kfirst_simd.hpp"
#include "kernels/nproma.hpp"

// Instantiates all kernels of a stencil, so only that stencil's own source file includes it.

namespace torusbench {

/// Whether a stencil asks to be `Folded` for its `simd` kernels.
template <class Stencil>
inline constexpr bool is_folded = requires {
    Stencil::folds;
};

template <template <class, class> class Stencil, template <class, Access> class Plain,
          template <class, Access, Stores> class Simd>
StencilKernel select_kernel(const KernelChoice& choice) {
    return in_precision<Stencil>(choice.precision, [&]<class Typed>(Typed) {
        using Tuned = std::conditional_t<is_folded<Typed>, Folded<Typed>, Typed>;
        const auto with_access = [&]<Access access>() -> StencilKernel {
            if (!choice.simd) return Plain<Typed, access>::run;
            if (choice.stores == Stores::normal) return Simd<Tuned, access, Stores::normal>::run;
            return Simd<Tuned, access, Stores::streaming>::run;
        };
        return choice.access == Access::table ? with_access.template operator()<Access::table>()
                                              : with_access.template operator()<Access::strided>();
    });
}

template <template <class, class> class Stencil>
StencilKernel select_nproma(const KernelChoice& choice) {
    return in_precision<Stencil>(choice.precision, [&]<class Typed>(Typed) -> StencilKernel {
        return choice.loop_exchange ? run_nproma<Typed, true> : run_nproma<Typed, false>;
    });
}

template <template <class, class> class Stencil>
StencilInfo info_of() {
    using Typed = Stencil<double, double>;
    StencilInfo info{{},
                     Typed::flops,
                     {select_kernel<Stencil, IfirstPlain, IfirstSimd>, select_kernel<Stencil, KfirstPlain, KfirstSimd>,
                      select_nproma<Stencil>}};
    for (const auto& steps : Typed::steps) info.steps.emplace_back(steps.begin(), steps.end());
    if constexpr (is_folded<Typed>) {
        info.fold = Folded<Typed>::fold;
        info.folded = Folded<Typed>::coefficients;
    }
    return info;
}

} // namespace torusbench
