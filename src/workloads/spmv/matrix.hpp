#pragma once

#include "base/case.hpp"
#include "base/field.hpp"
#include "base/seeded.hpp"
#include "base/sorted_ids.hpp"
#include "halo/strategies.hpp"
#include "harness/workload.hpp"
#include "machine/job.hpp"
#include "mesh/domain/domain.hpp"
#include "workloads/spmv/kernel.hpp"

#include <memory>
#include <span>
#include <vector>

namespace torusbench::workloads {

/// The inverse of the Butcher matrix of the Gauss-Legendre method.
DenseBlock inverse_butcher_matrix(Index stages);

/// The numbers in y = (I (x) S + J (x) T) x, by the grid's own ids.
class KroneckerSystem {
public:
    /// The workload's, which the problem has.
    static std::vector<Parameter> parameters();

    explicit KroneckerSystem(const Problem& problem);

    /// For a vertex and itself or a neighbour.
    [[nodiscard]] double j(Index row, Index column) const { return of_j_.branch(row).uniform(column, -1, 1); }
    [[nodiscard]] double x(Index vertex, Index stage) const { return of_x_.branch(stage).uniform(vertex, -1, 1); }

    Index stages;
    bool t_is_identity;
    DenseBlock s{};
    DenseBlock t{};

private:
    Seeded of_j_;
    Seeded of_x_;
};

/// How a variant stores the matrix, as run-time values.
struct SparseFormat {
    Index slice = 1;       ///< rows
    bool assembled = true; ///< otherwise only J is stored
    SparseKernel kernel = nullptr;
    SparseKernel traced_kernel = nullptr;

    static SparseFormat csr(const KroneckerSystem&) { return {1, true, multiply_csr, traced::multiply_csr}; }
    static SparseFormat sell(const KroneckerSystem&) {
        return {slice_rows, true, multiply_sell, traced::multiply_sell};
    }
    /// With one stage there is nothing to factor out, and vectors must run over rows.
    static SparseFormat kaij(const KroneckerSystem& system) {
        return system.stages == 1 ? sell(system)
                                  : SparseFormat{1, false, kaij_kernel(system.stages, system.t_is_identity),
                                                 traced::kaij_kernel(system.stages, system.t_is_identity)};
    }
};

/// The ids of a vertex and its neighbours along edges, each once and ascending.
std::vector<Index> row_of_j(const mesh::Domain& domain, Index vertex);

/// A rank's vertices, with its own first.
struct Vertices {
    Vertices() = default;
    Vertices(const mesh::IndexSpace& space, std::size_t region);

    std::vector<Index> ids; ///< by number
    SortedIds sorted;
    std::vector<Index> numbers; ///< in the order of `sorted`
};

/// A rank's rows of the system in any format. `x` and `y` have a block of `stages` values for each vertex.
class SparseMatrix {
public:
    /// Of `starts`, `columns` and `values`, for the most entries that this many vertices can have.
    static std::vector<FieldShape> shapes(const KroneckerSystem& system, const SparseFormat& format, Index vertices);

    /// Fills `arrays`, after each thread has touched its own rows.
    SparseMatrix(const KroneckerSystem& system, const SparseFormat& format, const mesh::Domain& domain,
                 const Vertices& vertices, std::span<const FieldView> arrays, int threads);

    /// A thread's rows. `y` has room for whole slices.
    void multiply(const double* x, double* y, Bytes prefetch, int thread) const;

    [[nodiscard]] Index entries() const { return entries_; }
    /// Of the starts and columns.
    [[nodiscard]] Bytes table_bytes() const;

private:
    SparseFormat format_;
    SparseArguments arguments_{};
    Index slices_;
    Index entries_ = 0;
    int threads_;
};

/// Compares every owned value of `y` with the formula, which goes by global ids and reads neither `x` nor the matrix.
harness::Verification verify_product(const KroneckerSystem& system, const mesh::Domain& domain,
                                     const Vertices& vertices, const double* y);

/// All that decides what an instance of spmv holds and runs.
struct SparseSetup {
    KroneckerSystem system;
    SparseFormat format;
    std::shared_ptr<const mesh::Domain> domain;
    mesh::SpaceChoice space;
    bool times_halo = false;
    Bytes prefetch = 0;

    /// x, y, and then the matrix.
    [[nodiscard]] std::vector<FieldShape> shapes() const;
};

/// Collective.
std::unique_ptr<harness::Instance> build_sparse_instance(const machine::Job& job, const SparseSetup& setup,
                                                         const NamedStrategy& strategy);

} // namespace torusbench::workloads
