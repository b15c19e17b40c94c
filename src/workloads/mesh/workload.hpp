#pragma once

#include "bench/workload.hpp"
#include "halo/strategies.hpp"
#include "workloads/mesh/recipe.hpp"

namespace torusbench {

using RecipeMaker = Recipe (*)(const RealTypes&);

/// A workload with the variants that suit its recipe. One of several stages times its exchanges unless told not to.
Workload mesh_workload(const std::string& name, const std::string& summary, RecipeMaker make,
                       const Strategies& strategies);

} // namespace torusbench
