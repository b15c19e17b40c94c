#pragma once

#include "workloads/mesh/mesh.hpp"

namespace torusbench {

/// The table of neighbours, and that of coefficients if the kernel has one.
void fill_tables(const Setup& setup, const Mesh& mesh, std::size_t stage, const StencilArguments& arguments);

/// Gives the number of patterns, or one more than fit.
Index fill_compressed_table(const Mesh& mesh, std::size_t stage, const StencilArguments& arguments);

/// What the kernels read to find the neighbours and coefficients of the owned points.
Bytes table_bytes(const Setup& setup, const std::vector<Range>& runs, Index patterns);

} // namespace torusbench
