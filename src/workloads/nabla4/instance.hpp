#pragma once

#include "bench/instance.hpp"
#include "parallel/job.hpp"
#include "workloads/nabla4/setup.hpp"

#include <memory>

namespace torusbench::nabla4 {

/// Allocates and fills the fields, and exchanges the vertices' halos by `pattern`. Collective.
std::unique_ptr<Instance> build_instance(const Job& job, const Setup& setup, const HaloPattern& pattern);

} // namespace torusbench::nabla4
