#pragma once

#include "core/arena.hpp"
#include "workloads/sweep/setup.hpp"

namespace torusbench {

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

    [[nodiscard]] SweepTask task(Index octant, Index group, const Block& cells, int thread) const;

private:
    [[nodiscard]] double* field(std::size_t n) const { return arena_.fields()[n].as<double>(); }
    [[nodiscard]] CellArray state(std::size_t n, Index group) const;

    const SweepSetup& setup_;
    Triple size_;
    Arena arena_;
};

} // namespace torusbench
