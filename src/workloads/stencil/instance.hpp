#pragma once

#include "bench/instance.hpp"
#include "halo/strategies.hpp"
#include "parallel/job.hpp"
#include "workloads/stencil/setup.hpp"

#include <memory>

namespace torusbench {

/// `library` holds the setup's compiled code. Collective.
std::unique_ptr<Instance> build_stencil_instance(const Job& job, const StencilSetup& setup, const std::string& library,
                                                 const NamedStrategy& strategy);

} // namespace torusbench
