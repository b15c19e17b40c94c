#include "workloads/sweep/quantities.hpp"

#include <cmath>

namespace torusbench {
namespace {

/// Turns 1, 2, 3... into 1, 2, 3... of another length. `noise` adds second differences, which are 0 on those.
template <class Noise>
Matrix linear_map(Index rows, Index columns, Noise noise) {
    Matrix matrix(rows, std::vector<double>(columns));
    for (Index i = 0; i < rows; ++i) {
        std::vector<double>& row = matrix[i];
        const Index quotient = (i + 1) / columns;
        row.back() += static_cast<double>(quotient);
        if (const Index rest = (i + 1) % columns; rest > 0) {
            row.front() -= 1;
            row[rest] += 1;
        }
        for (Index j = 0; j + 2 < columns; ++j) {
            const auto weight = static_cast<double>(noise(i, j));
            row[j] -= weight;
            row[j + 1] += 2 * weight;
            row[j + 2] -= weight;
        }
    }
    return matrix;
}

double power_of_two(Index exponent) { return std::ldexp(1, static_cast<int>(exponent)); }

} // namespace

double unknown_scale(Index group, Index unknown) {
    return power_of_two((1366 * group + 150889) % 714025 % 4 + (unknown + 1) % 4);
}

double angle_scale(Index angle) { return power_of_two(angle % 8); }

Matrix angles_from_moments(Index angles) {
    return linear_map(angles, sweep_moments,
                      [](Index angle, Index moment) { return 21 + (moment + sweep_moments * angle) % 17; });
}

Matrix moments_from_angles(Index angles) {
    Matrix matrix = linear_map(sweep_moments, angles,
                               [](Index moment, Index angle) { return 37 + (moment + sweep_moments * angle) % 19; });
    for (std::vector<double>& row : matrix)
        for (Index angle = 0; angle < angles; ++angle) row[angle] /= sweep_octants * angle_scale(angle);
    return matrix;
}

} // namespace torusbench
