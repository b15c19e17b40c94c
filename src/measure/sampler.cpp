#include "measure/sampler.hpp"

#include "core/stopwatch.hpp"
#include "parallel/stop.hpp"

#include <cmath>

namespace torusbench {
namespace {

/// Dwarfs the clock, and the microseconds by which ranks leave a barrier apart.
constexpr double sample_seconds = 5e-3;

/// Caches take more than one pass over the data to settle.
constexpr int warm_up_samples = 2;

/// A call that lasts this long settles them itself, in a small part of its time.
constexpr double long_call_seconds = 0.25;

double timed(int calls, const std::function<void(int)>& run, Tally* tally) {
    if (tally != nullptr) tally->start();
    const double seconds = seconds_of([&] { run(calls); });
    if (tally != nullptr) tally->stop(calls);
    return seconds;
}

/// The first pass of counting gives the times, and the others take samples of their own.
std::vector<double> series(const Pace& pace, int count, Tally* tally, const std::function<double(Tally*)>& sample) {
    for (int n = 0; pace.warms_up && n < warm_up_samples; ++n) sample(nullptr);
    std::vector<double> samples;
    for (int pass = 0; pass == 0 || (tally != nullptr && pass < tally->passes()); ++pass)
        for (int n = 0; n < count; ++n) {
            if (tally != nullptr) tally->begin_sample(pass);
            const double seconds = sample(tally);
            if (pass == 0) samples.push_back(seconds);
        }
    return samples;
}

} // namespace

template <class Stretch>
double Sampler::in_stretches(int calls, Stretch stretch) {
    if (!times_singly()) return stretch(calls) / calls;
    double seconds = 0;
    for (int call = 0; call < calls; ++call) {
        if (plan_.consumes_input) instance_.reset();
        caches_.prepare(instance_);
        seconds += stretch(1);
    }
    return seconds / calls;
}

double Sampler::sample(int calls, const Run& run, Tally* tally) {
    stop_if_signalled(crew_.peers());
    return in_stretches(calls, [&](int together) {
        if (plan_.communicates) { // extra calls would wait for messages that never come
            crew_.peers().tight_barrier();
            return timed(together, run, tally);
        }
        crew_.peers().barrier();
        const double seconds = timed(together, run, tally);
        // Otherwise the slowest rank would finish on a quiet machine.
        constexpr int pieces_of_a_sample = 16;
        crew_.peers_on_node().work_until_all_arrive([&] {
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

Pace Sampler::calibrate() {
    constexpr double most_calls = 1e7;
    double calls = 1;
    // With what goes before each call, which may take far longer.
    const auto cost_per_call = [&] {
        double own = 0;
        const double in_all = seconds_of([&] { own = sample(static_cast<int>(calls), run_); });
        return times_singly() ? in_all / calls : own;
    };
    while (true) {
        // One interruption must not make a short sample look long enough.
        const double per_call = std::ranges::min(crew_.peers().max({cost_per_call(), cost_per_call()}));
        if (per_call * calls >= 0.8 * sample_seconds || calls == most_calls)
            return {static_cast<int>(calls), per_call < long_call_seconds};
        calls = std::min({std::ceil(sample_seconds / per_call), 100 * calls, most_calls});
    }
}

std::vector<double> Sampler::loaded(const Pace& pace, int count, Tally* tally) {
    return series(pace, count, tally, [&](Tally* counting) { return sample(pace.calls, run_, counting); });
}

std::vector<double> Sampler::solo(const Pace& pace, int count, Tally* tally) {
    return series(pace, count, tally, [&](Tally* counting) {
        if (stop_signalled()) return 0.0; // the crew then throws, so this is never reported
        return in_stretches(pace.calls, [&](int together) { return timed(together, run_, counting); });
    });
}

} // namespace torusbench
