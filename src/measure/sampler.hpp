#pragma once

#include "measure/cache_state.hpp"
#include "measure/crew.hpp"
#include "measure/tally.hpp"

#include <vector>

namespace torusbench {

/// What all cases of a group are timed under.
struct Conditions {
    Crew crew;
    CacheKeeper caches = {};
};

struct Pace {
    int calls = 0; ///< of a sample
    bool warms_up = true;
};

/// Times one instance, in this rank's seconds per call. The measured ranks call all methods together, but `solo`.
class Sampler {
public:
    Sampler(const Conditions& conditions, const Plan& plan, Instance& instance)
        : crew_(conditions.crew), caches_(conditions.caches), plan_(plan), instance_(instance) {}

    /// The number of calls that make a sample long enough, found under load.
    Pace calibrate();

    /// Warms up, then samples with all measured ranks at work, and counts if there is a `tally`.
    std::vector<double> loaded(const Pace& pace, int count, Tally* tally = nullptr);

    /// The same for a rank on its own. It ends early if that rank gets a stop signal.
    std::vector<double> solo(const Pace& pace, int count, Tally* tally = nullptr);

    /// The mean seconds of `work()`, which stands in for a call and is run under load as one is.
    double sample_of(int calls, const std::function<void()>& work);

private:
    using Run = std::function<void(int calls)>;

    [[nodiscard]] bool times_singly() const { return plan_.consumes_input || caches_.has_work(); }

    template <class Stretch>
    double in_stretches(int calls, Stretch stretch);
    double sample(int calls, const Run& run, Tally* tally = nullptr);

    const Crew& crew_;
    const CacheKeeper& caches_;
    const Plan& plan_;
    Instance& instance_;
    Run run_ = [this](int calls) { instance_.run(calls); };
};

} // namespace torusbench
