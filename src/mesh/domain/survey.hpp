#pragma once

#include "mesh/domain/grid_source.hpp"

#include <map>
#include <vector>

namespace torusbench::mesh {

/// One rank's part, with a halo of depth 1.
struct PartSurvey {
    Counts owned;
    ByLocation<std::map<int, Index>> halo; ///< by their owners
    Index neighbours = 0;                  ///< the other parts that it sends to or receives from
    double strided_fraction = 1;           ///< of nabla4's edges, in hybrid-kfirst-simd

    [[nodiscard]] Index halo_points(Location location) const;
};

/// Of all parts of the job, on rank 0.
std::vector<PartSurvey> survey(const GridSource& source);

} // namespace torusbench::mesh
