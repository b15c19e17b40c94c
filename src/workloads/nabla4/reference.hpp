#pragma once

#include "bench/instance.hpp"
#include "workloads/inputs.hpp"

namespace torusbench::nabla4 {

/// Compares every owned point of `output` with a second, plain copy of the formula, and with the field
/// file's outputs if it has any. It reads its inputs by the grid's own diamonds and global ids, so it shares
/// no indexing, halo or coefficient with the kernels.
Verdict compare_with_reference(const Problem& problem, const Domain& domain, const FieldView& output,
                               const Numbering& edges);

} // namespace torusbench::nabla4
