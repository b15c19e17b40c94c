#pragma once

#include "bench/instance.hpp"
#include "gpu/device.hpp"
#include "parallel/job.hpp"
#include "workloads/mesh/setup.hpp"

namespace torusbench {

/// `shape` has the block and the levels per thread. Collective.
std::unique_ptr<Instance> build_gpu_instance(const Job& job, const Setup& setup, const gpu::Device& device,
                                             const gpu::Nabla4Task& shape);

} // namespace torusbench
