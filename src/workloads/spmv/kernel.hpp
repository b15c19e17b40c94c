#pragma once

#include "base/index.hpp"
#include "base/tracing.hpp"

#include <array>
#include <cstdint>

namespace torusbench::workloads {

inline constexpr int most_stages = 8;
/// SELL's C: a cache line of values, whatever the vector width.
inline constexpr Index slice_rows = cache_line / sizeof(double);

/// A small dense matrix, by column and then by row.
using DenseBlock = std::array<std::array<double, most_stages>, most_stages>;

/// A matrix in slices of one or more rows. A slice is stored column by column.
struct SparseArguments {
    const std::int32_t* starts; ///< of each slice's entries, and then their end
    const std::int32_t* columns;
    const double* values;
    const double* x;
    double* y;
    Bytes prefetch = 0; ///< how far ahead in `values`
    DenseBlock s = {};
    DenseBlock t = {};
};

/// Computes `y` for these slices, and writes nothing else.
using SparseKernel = void (*)(const SparseArguments&, Range slices);

/// y = A x, with slices of one row.
void multiply_csr(const SparseArguments& arguments, Range slices);

/// y = A x, with slices of `slice_rows`.
void multiply_sell(const SparseArguments& arguments, Range slices);

/// y[i] = S x[i] + T sum_j J[i][j] x[j], with slices of one row of J and blocks of 2 or more `stages`. It reads up to
/// three values past the end of `x`.
SparseKernel kaij_kernel(Index stages, bool t_is_identity);

namespace traced {
decltype(workloads::multiply_csr) multiply_csr;
decltype(workloads::multiply_sell) multiply_sell;
decltype(workloads::kaij_kernel) kaij_kernel;
} // namespace traced

} // namespace torusbench::workloads
