#pragma once

#include "core/box.hpp"

#include <optional>

namespace torusbench {

/// A box cut into parts of nearly equal size, which are numbered with x fastest. Part 0 is the largest.
struct BoxPartition {
    Triple size;
    Triple parts;

    [[nodiscard]] Block block(Index part) const;
};

/// The cut with the least work and halo. Nothing if each cut leaves a part without points.
std::optional<BoxPartition> partition_box(const Triple& size, Index parts);

/// A box near a cube, of which each part gets about this many points.
Triple box_of_about(double points, Index parts);

} // namespace torusbench
