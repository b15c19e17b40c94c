#include "workloads/mesh/step.hpp"

#include "core/stopwatch.hpp"
#include "parallel/team.hpp"

namespace torusbench {
namespace {

template <class Action>
void add_time(double* seconds, Action action) {
    if (seconds == nullptr) return action();
    *seconds += seconds_of(action);
}

/// `work_on(patches)` gives the work; `depth` is that of the exchange, or 0 without one.
template <class WorkOn>
Step step_of(const Setup& setup, const std::string& name, const Patch& patch, Index depth, WorkOn work_on) {
    Step step{name, setup.threads, work_on({patch})};
    if (!setup.overlaps() || depth == 0) return step;
    const Patch interior = setup.storage.trimmed(setup.tile().grown(-depth, -depth));
    step.rim = work_on(frame(patch, interior));
    step.interior = work_on(interior.empty() ? std::vector<Patch>{} : std::vector{interior});
    return step;
}

} // namespace

void Step::run(bool overlap, double* computing, double* exchanging) const {
    const auto compute = [&](const Work& work) { add_time(computing, [&] { on_each_thread(threads, work); }); };
    if (!exchange) return compute(whole);

    const Work& dependent = overlap ? rim : whole;
    if (!exchanges_first) compute(dependent);
    add_time(exchanging, [&] { exchange->start(); });
    if (overlap) compute(interior);
    add_time(exchanging, [&] { exchange->wait(); });
    if (exchanges_first) compute(dependent);
}

void Step::run_in_phases(bool overlap, Phases& phases) const {
    Phase stage{name};
    const auto timed_run = [&] { run(overlap, &stage.seconds.compute); };
    if (!exchange) {
        timed_run();
        phases.push_back(stage);
        return;
    }
    const Phase exchanged = exchange->phase_of(timed_run);
    phases.insert(phases.end(), {exchanges_first ? exchanged : stage, exchanges_first ? stage : exchanged});
}

std::unique_ptr<TileExchange> make_exchange(const Job& job, const Setup& setup, const Fields& fields,
                                            const HaloNeed& need, const NamedStrategy& strategy) {
    const Location location = need.fields.front().location;
    return std::make_unique<TileExchange>(job,
                                          TileFields{setup.domain, location, setup.numbering(location), need.depth,
                                                     names_of(need.fields), fields[need.fields]},
                                          strategy);
}

std::vector<Step> make_steps(const Job& job, const Setup& setup, const Fields& fields, const NamedStrategy& strategy) {
    std::vector<Step> steps;
    for (std::size_t n = 0; n < (setup.fused ? 1 : setup.recipe.stages.size()); ++n) {
        const Stage& stage = setup.recipe.stages[n];
        const bool first = n == 0 && setup.exchanges_inputs();
        const HaloNeed need = first ? setup.input_halo() : HaloNeed{stage.outputs, stage.exchanged ? 1 : 0};
        job.world.together([&] {
            steps.push_back(
                setup.fused
                    ? step_of(setup, "fused", setup.tile(), need.depth,
                              [&](const std::vector<Patch>& patches) { return fused_work(setup, fields, patches); })
                    : step_of(setup, stage.name, setup.computed(n), need.depth, [&](const std::vector<Patch>& patches) {
                          return stage_work(setup, fields, n, patches);
                      }));
        });
        steps.back().exchanges_first = first;
        if (need.depth > 0) steps.back().exchange = make_exchange(job, setup, fields, need, strategy);
    }
    return steps;
}

} // namespace torusbench
