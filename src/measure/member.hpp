#pragma once

#include "measure/profile.hpp"
#include "measure/sampler.hpp"

#include <string>

namespace torusbench {

/// A case or a limit loop of a group, with what the rounds so far have given.
class Member {
public:
    /// A limit loop has no `counters`, and is not sampled alone.
    Member(const Job& job, const Conditions& conditions, const Plan& plan, std::string name, Counters* counters);

    /// Builds and verifies it, and takes `samples` more of each kind. Collective.
    void visit(Instance* corunner, int samples, bool solo_first);

    /// A visit with samples under load only: a `few`, and `more` if the fastest of them is below `bar`. Collective.
    void try_out(Instance* corunner, int few, int more, double bar);

    // Only rank 0's answers count.
    [[nodiscard]] bool precise() const;
    /// The slowest rank's time in each sample under load.
    [[nodiscard]] const std::vector<double>& samples() const { return slowest_; }

    /// Collective, and complete on rank 0.
    [[nodiscard]] CaseRecord record_case(const PlannedCase& planned, const std::optional<Plan>& corunner) const;
    /// The measured ranks call it together.
    [[nodiscard]] LimitRecord record_limit() const;

private:
    void sample_loaded(Instance& instance, int samples);
    void verify_after_samples(Instance& instance) const;

    /// Where rank 0 is the only active rank of its node, its samples under load are those alone.
    [[nodiscard]] bool is_always_solo() const { return conditions_.crew.roles().active() == 1; }
    [[nodiscard]] bool has_solo() const { return tally_ && !plan_.communicates; }

    const Job& job_;
    const Conditions& conditions_;
    const Plan& plan_;
    std::string name_;
    std::optional<Tally> tally_;
    std::optional<Tally> solo_tally_;
    Pace pace_;
    Verdict verdict_;
    std::vector<double> own_;
    std::vector<double> slowest_;
    std::vector<double> solo_;
    Profile profile_;
    Effort effort_;
};

} // namespace torusbench
