#pragma once

#include "base/box.hpp"
#include "base/tracing.hpp"

namespace torusbench::workloads {

inline constexpr Index sweep_unknowns = 4;
inline constexpr Index sweep_moments = 16;
inline constexpr Index sweep_octants = 8;
/// Of one group in a cell.
inline constexpr Index sweep_values = sweep_unknowns * sweep_moments;

/// Minisweep's s, of a cell in the whole box or beside it.
constexpr double cell_scale(const Triple& cell) {
    return static_cast<double>(1U << static_cast<unsigned>(floor_mod(cell[0] + 3 * cell[1] + 7 * cell[2] + 2, 4)));
}

/// Minisweep's k.
constexpr double octant_scale(Index octant) { return static_cast<double>(1 + octant); }

/// 1 where the octant ascends, else -1.
constexpr Triple direction_of(Index octant) { return {1 - octant % 2 * 2, 1 - octant / 2 % 2 * 2, 1 - octant / 4 * 2}; }

/// The n-th that a sweep in this direction meets.
constexpr Index in_direction(Range range, Index direction, Index n) {
    return direction > 0 ? range.begin + n : range.end - 1 - n;
}

/// An array with some values for each cell. A face has no stride along its axis.
struct CellArray {
    double* data = nullptr;
    Triple strides = {};

    [[nodiscard]] double* at(const Triple& cell) const {
        return data + cell[0] * strides[0] + cell[1] * strides[1] + cell[2] * strides[2];
    }
};

/// One octant and one group in some of a rank's cells. A row of angles has `padded_angles` values, with zeros at its
/// end.
struct SweepTask {
    Block cells;
    Triple origin; ///< the rank's first cell in the whole box
    Index octant;
    bool adds; ///< to the output, which the first octant sets
    Index angles;
    Index padded_angles;
    const double* to_angles;  ///< a row of angles for each moment
    const double* to_moments; ///< a row of moments for each angle
    const double* x_weights;  ///< a row of angles: 1/4 - 1/g
    CellArray input;          ///< a row of moments for each unknown
    CellArray output;
    std::array<CellArray, 3> faces; ///< a row of angles for each unknown; what flows in becomes what flows out
    double* fluxes;                 ///< room for as much
};

void sweep_plain(const SweepTask& task);

/// `padded_angles` must be whole vectors.
void sweep_simd(const SweepTask& task);

namespace traced {
decltype(workloads::sweep_plain) sweep_plain;
decltype(workloads::sweep_simd) sweep_simd;
} // namespace traced

} // namespace torusbench::workloads
