#include "workloads/spmv/kernel.hpp"

#include "machine/simd.hpp"

#include <tuple>
#include <utility>

namespace torusbench::workloads TORUSBENCH_TWIN {
namespace {

TORUSBENCH_INLINE void prefetch_entries(const double* values, const std::int32_t* columns, Bytes ahead) {
    if (ahead == 0) return;
    simd::prefetch(values, ahead);
    simd::prefetch(columns, ahead / 2);
}

template <int stages>
TORUSBENCH_INLINE simd::Block<stages> dense_product(const DenseBlock& matrix, const double* block) {
    auto sum = simd::Block<stages>::product(block[0], matrix[0].data());
    TORUSBENCH_UNROLL
    for (int column = 1; column < stages; ++column)
        sum += simd::Block<stages>::product(block[column], matrix[column].data());
    return sum;
}

template <int stages, bool t_is_identity>
void multiply_kaij(const SparseArguments& arguments, Range rows) {
    using Block = simd::Block<stages>;
    const SparseArguments own = arguments; // so that stores cannot seem to change it
    std::array<double, most_stages> spilled{};
    for (Index row = rows.begin; row < rows.end; ++row) {
        const auto term = [&](Index entry) TORUSBENCH_INLINE_LAMBDA {
            return Block::product(own.values[entry], own.x + Index{own.columns[entry]} * stages);
        };
        const Index first = own.starts[row];
        const Index end = own.starts[row + 1];
        prefetch_entries(own.values + first, own.columns + first, own.prefetch);
        Block sum = term(first); // the diagonal, if nothing else
        for (Index entry = first + 1; entry < end; ++entry) sum += term(entry);
        if constexpr (!t_is_identity) {
            sum.store(spilled.data());
            sum = dense_product<stages>(own.t, spilled.data());
        }
        sum += dense_product<stages>(own.s, own.x + row * stages);
        // The next row overwrites the lanes beyond this one's, unless it is another thread's.
        sum.store(row + 1 < rows.end ? own.y + row * stages : spilled.data());
    }
    if (!rows.empty()) std::copy_n(spilled.begin(), stages, own.y + (rows.end - 1) * stages);
}

} // namespace

void multiply_csr(const SparseArguments& arguments, Range slices) {
    for (Index row = slices.begin; row < slices.end; ++row) {
        double sum = 0;
        for (Index entry = arguments.starts[row]; entry < arguments.starts[row + 1]; ++entry)
            sum += arguments.values[entry] * arguments.x[arguments.columns[entry]];
        arguments.y[row] = sum;
    }
}

void multiply_sell(const SparseArguments& arguments, Range slices) {
    constexpr Index lanes = simd::lanes<double>;
    const auto [starts, columns, values, x, y, ahead] =
        std::tuple(arguments.starts, arguments.columns, arguments.values, arguments.x, arguments.y, arguments.prefetch);
    for (Index slice = slices.begin; slice < slices.end; ++slice) {
        simd::Line sum;
        sum.fill(simd::broadcast(0.0));
        for (Index entry = starts[slice]; entry < starts[slice + 1]; entry += slice_rows) {
            prefetch_entries(values + entry, columns + entry, ahead);
            TORUSBENCH_UNROLL
            for (Index n = 0; n < slice_rows; n += lanes)
                sum[n / lanes] = sum[n / lanes] +
                                 simd::load<double>(values + entry + n) * simd::gather<double>(x, columns + entry + n);
        }
        simd::store_line<machine::Stores::normal>(sum, y + slice * slice_rows);
    }
}

SparseKernel kaij_kernel(Index stages, bool t_is_identity) {
    return [&]<int... n>(std::integer_sequence<int, n...>) {
        return std::array{(t_is_identity ? multiply_kaij<n + 2, true> : multiply_kaij<n + 2, false>)...}.at(stages - 2);
    }
    (std::make_integer_sequence<int, most_stages - 1>{});
}

} // namespace torusbench::workloadsTORUSBENCH_TWIN
