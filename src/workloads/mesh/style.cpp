#include "workloads/mesh/style.hpp"

#include "workloads/mesh/gpu_plan.hpp"
#include "workloads/mesh/tuning.hpp"

namespace torusbench {
namespace {

/// Only it has the table studies and the GPU kernels.
bool is_nabla4(const Recipe& recipe) { return recipe.stages.front().stencil.table_study != nullptr; }

bool is_set_to(const Case& wanted, const std::string& name, const Value& value) {
    return wanted.parameters.contains(name) && wanted.parameters.at(name) == value;
}

Parameter switch_parameter(const char* name, const char* help, Index fallback) {
    return with_trials(integer_parameter(name, help, fallback, 0, 1), {0, 1});
}

} // namespace

std::optional<std::string> why_no_gtfn() {
    if (nabla4_gtfn_kernel() != nullptr) return std::nullopt;
    return "this build found no GridTools; docs/building.md says how to add it";
}

bool Style::suits(const Recipe& recipe) const {
    if (is_on_gpu()) return is_nabla4(recipe);
    if (fused) return !recipe.fusion.empty();
    if (access == Access::hybrid) return recipe.stages.size() == 1;
    return access == Access::table || access == Access::strided || is_nabla4(recipe);
}

bool Style::in_main_set(bool on_lattice) const {
    return !is_on_gpu() && (access == Access::table || access == (on_lattice ? Access::strided : Access::hybrid));
}

std::vector<Parameter> Style::parameters(const Recipe& recipe) const {
    std::vector<Parameter> all;
    if (simd) all = tuning_parameters(fused);
    if (is_on_gpu()) all = gpu_parameters(gpu == GpuKernel::kloop);
    if (arrangement == Arrangement::nproma)
        all = {nproma_parameter(), switch_parameter("loop_exchange", "1 puts the level loop innermost", 1)};
    if (access == Access::table || access == Access::gtfn) all.push_back(order_parameter());
    if (is_on_gpu()) return all;
    if (access == Access::table && !simd && is_nabla4(recipe)) {
        all.push_back(with_trials({"index_bits", "the size of a table's entries", Index{32}, {"32", "64"}}, {32, 64}));
        all.push_back(
            with_trials(choice_parameter("e2ecv", "how a slot's coefficients are found", {"computed", "table"}),
                        {"computed", "table"}));
    }
    if (access != Access::periodic)
        all.push_back(switch_parameter("overlap", "1 computes the interior while messages travel", 0));
    return all;
}

KernelChoice Style::kernel_for(const Case& wanted) const {
    return {.access = access,
            .simd = simd,
            .precision = wanted.problem.precision,
            .loop_exchange = is_set_to(wanted, "loop_exchange", Index{1}),
            .index = is_set_to(wanted, "index_bits", Index{64}) ? ValueType::int64 : ValueType::int32,
            .e2ecv = is_set_to(wanted, "e2ecv", "table")};
}

PointOrder Style::order_for(const Case& wanted, bool on_lattice) const {
    return order_in(wanted).value_or(usual_order(arrangement, on_lattice));
}

std::optional<Refusal> Style::refusal(const Recipe& recipe, const Case& wanted, const Domain& domain) const {
    if (!domain.is_lattice() && (access == Access::strided || access == Access::periodic))
        return Refusal{
            fmt::format("{} is no regular torus, so strides do not reach every neighbour. {}", domain.name(),
                        is_on_gpu() ? "Use the unstructured variants"
                        : Style{Access::hybrid}.suits(recipe)
                            ? "hybrid-ifirst-simd and hybrid-kfirst-simd use them wherever they do"
                            : "Use the unstructured variants; only workloads of one stage have hybrid ones")};
    if (const auto reason = why_no_gtfn(); reason && access == Access::gtfn) return Refusal{*reason};
    if (wanted.problem.precision != Precision::all_double &&
        (access == Access::periodic || kernel_for(wanted).is_table_study()))
        return Refusal{access == Access::table ? "with index_bits=64 or e2ecv=table it exists only in double"
                                               : "it exists only in double"};
    if (access == Access::periodic && domain.owned()[Location::vertex] < domain.counts()[Location::vertex])
        return Refusal{"it needs the whole grid on a rank. Add --mode replicate"};
    if (access == Access::periodic && wanted.times_halo())
        return Refusal{"the periodic variants have no halo, so they run only with --halo none", true};
    if (is_set_to(wanted, "overlap", Index{1}) && !wanted.times_halo())
        return Refusal{
            "overlap=1 cannot run with --halo none, which times no exchange. Name a strategy, such as --halo isend",
            true};
    return std::nullopt;
}

} // namespace torusbench
