#include "harness/schedule.hpp"

#include "base/index.hpp"
#include "results/ratios.hpp"

#include <functional>

namespace torusbench::harness {
namespace {

/// With fewer, a spread that is small by chance would often end the sampling.
constexpr int usual_rounds = 8;
constexpr double seconds_per_member = 1.1;
constexpr double overtime_per_member = 1.6;

constexpr double least_sampling_per_member = 0.012;
/// It wastes at most two thirds of the time, whether the samples or the builds vary more.
constexpr double sampling_per_building = 0.5;
constexpr int most_turns = 50;

int least_rounds_for(std::optional<int> fixed_samples, const std::optional<Deadline>& deadline) {
    const int rounds = deadline ? deadline->least_rounds : usual_rounds;
    // Each round builds every instance anew, which is not worth it for a single sample.
    return fixed_samples ? std::clamp(*fixed_samples / 2, 1, rounds) : rounds;
}

/// For a ratio whose size matters as well as its verdict.
bool is_known(const Ratio& ratio) { return ratio.preempted || (ratio.is_settled() && ratio.precise()); }

} // namespace

Schedule::Schedule(std::optional<int> fixed_samples, int members, std::optional<Deadline> deadline)
    : fixed_samples_(fixed_samples), least_rounds_(least_rounds_for(fixed_samples, deadline)),
      budget_seconds_(deadline ? deadline->seconds : seconds_per_member * members),
      overtime_seconds_(deadline ? 0 : overtime_per_member * members) {}

bool Schedule::wants_turn(int round, const Spent& spent) const {
    if (fixed_samples_) return spent.turns < even_share(*fixed_samples_, least_rounds_, round).size();
    if (spent.turns == 0 || spent.turns % 2 == 1) return true;
    return spent.turns < most_turns &&
           spent.sampling < std::max(sampling_per_building * spent.building, least_sampling_per_member * spent.members);
}

TimeLeft Schedule::time_left(double seconds, double last) const {
    if (fixed_samples_ || seconds + last > budget_seconds_ + overtime_seconds_) return TimeLeft::none;
    return seconds + last > budget_seconds_ ? TimeLeft::for_the_answer : TimeLeft::for_all;
}

double Schedule::least_seconds_per_member(const Spent& spent) const {
    const double building = spent.building / spent.members;
    const double turn = 2 * spent.sampling / spent.turns / spent.members; // under load and alone
    if (fixed_samples_) return least_rounds_ * building + *fixed_samples_ * turn;
    return least_rounds_ *
           (building + std::max({sampling_per_building * building + turn, least_sampling_per_member, 2 * turn}));
}

double Schedule::share_done(int rounds, double seconds) const {
    const double of_rounds = std::min(1.0, static_cast<double>(rounds) / least_rounds_);
    return fixed_samples_ ? of_rounds : std::min(of_rounds, seconds / budget_seconds_);
}

std::set<std::size_t> open_comparisons(results::GroupRecords group) {
    std::set<std::size_t> sides;
    const auto add_unless = [&](auto done, std::size_t own, const std::optional<results::Comparison>& comparison) {
        if (comparison && !std::invoke(done, *comparison)) sides.insert({own, comparison->against});
    };
    for (std::size_t n = 0; n < group.size(); ++n) {
        add_unless(is_known, n, group[n].ratios.speedup);
        add_unless(&Ratio::is_settled, n, group[n].ratios.versus_icon_halo);
        add_unless(&Ratio::is_settled, n, group[n].ratios.versus_exchanging);
        if (results::competes(group[n], group)) add_unless(&Ratio::is_settled, n, group[n].ratios.versus_fastest);
    }
    add_unless(is_known, results::fastest_of(group), group[results::fastest_of(group)].ratios.versus_production);
    for (const std::size_t n : results::best_of_each_way(group))
        add_unless(is_known, n, group[n].ratios.versus_production);
    for (const std::size_t n : results::steps_to_fastest(group))
        add_unless(&Ratio::is_settled, n, group[n].ratios.versus_parent);
    return sides;
}

std::set<std::size_t> blurred_answers(results::GroupRecords group) {
    constexpr double sharp_enough = 0.025;
    std::set<std::size_t> sides;
    const auto add = [&](std::size_t own, const std::optional<results::Comparison>& ratio) {
        if (ratio && !is_known(*ratio) && !ratio->is_within(sharp_enough)) sides.insert({own, ratio->against});
    };
    for (const std::size_t n : headline_cases(group)) add(n, group[n].ratios.speedup);
    add(results::fastest_of(group), group[results::fastest_of(group)].ratios.versus_production);
    return sides;
}

bool has_open_figures(results::GroupRecords group) {
    const auto is_open = [](const std::optional<Ratio>& ratio) {
        return ratio && !ratio->preempted && !ratio->precise();
    };
    const auto is_blurred = [&](const results::CaseRecord& record) {
        return !record.seconds().precise() || is_open(record.ratios.limit_fraction);
    };
    return std::ranges::any_of(group, is_blurred) ||
           std::ranges::any_of(headline_cases(group), [&](std::size_t n) { return is_open(group[n].ratios.slowdown); });
}

std::set<std::size_t> headline_cases(results::GroupRecords group) {
    const std::size_t fastest = results::fastest_of(group);
    std::set cases{fastest};
    for (const auto& comparison : {group[fastest].ratios.speedup, group[fastest].ratios.versus_production})
        if (comparison) cases.insert(comparison->against);
    for (std::size_t n = 0; n < group.size(); ++n)
        if (const auto& speedup = group[n].ratios.speedup; speedup && speedup->against == fastest) cases.insert(n);
    return cases;
}

std::set<std::size_t> loops_in_the_running(std::span<const results::LimitRecord> loops) {
    constexpr double far_behind = 0.85;
    const results::LimitRecord& fastest = loops[results::fastest_of(loops)];
    std::set<std::size_t> running;
    for (std::size_t n = 0; n < loops.size(); ++n) {
        const Ratio speed = results::speed_of(loops[n], fastest);
        if (speed.verdict != Verdict::slower && (speed.rounds < 2 || speed.value > far_behind)) running.insert(n);
    }
    return running;
}

} // namespace torusbench::harness
