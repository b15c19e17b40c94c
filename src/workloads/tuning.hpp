#pragma once

#include "bench/plan.hpp"
#include "kernels/kernel.hpp"
#include "parallel/job.hpp"
#include "workloads/storage.hpp"

#include <variant>
#include <vector>

namespace torusbench {

/// The settings of a `-simd` variant. They depend on the layout and never on the access, so that a table
/// variant and its strided partner get the same.
struct Tuning {
    Stores stores = Stores::normal;
    Extent block;
    Bytes prefetch = 0;
    Index row_alignment = 1;

    [[nodiscard]] Values as_parameters() const;
};

std::string name_of(Stores stores);

std::vector<Parameter> tuning_parameters();

/// Collective, so that `auto` means the same on all ranks. `real` is the type of the arithmetic.
std::variant<Tuning, Refusal> choose_tuning(const Case& wanted, const Job& job, Arrangement arrangement, Extent tile,
                                            const Traffic& traffic, ValueType real);

} // namespace torusbench
