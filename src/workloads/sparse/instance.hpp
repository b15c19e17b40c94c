#pragma once

#include "bench/instance.hpp"
#include "halo/strategies.hpp"
#include "parallel/job.hpp"
#include "workloads/sparse/matrix.hpp"

#include <memory>

namespace torusbench {

/// All that decides what an instance of spmv holds and runs.
struct SparseSetup {
    KroneckerSystem system;
    SparseFormat format;
    std::shared_ptr<const ListedDomain> domain;
    Ordering ordering;
    bool times_halo = false;
    Bytes prefetch = 0;

    /// x, y, and then the matrix.
    [[nodiscard]] std::vector<FieldShape> shapes() const;
};

/// Collective.
std::unique_ptr<Instance> build_sparse_instance(const Job& job, const SparseSetup& setup,
                                                const NamedStrategy& strategy);

} // namespace torusbench
