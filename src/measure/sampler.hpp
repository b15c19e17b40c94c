#pragma once

#include "bench/plan.hpp"
#include "measure/counters.hpp"

#include <vector>

namespace torusbench {

/// Times one instance. Every method is collective, and gives this rank's seconds per call.
class Sampler {
public:
    Sampler(const Job& job, const Plan& plan, Instance& instance) : job_(job), plan_(plan), instance_(instance) {}

    /// The number of calls that make a sample long enough, found under load.
    int calibrate();

    /// Warms up, then samples with all ranks at work.
    std::vector<double> loaded(int calls, int count);

    /// The same, counting the timed calls. The first pass gives the times, and others take samples of their own.
    std::vector<double> loaded(int calls, int count, Counters& counters, Tally& tally);

    /// Warms up, then samples on the lowest rank of each node while the others sleep and get nothing.
    std::vector<double> solo(int calls, int count);

    /// The mean seconds of `work()`, which stands in for a call and is run under load as one is.
    double sample_of(int calls, const std::function<void()>& work);

private:
    using Run = std::function<void(int calls)>;

    /// What goes around each stretch of timed calls.
    struct Hooks {
        std::function<void()> before;
        std::function<void(int calls)> after;
    };

    template <class Stretch>
    double in_stretches(int calls, Stretch stretch);
    static double timed(int calls, const Run& run, const Hooks& hooks = {});
    double sample(int calls, const Run& run, const Hooks& hooks = {});
    std::vector<double> under_load(int calls, int count, const Hooks& hooks = {});

    const Job& job_;
    const Plan& plan_;
    Instance& instance_;
    Run run_ = [this](int calls) { instance_.run(calls); };
};

} // namespace torusbench
