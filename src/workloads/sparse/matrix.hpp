#pragma once

#include "core/field.hpp"
#include "domain/listed_domain.hpp"
#include "workloads/sparse/system.hpp"

#include <span>
#include <vector>

namespace torusbench {

/// How a variant stores the matrix, as run-time values.
struct SparseFormat {
    Index slice = 1;       ///< rows
    bool assembled = true; ///< otherwise only J is stored
    SparseKernel kernel = nullptr;

    static SparseFormat csr(const KroneckerSystem&) { return {1, true, multiply_csr}; }
    static SparseFormat sell(const KroneckerSystem&) { return {slice_rows, true, multiply_sell}; }
    /// With one stage there is nothing to factor out, and vectors must run over rows.
    static SparseFormat kaij(const KroneckerSystem& system) {
        return system.stages == 1 ? sell(system)
                                  : SparseFormat{1, false, kaij_kernel(system.stages, system.t_is_identity)};
    }
};

/// A vertex and its neighbours, each once.
Locals row_of_j(const GridPart& part, Local vertex);

/// A rank's rows of the system in any format. `x` and `y` have a block of `stages` values for each vertex.
class SparseMatrix {
public:
    /// Of `starts`, `columns` and `values`, for the most entries that this many vertices can have.
    static std::vector<FieldShape> shapes(const KroneckerSystem& system, const SparseFormat& format, Index vertices);

    /// Fills `arrays`, after each thread has touched its own rows.
    SparseMatrix(const KroneckerSystem& system, const SparseFormat& format, const ListedDomain& domain,
                 const PointList& vertices, std::span<const FieldView> arrays, int threads);

    /// A thread's rows. `y` has room for whole slices.
    void multiply(const double* x, double* y, Bytes prefetch, int thread) const;

    [[nodiscard]] Index entries() const { return entries_; }
    /// Of the starts and columns.
    [[nodiscard]] Bytes table_bytes() const;

private:
    SparseKernel kernel_;
    SparseArguments arguments_{};
    Index slices_;
    Index entries_ = 0;
    int threads_;
};

} // namespace torusbench
