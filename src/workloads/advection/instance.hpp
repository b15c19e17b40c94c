#pragma once

#include "workloads/advection/setup.hpp"

namespace torusbench {

Bytes advection_memory(const AdvectionSetup& setup);

/// Collective.
std::unique_ptr<Instance> build_advection_instance(const Job& job, const AdvectionSetup& setup);

} // namespace torusbench
