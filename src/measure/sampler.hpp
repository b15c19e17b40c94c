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

private:
    using Hook = std::function<void()>;

    double timed(int calls, const Hook& before = {}, const Hook& after = {});
    double timed_under_load(int calls, const Hook& before = {}, const Hook& after = {});
    std::vector<double> under_load(int calls, int count, const Hook& before = {}, const Hook& after = {});

    const Job& job_;
    const Plan& plan_;
    Instance& instance_;
};

} // namespace torusbench
