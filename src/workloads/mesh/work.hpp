#pragma once

#include "workloads/mesh/fields.hpp"

#include <functional>
#include <vector>

namespace torusbench {

/// Computes one thread's share of some points.
using Work = std::function<void(int thread)>;

/// One stage on these patches, in cache blocks.
Work stage_work(const Setup& setup, const Fields& fields, std::size_t stage, const std::vector<Patch>& patches);

/// All stages for these patches of the outputs, so that the intermediates stay in the cache.
Work fused_work(const Setup& setup, const Fields& fields, const std::vector<Patch>& patches);

} // namespace torusbench
