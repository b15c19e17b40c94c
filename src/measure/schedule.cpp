#include "measure/schedule.hpp"

#include "core/index.hpp"

namespace torusbench {
namespace {

constexpr int usual_rounds = 4;
constexpr double seconds_per_member = 1.5;

int least_rounds(std::optional<int> fixed_samples, const std::optional<Deadline>& deadline) {
    if (deadline) return std::min(deadline->least_rounds, fixed_samples.value_or(deadline->least_rounds));
    // Each round builds every instance anew, which is not worth it for a single sample.
    return fixed_samples ? std::clamp(*fixed_samples / 2, 1, usual_rounds) : usual_rounds;
}

} // namespace

Schedule::Schedule(std::optional<int> fixed_samples, int members, std::optional<Deadline> deadline)
    : fixed_samples_(fixed_samples), deadline_(deadline), least_rounds_(least_rounds(fixed_samples, deadline)),
      budget_seconds_(deadline ? deadline->seconds : seconds_per_member * members) {}

int Schedule::samples_in(int round) const {
    if (!fixed_samples_) return samples_per_round;
    return static_cast<int>(even_share(*fixed_samples_, least_rounds_, round).size());
}

bool Schedule::wants_more(int rounds, double seconds, bool precise) const {
    if (rounds < least_rounds_) return true;
    const bool enough = deadline_ ? rounds >= deadline_->most_rounds : precise;
    return !fixed_samples_ && !enough && seconds + seconds / rounds <= budget_seconds_;
}

double Schedule::share_done(double rounds, double seconds) const {
    const double of_rounds = std::min(1.0, rounds / least_rounds_);
    return fixed_samples_ ? of_rounds : std::min(of_rounds, seconds / budget_seconds_);
}

} // namespace torusbench
