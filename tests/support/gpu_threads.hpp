#pragma once

#include "core/error.hpp"
#include "gpu/launch.hpp"

namespace torusbench::testing {

/// Refuses what CUDA would, and else runs every thread of every block.
template <class Thread>
void run_threads(const gpu::Launch& launch, const Thread& thread) {
    const auto& [grid, block, first] = launch;
    if (volume_of(grid) == 0 || grid[1] > 65'535 || grid[2] > 65'535 || volume_of(block) > gpu::most_threads ||
        block[2] > 64)
        throw failure("CUDA has no launch of {} blocks of {}", size_text(grid), size_text(block));
    for_each_point(block_of(launch.grid), [&](const Triple& in_grid) {
        for_each_point(block_of(launch.block),
                       [&](const Triple& in_block) { thread(launch.place_of(in_grid, in_block)); });
    });
}

} // namespace torusbench::testing
