#include "kernels/kernel.hpp"
#include "kernels/simd.hpp"

namespace torusbench {

VectorUnit vector_unit() {
    return {simd::target_name(), simd::lanes<double> * Bytes{sizeof(double)}, simd::has_streaming_stores,
            TORUSBENCH_ARCH, TORUSBENCH_KERNEL_FLAGS};
}

} // namespace torusbench
