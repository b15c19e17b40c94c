#include "kernels/stencils/nabla4.hpp"

#include "kernels/select.hpp"

namespace torusbench {

StencilInfo nabla4_stencil() {
    StencilInfo info = info_of<Nabla4>();
    info.table_study = nabla4_table_study;
    return info;
}

} // namespace torusbench
