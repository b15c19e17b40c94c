#pragma once

#include "app/options.hpp"
#include "bench/workload.hpp"
#include "core/footprint.hpp"

#include <vector>

namespace torusbench {

/// Those that the options name, or the workload's default if they give no footprint either.
std::vector<GridChoice> grids_of(const Options& options, const Workload& workload);

/// Every combination of the options that make a group of their own. Footprints become tiles.
std::vector<Problem> list_problems(const Options& options, const Workload& workload, const std::vector<Index>& levels,
                                   const CacheSizes& caches);

} // namespace torusbench
