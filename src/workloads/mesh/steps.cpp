#include "workloads/mesh/steps.hpp"

#include "workloads/mesh/work.hpp"

#include <utility>

namespace torusbench {
namespace {

Step step_of(const Setup& setup, const Fields& fields, std::size_t stage) {
    const auto work_on = [&](Portion portion) {
        return setup.fused ? fused_work(setup, fields, portion) : stage_work(setup, fields, stage, portion);
    };
    Step step{setup.fused ? "fused" : setup.recipe.stages[stage].name, setup.threads, work_on(Portion::whole)};
    step.exchanges_first = stage == 0 && setup.exchanges_inputs();
    if (!setup.overlaps() || setup.halo_of(stage).depth == 0) return step;
    step.rim = work_on(Portion::rim);
    step.interior = work_on(Portion::interior);
    return step;
}

} // namespace

std::unique_ptr<FieldExchange> make_exchange(const Job& job, const Setup& setup, const Fields& fields,
                                             const HaloNeed& need, const NamedStrategy& strategy) {
    HaloFields exchanged = fields_on(*setup.domain, need.location(), names_of(need.fields), fields[need.fields]);
    job.world.together([&] { exchanged.border = fields.mesh().border(need); });
    return std::make_unique<FieldExchange>(job, std::move(exchanged), strategy);
}

std::vector<Step> make_steps(const Job& job, const Setup& setup, const Fields& fields, const NamedStrategy& strategy) {
    std::vector<Step> steps;
    for (std::size_t n = 0; n < (setup.fused ? 1 : setup.recipe.stages.size()); ++n) {
        job.world.together([&] { steps.push_back(step_of(setup, fields, n)); });
        if (const HaloNeed need = setup.halo_of(n); need.depth > 0)
            steps.back().exchange = make_exchange(job, setup, fields, need, strategy);
    }
    return steps;
}

} // namespace torusbench
