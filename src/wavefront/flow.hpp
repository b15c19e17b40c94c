#pragma once

#include "core/box.hpp"

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace torusbench {

/// Values that pass through some of a rank's blocks. Two faces have the same memory, or share none.
struct Face {
    std::span<double> values;
    std::vector<Index> blocks;
    std::optional<int> from = {}; ///< the rank that sends it before any of the blocks runs
    std::optional<int> to = {};   ///< the rank that gets it after all have run
    Index tag = 0;                ///< the same on both sides
};

/// Blocks that do not depend on each other.
struct Wave {
    std::vector<std::vector<Index>> blocks; ///< of each thread
    std::vector<Face> entering = {};
    std::vector<Face> leaving = {};
    std::vector<Face> expected = {}; ///< those of the next wave that may arrive during this one
};

using Waves = std::vector<Wave>;

/// A rank's blocks, what each depends on, and the faces that link them with other ranks.
class Flow {
public:
    /// Gives its number. They count from 0.
    Index add_block(const std::vector<Index>& upstream, int thread);

    /// Adds a box of blocks, with x fastest. Each is downstream of its lower neighbours, and the first of `after`.
    /// Gives their numbers.
    Range add_blocks(const Triple& counts, const std::vector<Index>& after,
                     const std::function<int(const Triple&)>& thread_of);

    void add_face(const Face& face);

    /// Each block is in the first wave after all that are upstream of it.
    [[nodiscard]] Waves waves(int threads) const;

private:
    struct Place {
        Index wave = 0;
        int thread = 0;
    };

    [[nodiscard]] Range waves_of(const Face& face) const;

    std::vector<Place> places_;
    std::vector<Face> faces_;
};

} // namespace torusbench
