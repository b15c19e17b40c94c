#pragma once

#include "harness/ranks_in_roles.hpp"
#include "harness/workload.hpp"
#include "machine/counters/counters.hpp"

#include <vector>

namespace torusbench::harness {

/// Brings the caches into one state before a call.
class CacheKeeper {
public:
    /// For warm caches.
    CacheKeeper() = default;

    /// `step` needs a `sweep` over the model's other data. Collective.
    CacheKeeper(CacheState state, const std::optional<Plan>& sweep, bool sweep_evicts_all = false)
        : state_(state), other_data_(sweep ? sweep->build() : nullptr), evicts_all_(sweep && sweep_evicts_all) {}

    [[nodiscard]] bool has_work() const { return state_ != CacheState::warm; }
    [[nodiscard]] bool flushes() const { return state_ == CacheState::cold; }
    /// Whether `prepare` leaves no trace of what ran before it.
    [[nodiscard]] bool evicts_all() const { return evicts_all_; }

    void prepare(Instance& instance) const {
        if (state_ == CacheState::cold) instance.flush();
        if (state_ != CacheState::step) return;
        other_data_->run(1);
        instance.rewrite_inputs();
    }

private:
    CacheState state_ = CacheState::warm;
    std::unique_ptr<Instance> other_data_;
    bool evicts_all_ = false;
};

/// What one rank has counted for one case, sample by sample.
class Tally {
public:
    explicit Tally(machine::Counters& counters) : counters_(&counters), entries_(counters.events().size()) {}

    [[nodiscard]] int passes() const { return counters_->passes(); }

    void begin_sample(int pass, const Moment& moment);
    /// Whether the events of this sample count the other ranks too.
    [[nodiscard]] bool is_shared() const { return counters_->is_shared(pass_); }
    /// Around each stretch of the sample's calls.
    void start();
    void stop(int calls);

    /// This rank's count per call in each sample. None if it does not read the event, or if counting failed.
    [[nodiscard]] Series samples_of(std::size_t event) const;

    /// The counts of `ranks`, with this rank's samples. Collective.
    [[nodiscard]] std::vector<CounterRecord> gather(const machine::Communicator& ranks, const Tally& solo) const;

private:
    struct Count {
        Moment moment;
        double count = 0;
        double calls = 0;
    };
    struct Entry {
        std::vector<double> by_thread;
        std::vector<Count> samples;
        bool failed = false;
    };

    machine::Counters* counters_;
    std::vector<Entry> entries_;
    int pass_ = 0;
};

/// What all cases of a group are timed under.
struct Conditions {
    RanksInRoles ranks;
    CacheKeeper caches = {};
};

/// The calls of a sample, and the untimed ones before it.
struct Pace {
    int calls = 1;
    int warm_up = 0;
};

/// One sample on this rank, in seconds per call.
struct Timing {
    double seconds = 0;
    double cost = 0; ///< with what must go before each call, which may take far longer
    bool preempted = false;
};

/// Where counts go, if any are to be taken after the timed calls.
struct Counting {
    Tally* tally = nullptr;
    Moment moment = {};
};

/// Times one instance. The measured ranks call all methods together, but `solo`.
class Sampler {
public:
    Sampler(const Conditions& conditions, const Plan& plan, Instance& instance)
        : ranks_(conditions.ranks), caches_(conditions.caches), plan_(plan), instance_(instance) {}

    /// A first idea of the slowest rank's cost of a call under load.
    double calibrate();

    /// For a sample of about the same duration as one of the case whose call costs `longest`.
    [[nodiscard]] Pace pace(double cost, double longest) const;

    /// Warms up, then takes a sample with all measured ranks at work.
    Timing loaded(const Pace& pace, const Counting& counting = {});

    /// The same for a rank on its own. It ends early if that rank gets a stop signal.
    Timing solo(const Pace& pace, const Counting& counting = {});

    /// A sample of `work()`, which stands in for a call and is run under load as one is.
    Timing sample_of(int calls, const std::function<void()>& work);

private:
    using Run = std::function<void(int calls)>;

    [[nodiscard]] bool times_singly() const { return plan_.consumes_input || caches_.has_work(); }

    void run_untimed(int calls);
    template <class Stretch>
    Timing in_stretches(int calls, Stretch stretch);
    void hold_load(int calls);
    Timing sample(int calls, const Run& run);
    void count(int calls, const Counting& counting, bool alone);

    const RanksInRoles& ranks_;
    const CacheKeeper& caches_;
    const Plan& plan_;
    Instance& instance_;
    Run run_ = [this](int calls) { instance_.run(calls); };
};

} // namespace torusbench::harness
