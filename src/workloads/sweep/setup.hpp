#pragma once

#include "kernels/sweep.hpp"
#include "workloads/pipelined.hpp"

namespace torusbench {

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

} // namespace torusbench
