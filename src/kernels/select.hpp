#pragma once

#include "kernels/folded.hpp"

namespace torusbench {

/// The instantiation of a layout's traversals that `choice` names, for a linear stencil.
template <template <class, Access> class Plain, template <class, Access, Stores> class Simd, class Stencil>
StencilKernel select_kernel(const KernelChoice& choice) {
    const auto with_access = [&]<Access access>() -> StencilKernel {
        if (!choice.simd) return Plain<Stencil, access>::run;
        if (choice.stores == Stores::normal) return Simd<Folded<Stencil>, access, Stores::normal>::run;
        return Simd<Folded<Stencil>, access, Stores::streaming>::run;
    };
    return choice.access == Access::table ? with_access.template operator()<Access::table>()
                                          : with_access.template operator()<Access::strided>();
}

} // namespace torusbench
