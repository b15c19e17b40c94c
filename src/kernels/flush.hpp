#pragma once

#include <cstddef>
#include <span>

namespace torusbench {

/// Writes the bytes back and drops them from the caches of all cores, whatever their size and policy.
void flush_from_caches(std::span<const std::byte> bytes);

} // namespace torusbench
