#pragma once

#include "bench/plan.hpp"
#include "parallel/job.hpp"
#include "workloads/stencil/setup.hpp"

namespace torusbench {

std::vector<Parameter> transformation_parameters();

/// The same on all ranks. Register blocks are cut to the box, and cache blocks are whole register blocks.
std::variant<stencil::Transformation, Refusal> choose_transformation(const Case& wanted, const StencilSetup& setup,
                                                                     const Job& job);

/// Puts the setup's transformation into the plan, as it was decided.
void describe_transformation(const StencilSetup& setup, const stencil::Transformation& how, int threads, Plan& plan);

} // namespace torusbench
