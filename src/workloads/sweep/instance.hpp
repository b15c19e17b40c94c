#pragma once

#include "workloads/sweep/setup.hpp"

namespace torusbench {

/// Collective.
std::unique_ptr<Instance> build_sweep_instance(const Job& job, const SweepSetup& setup);

} // namespace torusbench
