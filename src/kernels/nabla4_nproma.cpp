#include "kernels/nabla4.hpp"
#include "kernels/nproma.hpp"

namespace torusbench {

StencilKernel nabla4_nproma(Precision precision, bool loop_exchange) {
    return with_nabla4(precision, [&]<class Stencil>(Stencil) -> StencilKernel {
        return loop_exchange ? run_nproma<Stencil, true> : run_nproma<Stencil, false>;
    });
}

} // namespace torusbench
