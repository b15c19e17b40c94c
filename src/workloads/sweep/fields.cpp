#include "workloads/sweep/setup.hpp"

#include <cmath>

namespace torusbench::workloads {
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

constexpr std::size_t first_face = 2;
constexpr std::size_t to_angles = 5;
constexpr std::size_t to_moments = 6;
constexpr std::size_t x_weights = 7;
constexpr std::size_t fluxes = 8;

/// No two threads share a cache line.
Index fluxes_stride(const SweepSetup& setup) {
    return round_up(setup.face_values_per_cell(), 2 * cache_line / sizeof(double));
}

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

std::vector<FieldShape> SweepFields::shapes(const SweepSetup& setup, int threads) {
    const Triple size = setup.share.size();
    std::vector shapes(2, doubles(setup.groups * volume_of(size) * sweep_values));
    for (const auto axis : axes)
        shapes.push_back(doubles(setup.groups * volume_of(size) / size[axis] * setup.face_values_per_cell()));
    const FieldShape matrices = doubles(sweep_octants * sweep_moments * setup.padded_angles);
    shapes.insert(shapes.end(),
                  {matrices, matrices, doubles(setup.padded_angles), doubles(threads * fluxes_stride(setup))});
    return shapes;
}

std::vector<NamedArray> SweepFields::arrays() const {
    return arena_.named({"input", "output", "face data", "face data", "face data", "coefficients", "coefficients",
                         "coefficients", "scratch"});
}

SweepFields::SweepFields(const SweepSetup& setup, int threads)
    : setup_(setup), size_(setup.share.size()), arena_(shapes(setup, threads)) {
    const Matrix a = angles_from_moments(setup.angles);
    const Matrix b = moments_from_angles(setup.angles);
    for_each_point(block_of({setup.angles, sweep_moments, sweep_octants}), [&](const Triple& entry) {
        const auto [angle, moment, octant] = entry;
        field(to_angles)[(octant * sweep_moments + moment) * setup.padded_angles + angle] = a[angle][moment];
        field(to_moments)[(octant * setup.padded_angles + angle) * sweep_moments + moment] = b[moment][angle];
        field(x_weights)[angle] = 0.25 - 1 / angle_scale(angle);
    });
}

CellArray SweepFields::state(std::size_t n, Index group) const {
    return {field(n) + group * volume_of(size_) * sweep_values,
            {sweep_values, size_[0] * sweep_values, size_[0] * size_[1] * sweep_values}};
}

CellArray SweepFields::face(std::size_t axis, Index group) const {
    const Index cell = setup_.face_values_per_cell();
    double* data = field(first_face + axis);
    if (axis == 2) return {data + group * size_[0] * size_[1] * cell, {cell, size_[0] * cell, 0}};
    // z is outermost, so that a message is in one piece.
    const Index row = size_[1 - axis] * cell;
    return {data + group * row, {axis == 0 ? 0 : cell, axis == 0 ? cell : 0, setup_.groups * row}};
}

std::span<double> SweepFields::message(std::size_t axis, Range zs) const {
    const CellArray first = face(axis, 0);
    return {first.at({0, 0, zs.begin}), first.at({0, 0, zs.end})};
}

SweepTask SweepFields::task(Index octant, Index group, const Block& cells, int thread) const {
    const Index matrix = octant * sweep_moments * setup_.padded_angles;
    return {.cells = cells,
            .origin = setup_.share.origin(),
            .octant = octant,
            .adds = true,
            .angles = setup_.angles,
            .padded_angles = setup_.padded_angles,
            .to_angles = field(to_angles) + matrix,
            .to_moments = field(to_moments) + matrix,
            .x_weights = field(x_weights),
            .input = input(group),
            .output = output(group),
            .faces = {face(0, group), face(1, group), face(2, group)},
            .fluxes = field(fluxes) + thread * fluxes_stride(setup_)};
}

} // namespace torusbench::workloads
