#pragma once

#include "kernels/sweep.hpp"

#include <vector>

namespace torusbench {

// Minisweep's made-up physics, in which a sweep gives back its input.

/// E times W.
double unknown_scale(Index group, Index unknown);
/// g.
double angle_scale(Index angle);

/// The input and the inflow at the boundary, before `unknown_scale`.
inline double known_moment(const Triple& cell, Index moment) {
    return static_cast<double>(1 + moment) * cell_scale(cell);
}
inline double inflow_by_angle(Index angle) { return static_cast<double>(1 + angle) * angle_scale(angle); }
inline double inflow_by_cell(const Triple& ghost, Index octant) { return cell_scale(ghost) * octant_scale(octant); }

using Matrix = std::vector<std::vector<double>>;

/// A, with a row for each angle.
Matrix angles_from_moments(Index angles);
/// B, with a row for each moment.
Matrix moments_from_angles(Index angles);

} // namespace torusbench
