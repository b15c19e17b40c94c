#pragma once

#include "bench/plan.hpp"

// The side that runs under Callgrind.

namespace torusbench {

/// Whether Valgrind's headers were found for this build.
bool can_collect();

/// Has Callgrind count one call of each case, in the group's cache state, and dump each count in turn.
void collect_misses(const Group& group);

} // namespace torusbench
