#pragma once

#include "base/arena.hpp"
#include "halo/wavefront.hpp"
#include "workloads/pipelined.hpp"
#include "workloads/sweep/kernel.hpp"

#include <vector>

namespace torusbench::workloads {

/// All that a planned sweep case has decided.
struct SweepSetup {
    PipelineShare share;
    std::uint64_t seed;
    Index groups;
    Index angles;
    bool is_simd;
    Index padded_angles;
    Index z_blocks = 1;
    bool threads_take_groups = true; ///< or else diagonals

    /// Of one group.
    [[nodiscard]] Index face_values_per_cell() const { return sweep_unknowns * padded_angles; }
};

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

/// A rank's arrays: the input and the output, three faces, and each octant's matrices.
class SweepFields {
public:
    SweepFields(const SweepSetup& setup, int threads);

    static std::vector<FieldShape> shapes(const SweepSetup& setup, int threads);

    [[nodiscard]] CellArray input(Index group) const { return state(0, group); }
    [[nodiscard]] CellArray output(Index group) const { return state(1, group); }
    [[nodiscard]] CellArray face(std::size_t axis, Index group) const;
    /// The face across x or y, in some planes and all groups.
    [[nodiscard]] std::span<double> message(std::size_t axis, Range zs) const;
    [[nodiscard]] std::span<const std::byte> bytes() const { return arena_.bytes(); }
    [[nodiscard]] std::vector<NamedArray> arrays() const;

    [[nodiscard]] SweepTask task(Index octant, Index group, const Block& cells, int thread) const;

private:
    [[nodiscard]] double* field(std::size_t n) const { return arena_.fields()[n].as<double>(); }
    [[nodiscard]] CellArray state(std::size_t n, Index group) const;

    const SweepSetup& setup_;
    Triple size_;
    Arena arena_;
};

/// A block of the wavefront: some groups and cells of one octant.
struct SweepBlock {
    Index octant;
    Range groups;
    Block cells;
    int thread;
};

/// The blocks of all octants, and their order.
class Sweeper {
public:
    Sweeper(const SweepSetup& setup, const SweepFields& fields, int threads);

    [[nodiscard]] const halo::Waves& waves() const { return waves_; }
    void sweep(Index block) const;

    /// Calls `visit(group, cell)` once for each, on the thread that sweeps it.
    void for_each_cell(const std::function<void(Index, const Triple&)>& visit) const;

private:
    void add_octant(halo::Flow& flow, Index octant, std::vector<Index>& last_of_shares);
    void fill_inflow(const SweepTask& task, Index group) const;

    const SweepSetup& setup_;
    const SweepFields& fields_;
    int threads_;
    std::vector<double> inflow_by_angle_;
    std::vector<SweepBlock> blocks_;
    halo::Waves waves_;
};

enum class SweepInput { known, random };

/// Sets the values of one group in a cell of the whole box.
void set_input(SweepInput input, const SweepSetup& setup, Index group, const Triple& cell, double* values);

/// The known input must come back exactly. Its `details` have this rank's part of `norm_squared`.
harness::Verification compare_with_known(const SweepSetup& setup, const SweepFields& fields);

/// The known input repeats every 4 cells, which hides a value from as far away. The random one does not.
harness::Verification compare_with_random(const SweepSetup& setup, const SweepFields& fields);

Bytes reference_memory(const SweepSetup& setup);

/// Collective.
std::unique_ptr<harness::Instance> build_sweep_instance(const machine::Job& job, const SweepSetup& setup);

} // namespace torusbench::workloads
