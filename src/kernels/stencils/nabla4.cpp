#include "kernels/stencils/nabla4.hpp"

#include "kernels/select.hpp"

namespace torusbench {

StencilInfo nabla4_stencil() { return info_of<Nabla4>(); }

} // namespace torusbench
