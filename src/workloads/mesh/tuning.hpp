#pragma once

#include "bench/plan.hpp"
#include "parallel/job.hpp"
#include "workloads/mesh/setup.hpp"

#include <optional>
#include <vector>

namespace torusbench {

std::vector<Parameter> tuning_parameters(bool fused);

/// Decides the parameters of a `-simd` variant, in both. They depend on the layout and never on the access, so that a
/// table variant and its strided partner get the same. Collective, so that `auto` means the same on all ranks.
std::optional<Refusal> choose_tuning(const Job& job, Setup& setup, Plan& plan);

} // namespace torusbench
