#pragma once

#include "bench/plan.hpp"
#include "kernels/kernel.hpp"
#include "parallel/job.hpp"
#include "workloads/mesh/setup.hpp"

#include <optional>
#include <variant>
#include <vector>

namespace torusbench {

/// The settings of a `-simd` variant. They depend on the layout and never on the access, so that a table
/// variant and its strided partner get the same.
struct Tuning {
    Stores stores = Stores::normal;
    Extent block;
    Bytes prefetch = 0;
    std::optional<Index> prefetch_rows; ///< if fused
    Index row_alignment = 1;

    [[nodiscard]] Values as_parameters() const;
};

std::vector<Parameter> tuning_parameters(bool fused);

/// Collective, so that `auto` means the same on all ranks.
std::variant<Tuning, Refusal> choose_tuning(const Setup& setup, const Job& job);

/// Adds what `tune` prunes by, which is known on a tile.
void describe_blocks(const Setup& setup, Plan& plan);

} // namespace torusbench
