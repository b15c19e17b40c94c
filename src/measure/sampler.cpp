#include "measure/sampler.hpp"

#include "core/stopwatch.hpp"
#include <cmath>

namespace torusbench {
namespace {

/// Dwarfs the clock, and the microseconds by which ranks leave a barrier apart.
constexpr double sample_seconds = 5e-3;

/// Caches take more than one pass over the data to settle.
constexpr int warm_up_samples = 2;

} // namespace

/// Calls that consume their input are timed singly, and others all at once.
template <class Stretch>
double Sampler::in_stretches(int calls, Stretch stretch) {
    if (!plan_.consumes_input) return stretch(calls) / calls;
    double seconds = 0;
    for (int call = 0; call < calls; ++call) {
        instance_.reset();
        seconds += stretch(1);
    }
    return seconds / calls;
}

double Sampler::timed(int calls, const Run& run, const Hooks& hooks) {
    if (hooks.before) hooks.before();
    const double seconds = seconds_of([&] { run(calls); });
    if (hooks.after) hooks.after(calls);
    return seconds;
}

double Sampler::sample(int calls, const Run& run, const Hooks& hooks) {
    return in_stretches(calls, [&](int together) {
        if (plan_.communicates) { // extra calls would wait for messages that never come
            job_.world.tight_barrier();
            return timed(together, run, hooks);
        }
        job_.world.barrier();
        const double seconds = timed(together, run, hooks);
        // Otherwise the slowest rank would finish on a quiet machine.
        constexpr int pieces_of_a_sample = 16;
        job_.node.work_until_all_arrive([&] {
            if (plan_.consumes_input) instance_.reset();
            instance_.run(std::max(1, together / pieces_of_a_sample));
        });
        return seconds;
    });
}

double Sampler::sample_of(int calls, const std::function<void()>& work) {
    return sample(calls, [&](int together) {
        for (int call = 0; call < together; ++call) work();
    });
}

std::vector<double> Sampler::under_load(int calls, int count, const Hooks& hooks) {
    std::vector<double> samples(count);
    for (double& seconds : samples) seconds = sample(calls, run_, hooks);
    return samples;
}

int Sampler::calibrate() {
    constexpr double most_calls = 1e7;
    double calls = 1;
    // With their resets, which may take far longer than the calls.
    const auto cost_per_call = [&] {
        double own = 0;
        const double in_all = seconds_of([&] { own = sample(static_cast<int>(calls), run_); });
        return plan_.consumes_input ? in_all / calls : own;
    };
    while (true) {
        // One interruption must not make a short sample look long enough.
        const double per_call = std::ranges::min(job_.world.max({cost_per_call(), cost_per_call()}));
        if (per_call * calls >= 0.8 * sample_seconds || calls == most_calls) return static_cast<int>(calls);
        calls = std::min({std::ceil(sample_seconds / per_call), 100 * calls, most_calls});
    }
}

std::vector<double> Sampler::loaded(int calls, int count) {
    under_load(calls, warm_up_samples);
    return under_load(calls, count);
}

std::vector<double> Sampler::loaded(int calls, int count, Counters& counters, Tally& tally) {
    const auto count_pass = [&](int pass) {
        return under_load(calls, count,
                          {[&] { counters.start(pass); }, [&](int counted) { counters.stop(pass, counted, tally); }});
    };
    under_load(calls, warm_up_samples);
    auto samples = count_pass(0);
    for (int pass = 1; pass < counters.passes(); ++pass) count_pass(pass);
    return samples;
}

std::vector<double> Sampler::solo(int calls, int count) {
    std::vector<double> samples;
    job_.node.sleep_until_all_arrive();
    if (job_.node.ranks().is_root())
        for (int n = -warm_up_samples; n < count; ++n) {
            const double seconds = in_stretches(calls, [&](int together) { return timed(together, run_); });
            if (n >= 0) samples.push_back(seconds);
        }
    job_.node.sleep_until_all_arrive();
    return samples;
}

} // namespace torusbench
