#pragma once

#include "bench/instance.hpp"
#include "workloads/mesh/field_file.hpp"
#include "workloads/mesh/recipe.hpp"

namespace torusbench {

/// Compares every owned point of the outputs with the recipe's reference, and with the field file's outputs if it has
/// any.
Verdict compare_with_reference(const Recipe& recipe, const Problem& problem, const Domain& domain,
                               std::span<const OutputField> outputs);

} // namespace torusbench
