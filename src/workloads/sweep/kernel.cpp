#include "workloads/sweep/kernel.hpp"

#include "codegen/prelude/functions.hpp"
#include "machine/simd.hpp"

namespace torusbench::workloads TORUSBENCH_TWIN {
namespace {

using Vector = simd::Vector<double>;
constexpr Index lanes = simd::lanes<double>;
/// Of a register block, for each unknown. NEON has the registers for 4, and needs them to fill its pipes.
constexpr Index block_vectors = HWY_ARCH_ARM_A64 && lanes <= 4 ? 4 : 2;
static_assert(sweep_moments % (block_vectors * lanes) == 0);

/// Of one cell, as numbers or in all lanes.
template <class Value>
struct Weights {
    std::array<Value, 3> of_faces;
    Value of_inflow;
    Value of_outflow;

    /// 1/k stays a factor of the whole inflow. That keeps Minisweep's solution exact, and any error in it would
    /// grow from cell to cell.
    [[nodiscard]] TORUSBENCH_INLINE Value flux(Value source, Value x_weight, const std::array<Value, 3>& faces) const {
        return source +
               of_inflow * (faces[2] * of_faces[2] + faces[1] * of_faces[1] + faces[0] * (x_weight * of_faces[0]));
    }
};

struct Cell {
    const double* input;
    double* output;
    std::array<double*, 3> faces;
    Weights<double> weights;
};

template <class Visit>
TORUSBENCH_INLINE void for_each_cell(const SweepTask& task, Visit visit) {
    constexpr std::array<double, 3> shares{1, 0.25, 0.5};
    const Triple direction = direction_of(task.octant);
    const double k = octant_scale(task.octant);
    // The weights repeat every 4 cells along x.
    std::array<Weights<double>, 4> in_row;
    Triple at{};
    for (Index z = 0; z < task.cells[2].size(); ++z)
        for (Index y = 0; y < task.cells[1].size(); ++y)
            for (Index x = 0; x < task.cells[0].size(); ++x) {
                for (const auto axis : axes)
                    at[axis] = in_direction(task.cells[axis], direction[axis], Triple{x, y, z}[axis]);
                Weights<double>& weights = in_row[x % 4];
                if (x < 4) {
                    const Triple global = moved(at, task.origin);
                    weights = {{}, cell_scale(global) * (1 / k), k};
                    for (const auto axis : axes) {
                        Triple upwind = global;
                        upwind[axis] -= direction[axis];
                        weights.of_faces[axis] = shares[axis] / cell_scale(upwind);
                    }
                }
                visit(Cell{task.input.at(at),
                           task.output.at(at),
                           {task.faces[0].at(at), task.faces[1].at(at), task.faces[2].at(at)},
                           weights});
            }
}

template <Index width>
using Sums = std::array<std::array<Vector, width>, sweep_unknowns>;

/// Both transforms: each unknown's row of `count` factors, times `width` vectors of a matrix's rows.
template <Index width>
TORUSBENCH_INLINE Sums<width> transformed(const double* factors, Index factors_stride, Index count,
                                          const double* matrix, Index matrix_stride) {
    Sums<width> sums;
    for (auto& row : sums) row.fill(simd::broadcast(0.0));
    for (Index n = 0; n < count; ++n) {
        std::array<Vector, width> row;
        TORUSBENCH_UNROLL
        for (Index v = 0; v < width; ++v)
            row[v] = simd::held_in_register(simd::load<double>(matrix + n * matrix_stride + v * lanes));
        TORUSBENCH_UNROLL
        for (Index unknown = 0; unknown < sweep_unknowns; ++unknown) {
            const Vector factor = simd::broadcast(factors[unknown * factors_stride + n]);
            TORUSBENCH_UNROLL
            for (Index v = 0; v < width; ++v) sums[unknown][v] = sums[unknown][v] + factor * row[v];
        }
    }
    return sums;
}

TORUSBENCH_INLINE void store(Vector vector, double* to) { simd::store<machine::Stores::normal, double>(vector, to); }

template <Index width>
TORUSBENCH_INLINE void solve_angles(const SweepTask& task, const Cell& cell, Index first) {
    const auto sources =
        transformed<width>(cell.input, sweep_moments, sweep_moments, task.to_angles + first, task.padded_angles);
    const auto [of_faces, of_inflow, of_outflow] = cell.weights;
    const Weights<Vector> weights{
        {simd::broadcast(of_faces[0]), simd::broadcast(of_faces[1]), simd::broadcast(of_faces[2])},
        simd::broadcast(of_inflow),
        simd::broadcast(of_outflow)};
    TORUSBENCH_UNROLL
    for (Index v = 0; v < width; ++v) {
        const Vector x_weight = simd::load<double>(task.x_weights + first + v * lanes);
        TORUSBENCH_UNROLL
        for (Index unknown = 0; unknown < sweep_unknowns; ++unknown) {
            const Index n = unknown * task.padded_angles + first + v * lanes;
            const auto face = [&](std::size_t axis)
                                  TORUSBENCH_INLINE_LAMBDA { return simd::load<double>(cell.faces[axis] + n); };
            const Vector flux = weights.flux(sources[unknown][v], x_weight, {face(0), face(1), face(2)});
            store(flux, task.fluxes + n);
            for (double* outflow : cell.faces) store(weights.of_outflow * flux, outflow + n);
        }
    }
}

TORUSBENCH_INLINE void add_moments(const SweepTask& task, const Cell& cell, Index first) {
    const auto sums = transformed<block_vectors>(task.fluxes, task.padded_angles, task.angles, task.to_moments + first,
                                                 sweep_moments);
    TORUSBENCH_UNROLL
    for (Index unknown = 0; unknown < sweep_unknowns; ++unknown) {
        TORUSBENCH_UNROLL
        for (Index v = 0; v < block_vectors; ++v) {
            double* to = cell.output + unknown * sweep_moments + first + v * lanes;
            store(task.adds ? simd::load<double>(to) + sums[unknown][v] : sums[unknown][v], to);
        }
    }
}

} // namespace

void sweep_plain(const SweepTask& task) {
    double* fluxes = task.fluxes;
    const Index angles = task.angles;
    for_each_cell(task, [&](const Cell& cell) {
        for (Index unknown = 0; unknown < sweep_unknowns; ++unknown) {
            const double* input = cell.input + unknown * sweep_moments;
            TORUSBENCH_INDEPENDENT
            for (Index angle = 0; angle < angles; ++angle) {
                double source = 0;
                TORUSBENCH_UNROLL
                for (Index moment = 0; moment < sweep_moments; ++moment)
                    source += task.to_angles[moment * task.padded_angles + angle] * input[moment];
                const Index n = unknown * task.padded_angles + angle;
                const auto& [x, y, z] = cell.faces;
                fluxes[angle] = cell.weights.flux(source, task.x_weights[angle], {x[n], y[n], z[n]});
                x[n] = y[n] = z[n] = cell.weights.of_outflow * fluxes[angle];
            }
            std::array<double, sweep_moments> sums{};
            for (Index angle = 0; angle < angles; ++angle)
                for (Index moment = 0; moment < sweep_moments; ++moment)
                    sums[moment] += task.to_moments[angle * sweep_moments + moment] * fluxes[angle];
            double* output = cell.output + unknown * sweep_moments;
            for (Index moment = 0; moment < sweep_moments; ++moment)
                output[moment] = (task.adds ? output[moment] : 0) + sums[moment];
        }
    });
}

void sweep_simd(const SweepTask& task) {
    const SweepTask own = task; // which no store can seem to change
    constexpr Index block = block_vectors * lanes;
    // Rows are short and may run backwards, which the hardware's prefetcher follows too late.
    const auto prefetch = [step = direction_of(own.octant)[0]](const double* values, Index count, Index cells_ahead)
                              TORUSBENCH_INLINE_LAMBDA {
                                  const Bytes bytes = count * Bytes{sizeof(double)};
                                  for (Bytes line = 0; line < bytes; line += cache_line)
                                      simd::prefetch(values, step * cells_ahead * bytes + line);
                              };
    for_each_cell(own, [&](const Cell& cell) TORUSBENCH_INLINE_LAMBDA {
        prefetch(cell.input, sweep_values, 2);
        prefetch(cell.output, sweep_values, 1);
        prefetch(cell.faces[2], sweep_unknowns * own.padded_angles, 1);
        Index angle = 0;
        for (; angle + block <= own.padded_angles; angle += block) solve_angles<block_vectors>(own, cell, angle);
        for (; angle < own.padded_angles; angle += lanes) solve_angles<1>(own, cell, angle);
        for (Index moment = 0; moment < sweep_moments; moment += block) add_moments(own, cell, moment);
    });
}

} // namespace torusbench::workloadsTORUSBENCH_TWIN
