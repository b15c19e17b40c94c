#pragma once

#include "base/box.hpp"
#include "base/tracing.hpp"

namespace torusbench::workloads {

// Each of these tells whether its last step changed a point by `advection_tolerance` or more, if it `tests` that.

enum class Solver { jacobi, gauss_seidel };

inline constexpr double advection_tolerance = 1e-6;

/// One step of the plain loops, on row-major arrays that have a row and a column before `points`. If the two are the
/// same, it is Gauss-Seidel's.
bool advect_rows(const double* from, double* to, Index stride, const Block& points, bool tests);

/// How a block's points lie. A *line* is a column of `height` points, or a diagonal. In it, neighbouring rows lie in
/// the same lane of neighbouring vectors, so that only one vector of a line needs a shuffle.
struct AdvectionLayout {
    explicit AdvectionLayout(bool by_diagonals);

    [[nodiscard]] Index lines(Index width) const { return is_diagonal ? width + height - 1 : width; }
    [[nodiscard]] Index at(Index x, Index y) const;

    bool is_diagonal;
    Index height;
};

/// Some steps on one block.
struct AdvectionVisit {
    double* values;
    Index width;
    Index height; ///< up to the layout's
    Index steps;
    double* north;      ///< for each step, the `width` values above. They become those for the block below
    double* west;       ///< for each step, the line to the left. It becomes the one for the block to the right
    const double* next; ///< the block to prefetch
    bool tests;
};

/// Only Gauss-Seidel takes a diagonal layout, and it needs one to use vectors.
bool advect_block(Solver solver, const AdvectionLayout& layout, const AdvectionVisit& visit);

namespace traced {
decltype(workloads::advect_rows) advect_rows;
decltype(workloads::advect_block) advect_block;
} // namespace traced

} // namespace torusbench::workloads
