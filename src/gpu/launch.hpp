#pragma once

#include "core/box.hpp"
#include "kernels/inline.hpp"

#include <vector>

namespace torusbench::gpu {

/// Kernels are compiled for blocks of up to so many threads, which leaves each 128 registers.
inline constexpr Index most_threads = 512;
inline constexpr Index most_threads_in_z = 64;

/// The geometry of one kernel launch, as CUDA takes it.
struct Launch {
    Triple grid;
    Triple block;
    Triple first; ///< the place of its first thread

    /// The grid's x goes along z. Blocks start in that order, so those that share coefficients run together.
    [[nodiscard]] TORUSBENCH_INLINE Triple place_of(const Triple& in_grid, const Triple& in_block) const {
        return {first[0] + in_grid[1] * block[0] + in_block[0], first[1] + in_grid[2] * block[1] + in_block[1],
                first[2] + in_grid[0] * block[2] + in_block[2]};
    }
};

/// They give each of the `places` a thread, and at the ragged ends have more. One is enough unless its grid would
/// exceed CUDA's.
std::vector<Launch> launches_over(const Triple& places, const Triple& block);

/// Of memory that no thread writes, which a device may then load early.
template <class Value>
TORUSBENCH_INLINE Value load_unchanging(const Value* from) {
#ifdef __CUDA_ARCH__
    return __ldg(from);
#else
    return *from;
#endif
}

} // namespace torusbench::gpu
