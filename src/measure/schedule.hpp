#pragma once

#include <optional>

namespace torusbench {

/// Takes as many rounds as end within the seconds, between two bounds, however precise the times are. Fixed samples
/// are spread over the least.
struct Deadline {
    double seconds = 0;
    int least_rounds = 1;
    int most_rounds = 1;
    int rounds_per_limit = 1; ///< the limit loops sit out the others
};

/// How many rounds a group gets, and how many samples of each member a round takes.
class Schedule {
public:
    static constexpr int samples_per_round = 5;

    /// Without `fixed_samples` or a `deadline`, the time budget grows with the number of members.
    Schedule(std::optional<int> fixed_samples, int members, std::optional<Deadline> deadline = {});

    [[nodiscard]] int samples_in(int round) const;
    [[nodiscard]] bool has_limits(int round) const { return !deadline_ || round % deadline_->rounds_per_limit == 0; }

    /// Whether to go on after `rounds` rounds that took `seconds` in all.
    [[nodiscard]] bool wants_more(int rounds, double seconds, bool precise) const;

    /// The share that is done, if the samples never get precise. `rounds` may be a fraction.
    [[nodiscard]] double share_done(double rounds, double seconds) const;

private:
    std::optional<int> fixed_samples_;
    std::optional<Deadline> deadline_;
    int least_rounds_;
    double budget_seconds_;
};

} // namespace torusbench
