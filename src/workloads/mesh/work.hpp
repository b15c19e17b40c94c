#pragma once

#include "workloads/mesh/fields.hpp"
#include "workloads/step.hpp"

namespace torusbench {

/// One stage, in cache blocks.
Work stage_work(const Setup& setup, const Fields& fields, std::size_t stage, Portion portion);

/// All stages for a portion of the outputs, so that the intermediates stay in the cache.
Work fused_work(const Setup& setup, const Fields& fields, Portion portion);

} // namespace torusbench
