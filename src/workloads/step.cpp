#include "workloads/step.hpp"

#include "core/stopwatch.hpp"
#include "parallel/team.hpp"

namespace torusbench {
namespace {

template <class Action>
void add_time(double* seconds, Action action) {
    if (seconds == nullptr) return action();
    *seconds += seconds_of(action);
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

} // namespace torusbench
