#pragma once

#include "kernels/advection.hpp"
#include "workloads/pipelined.hpp"

namespace torusbench {

/// Each includes those before it.
enum class AdvectionStage { plain, blocks, several_steps, asynchronous, diagonals };

/// All that a planned advection case has decided. Points count from the first computed one, beside the boundary.
struct AdvectionSetup {
    static constexpr double boundary = 1;

    PipelineShare share;
    Solver solver;
    std::uint64_t seed;
    Index check_every;
    Index steps; ///< that the closed form predicts
    AdvectionStage stage = AdvectionStage::plain;
    Index steps_per_visit = 1;
    Index block_x = 1;

    [[nodiscard]] Index width() const { return share.size()[0]; }
    [[nodiscard]] Index height() const { return share.size()[1]; }

    /// Of blocks side by side.
    [[nodiscard]] Index columns() const { return ceil_div(width(), block_x); }
    [[nodiscard]] Range column(Index n) const { return {n * block_x, std::min((n + 1) * block_x, width())}; }
};

} // namespace torusbench
