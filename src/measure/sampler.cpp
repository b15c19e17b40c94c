#include "measure/sampler.hpp"

#include <chrono>
#include <cmath>

namespace torusbench {
namespace {

/// Dwarfs the clock, and the microseconds by which ranks leave a barrier apart.
constexpr double sample_seconds = 5e-3;

/// Caches take more than one pass over the data to settle.
constexpr int warm_up_samples = 2;

} // namespace

double Sampler::timed(int calls, const Hook& before, const Hook& after) {
    using Clock = std::chrono::steady_clock;
    if (before) before();
    const auto start = Clock::now();
    instance_.run(calls);
    const std::chrono::duration<double> elapsed = Clock::now() - start;
    if (after) after();
    return elapsed.count() / calls;
}

double Sampler::timed_under_load(int calls, const Hook& before, const Hook& after) {
    if (plan_.consumes_input) instance_.reset();
    job_.world.barrier();
    const double seconds = timed(calls, before, after);
    if (plan_.communicates) return seconds; // extra calls would wait for messages that never come

    // Otherwise the slowest rank would finish on a quiet machine.
    constexpr int pieces_of_a_sample = 16;
    job_.node.work_until_all_arrive([&] {
        if (plan_.consumes_input) instance_.reset();
        instance_.run(std::max(1, calls / pieces_of_a_sample));
    });
    return seconds;
}

std::vector<double> Sampler::under_load(int calls, int count, const Hook& before, const Hook& after) {
    std::vector<double> samples(count);
    for (double& sample : samples) sample = timed_under_load(calls, before, after);
    return samples;
}

int Sampler::calibrate() {
    if (plan_.consumes_input) return 1;
    constexpr double most_calls = 1e7;
    double calls = 1;
    while (true) {
        // One interruption must not make a short sample look long enough.
        const double per_call = std::ranges::min(job_.world.max(under_load(static_cast<int>(calls), 2)));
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
        return under_load(
            calls, count, [&] { counters.start(pass); }, [&] { counters.stop(pass, calls, tally); });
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
            if (plan_.consumes_input) instance_.reset();
            const double seconds = timed(calls);
            if (n >= 0) samples.push_back(seconds);
        }
    job_.node.sleep_until_all_arrive();
    return samples;
}

} // namespace torusbench
