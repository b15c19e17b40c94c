#include "workloads/sweep/fields.hpp"

#include "workloads/sweep/quantities.hpp"

namespace torusbench {
namespace {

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

} // namespace torusbench
