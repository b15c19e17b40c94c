#include "kernels/kfirst.hpp"
#include "kernels/nabla4.hpp"
#include "kernels/select.hpp"

namespace torusbench {

StencilKernel nabla4_kfirst(const KernelChoice& choice) {
    return with_nabla4(choice.precision,
                       [&]<class Stencil>(Stencil) { return select_kernel<KfirstPlain, KfirstSimd, Stencil>(choice); });
}

} // namespace torusbench
