#include "kernels/ifirst.hpp"
#include "kernels/kfirst.hpp"
#include "kernels/nproma.hpp"
#include "kernels/stencils/nabla4.hpp"

namespace torusbench {
namespace {

using InDouble = Nabla4<double, double>;

template <class Entry, int looked_up>
StencilKernel plain_kernel(Arrangement arrangement, bool loop_exchange) {
    using Stencil = WithTables<InDouble, Entry, looked_up>;
    if (arrangement == Arrangement::ifirst) return IfirstPlain<Stencil, Access::table>::run;
    if (arrangement == Arrangement::kfirst) return KfirstPlain<Stencil, Access::table>::run;
    return loop_exchange ? run_nproma<Stencil, true> : run_nproma<Stencil, false>;
}

} // namespace

StencilKernel nabla4_table_study(Arrangement arrangement, const KernelChoice& choice) {
    constexpr int normals = 2 * slots_of<InDouble>;
    if (choice.access == Access::gtfn) return nabla4_gtfn_kernel();
    if (choice.access == Access::compressed) return IfirstPlain<InDouble, Access::compressed>::run;
    if (!choice.e2ecv) return plain_kernel<std::int64_t, 0>(arrangement, choice.loop_exchange);
    return choice.index == ValueType::int64 ? plain_kernel<std::int64_t, normals>(arrangement, choice.loop_exchange)
                                            : plain_kernel<std::int32_t, normals>(arrangement, choice.loop_exchange);
}

} // namespace torusbench
