#pragma once

#include "app/study.hpp"

namespace torusbench {

/// Lists the cases with their memory, and warns of what would stop the run. Collective.
void dry_run(const Job& job, const Options& options, const Study& study);

} // namespace torusbench
