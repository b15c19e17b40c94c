#pragma once

#include "kernels/advection.hpp"

#include <functional>
#include <span>

namespace torusbench {

// A value is the chance that a random walk from its point has met the boundary. The walk tosses a coin: on heads it
// moves, up or left by a second toss. A step of Jacobi is one toss, and a step of Gauss-Seidel lasts until tails.

/// The first step that changes no point by the tolerance, with `width` x `height` computed points.
Index steps_to_converge(Solver solver, Index width, Index height);

/// Calls `visit(d, values)` for each diagonal of the solution after `steps`. `values[y]` is that of x = d - y, where
/// that is a point.
void for_each_solved_diagonal(Solver solver, Index width, Index height, Index steps,
                              const std::function<void(Index, std::span<const double>)>& visit);

} // namespace torusbench
