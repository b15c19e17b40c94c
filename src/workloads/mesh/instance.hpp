#pragma once

#include "bench/instance.hpp"
#include "halo/strategies.hpp"
#include "parallel/job.hpp"
#include "workloads/mesh/setup.hpp"

#include <memory>

namespace torusbench {

/// Allocates and fills the fields, and their halos. `strategy` is the one to time, if the case times one. Collective.
std::unique_ptr<Instance> build_mesh_instance(const Job& job, const Setup& setup, const NamedStrategy& strategy);

} // namespace torusbench
