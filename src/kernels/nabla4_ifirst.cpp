#include "kernels/ifirst.hpp"
#include "kernels/nabla4.hpp"
#include "kernels/select.hpp"

namespace torusbench {

StencilKernel nabla4_ifirst(const KernelChoice& choice) {
    return with_nabla4(choice.precision,
                       [&]<class Stencil>(Stencil) { return select_kernel<IfirstPlain, IfirstSimd, Stencil>(choice); });
}

} // namespace torusbench
