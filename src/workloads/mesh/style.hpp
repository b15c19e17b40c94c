#pragma once

#include "bench/plan.hpp"
#include "domain/domain.hpp"
#include "workloads/mesh/recipe.hpp"

#include <optional>
#include <vector>

namespace torusbench {

enum class GpuKernel { none, naive, kloop };

/// What sets one variant of a mesh workload apart from the others.
struct Style {
    Access access = Access::table;
    Arrangement arrangement = Arrangement::kfirst;
    bool simd = false;
    bool fused = false;
    GpuKernel gpu = GpuKernel::none;

    [[nodiscard]] bool is_on_gpu() const { return gpu != GpuKernel::none; }

    [[nodiscard]] bool suits(const Recipe& recipe) const;
    [[nodiscard]] bool in_main_set(bool on_lattice) const;
    [[nodiscard]] std::vector<Parameter> parameters(const Recipe& recipe) const;

    [[nodiscard]] KernelChoice kernel_for(const Case& wanted) const;
    [[nodiscard]] PointOrder order_for(const Case& wanted, bool on_lattice) const;
    /// The same on all ranks.
    [[nodiscard]] std::optional<Refusal> refusal(const Recipe& recipe, const Case& wanted, const Domain& domain) const;
};

std::optional<std::string> why_no_gtfn();

} // namespace torusbench
