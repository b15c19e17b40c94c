#pragma once

#include "bench/plan.hpp"
#include "kernels/kernel.hpp"

// The parameters that tuned variants of several workloads have, so that each name has one meaning.

namespace torusbench {

/// How far a kernel with few streams fetches ahead, once its data has outgrown the cache.
inline constexpr Bytes far_prefetch = 2048;

Parameter stores_parameter();
Parameter prefetch_parameter();
Parameter prefetch_rows_parameter();
Parameter block_parameter(char axis, std::vector<Value> trials);

/// `auto` streams once the data has outgrown the cache, before which that only costs time.
std::variant<Stores, Refusal> choose_stores(const Case& wanted, bool outgrows_cache);

} // namespace torusbench
