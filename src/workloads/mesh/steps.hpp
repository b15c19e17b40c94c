#pragma once

#include "workloads/mesh/fields.hpp"
#include "workloads/step.hpp"

#include <vector>

namespace torusbench {

/// The steps of a call, with their exchanges through `strategy`. Collective.
std::vector<Step> make_steps(const Job& job, const Setup& setup, const Fields& fields, const NamedStrategy& strategy);

/// Collective.
std::unique_ptr<FieldExchange> make_exchange(const Job& job, const Setup& setup, const Fields& fields,
                                             const HaloNeed& need, const NamedStrategy& strategy);

} // namespace torusbench
