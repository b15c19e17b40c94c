#pragma once

#include "core/case.hpp"
#include "core/seeded.hpp"
#include "kernels/sparse.hpp"

#include <vector>

namespace torusbench {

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

} // namespace torusbench
