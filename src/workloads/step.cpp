#include "workloads/step.hpp"

#include "base/statistics.hpp"
#include "machine/job.hpp"
#include "workloads/halo/field_exchange.hpp"

namespace torusbench::workloads {
namespace {

template <class Action>
void add_time(double* seconds, Action action) {
    if (seconds == nullptr) return action();
    *seconds += seconds_of(action);
}

/// Adds to the seconds that are given.
void run_step(const Step& step, bool may_overlap, double* computing = nullptr, double* exchanging = nullptr) {
    const auto compute = [&](const Work& work) {
        add_time(computing, [&] { machine::on_each_thread(step.threads, work); });
    };
    const auto exchange = [&](const Step::Exchanges& exchanges, bool overlaps) {
        for (const auto& own : exchanges) add_time(exchanging, [&] { overlaps ? own->start() : own->run(); });
        if (!overlaps) return;
        compute(step.interior);
        for (const auto& own : exchanges) add_time(exchanging, [&] { own->wait(); });
    };
    const bool overlaps = may_overlap && step.interior;
    exchange(step.before, overlaps && !step.before.empty());
    compute(overlaps ? step.rim : step.whole);
    exchange(step.after, overlaps && step.before.empty());
}

} // namespace

void StepInstance::set_steps(std::vector<Step> steps, bool times_exchanges) {
    steps_ = std::move(steps);
    const bool sends_results = std::ranges::any_of(steps_, [](const Step& step) { return !step.after.empty(); });
    for (Step& step : steps_) {
        if (times_exchanges) {
            for (const auto* list : {&step.before, &step.after})
                for (const auto& exchange : *list) exchanges_.push_back(exchange.get());
            continue;
        }
        for (const auto& exchange : std::exchange(step.before, {})) exchange->run();
        if (sends_results) run_step(step, false);
        step.after.clear();
    }
}

void StepInstance::reset() {
    for (const Step& step : steps_)
        for (const auto& exchange : step.before) exchange->rewrite_sent_values();
}

void StepInstance::run(int calls) {
    for (int call = 0; call < calls; ++call)
        for (const Step& step : steps_) run_step(step, true);
}

void StepInstance::run_stage(int stage) { run_step(steps_[stage], true); }

Phases StepInstance::run_in_phases() {
    Phases phases;
    for (const Step& step : steps_) {
        Phases own(step.before.size() + 1 + step.after.size());
        Phase& stage = own[step.before.size()] = {step.name};
        for (std::size_t n = 0; n < step.before.size(); ++n) step.before[n]->time_into(own[n]);
        for (std::size_t n = 0; n < step.after.size(); ++n) step.after[n]->time_into(own[step.before.size() + 1 + n]);
        run_step(step, true, &stage.seconds.compute);
        for (const auto* list : {&step.before, &step.after})
            for (const auto& exchange : *list) exchange->stop_timing();
        phases.insert(phases.end(), own.begin(), own.end());
    }
    return phases;
}

double StepInstance::run_without_overlap() {
    double exchanging = 0;
    for (const Step& step : steps_) run_step(step, false, nullptr, &exchanging);
    return exchanging;
}

harness::Verification StepInstance::verify() {
    if (auto mismatch = verify_exchanges().mismatch) return {mismatch};
    for (const FieldExchange* exchange : exchanges_) poison_halo(exchange->fields());
    poison_results();
    run(1);
    for (FieldExchange* exchange : exchanges_)
        if (auto mismatch = exchange->fields().is_overwritten ? std::nullopt : check_up_to_date(*exchange).mismatch)
            return {mismatch};
    return compare_with_reference();
}

harness::Verification StepInstance::verify_exchanges() {
    for (FieldExchange* exchange : exchanges_)
        if (auto mismatch = check_strategy(*exchange).mismatch) return {mismatch};
    return {};
}

std::vector<Step> one_step(Step step, std::unique_ptr<FieldExchange> exchange) {
    step.before.push_back(std::move(exchange));
    std::vector<Step> steps;
    steps.push_back(std::move(step));
    return steps;
}

} // namespace torusbench::workloads
