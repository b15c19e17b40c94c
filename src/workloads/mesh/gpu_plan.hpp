#pragma once

#include "workloads/gpu/choice.hpp"
#include "workloads/mesh/setup.hpp"

namespace torusbench {

std::vector<Parameter> gpu_parameters(bool has_loop);

/// Turns the plan for a setup into one that runs on the rank's GPU.
Planned plan_on_gpu(const Job& job, const Setup& setup, const GpuChoice& choice, bool has_loop, Plan plan);

} // namespace torusbench
