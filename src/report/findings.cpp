#include "report/findings.hpp"

#include "core/contains.hpp"
#include "report/misses.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

namespace torusbench {
namespace {

std::string verdict(const Estimate& ratio) {
    if (!ratio.has_interval()) return with_interval(ratio);
    const char* word = !ratio.differs_from_one() ? "a tie" : ratio.value > 1 ? "faster" : "slower";
    return fmt::format("{}, {}", word, with_interval(ratio));
}

std::string label(const CaseRecord& record, GroupRecords group) {
    const Values parameters = distinguishing_parameters(record, group);
    return record.measured.variant + (parameters.empty() ? "" : " with " + to_text(parameters));
}

std::string from_settings(const Values& settings) { return settings.empty() ? "" : ", from " + to_text(settings); }

/// The partner that a case lacks, with the settings in which the group's cases of that variant differ from it.
std::string missing_baseline(const CaseRecord& record, GroupRecords group) {
    Values wanted;
    for (const CaseRecord& other : group)
        if (other.measured.variant == record.lineage.baseline)
            for (const auto& setting : changed_only_in(other, record))
                if (record.measured.parameters.contains(setting.first))
                    wanted[setting.first] = record.measured.parameters.at(setting.first);
    return record.lineage.baseline + (wanted.empty() ? "" : " with " + to_text(wanted));
}

/// The pairs that differ by `change`.
std::string pairs(GroupRecords group, const std::string& change) {
    const bool under_load = group.front().active > 1 || group.front().ranks.size() > 1;
    std::vector<Names> rows;
    Names absent;
    int wins = 0;
    int losses = 0;
    int judged = 0;
    for (const CaseRecord& record : group) {
        if (record.lineage.change != change) continue;
        const auto speedup = speedup_of(record, group);
        if (!speedup) {
            const std::string missing = missing_baseline(record, group);
            if (!contains(absent, missing)) absent.push_back(missing);
            continue;
        }
        add_case_row(rows, record, group,
                     {under_load && speedup->solo ? "alone: " + verdict(*speedup->solo) : "",
                      (under_load ? "loaded: " : "") + verdict(speedup->loaded)},
                     "  ");
        if (const Values theirs = changed_only_in(*speedup->baseline, record); !theirs.empty())
            rows.push_back({"    against " + to_text(theirs)});
        judged += speedup->loaded.has_interval() ? 1 : 0;
        if (speedup->loaded.differs_from_one()) ++(speedup->loaded.value > 1 ? wins : losses);
    }
    if (rows.empty()) return wrapped(fmt::format("For the speed-up from {}, also run {}.", change, join(absent)), 0);
    const std::string score = fmt::format("{}, using {} wins in {} of {}, ties in {} and loses in {}.\n",
                                          under_load ? "Under load" : "On one rank", change, wins,
                                          counted(judged, "pair"), judged - wins - losses, losses);
    return fmt::format("{}Speed-up from {}, like for like, on rank 0:\n{}", judged > 0 ? score : "", change,
                       aligned(rows, "<<<"));
}

std::string strategies(GroupRecords group) {
    const auto ranking = strategy_ranking(group);
    if (ranking.size() < 2) return {};
    const Case& best = ranking.front()->measured;
    Values parameters = distinguishing_parameters(*ranking.front(), group);
    parameters.erase("halo");
    std::vector<Names> rows{{"  " + best.halo, "the fastest"}};
    for (const CaseRecord* record : std::span(ranking).subspan(1))
        rows.push_back(
            {"  " + record->measured.halo, verdict(ratio_of(ranking.front()->seconds(), record->seconds()))});
    return wrapped(fmt::format("Strategies by the speed of {}{}:",
                               best.variant == best.halo ? "the exchange" : "the whole call of " + best.variant,
                               parameters.empty() ? "" : " with " + to_text(parameters)),
                   0) +
           aligned(rows, "<<");
}

std::string slowdowns(GroupRecords group) {
    const auto sentence = [&](Cause cause, const char* conclusion) {
        Names slowed;
        for (const CaseRecord& record : group)
            if (cause_of_slowdown(record) == cause) slowed.push_back(label(record, group));
        if (slowed.empty()) return std::string();
        const bool named = slowed.size() <= 2 || (cause != Cause::unknown && slowed.size() < group.size());
        return wrapped(
            fmt::format("The load slows {}{}.", named ? join(slowed) : counted(std::ssize(slowed), "case"), conclusion),
            0);
    };
    return sentence(Cause::cache, ", and the misses rise: the cache is to blame, at least in part") +
           sentence(Cause::not_cache, ", but the misses do not rise: look to bandwidth or the clock") +
           sentence(Cause::unknown, ". No count of misses tells whether the cache is to blame");
}

std::string best_variant(GroupRecords group) {
    if (std::ranges::count_if(group, [&](const CaseRecord& record) { return competes(record, group); }) < 2) return {};
    const Gain gain = gain_of(group);
    std::string text = "The fastest is " + label(*gain.best, group);
    Names tied;
    for (const CaseRecord& record : group)
        if (const Estimate ratio = ratio_of(record.seconds(), gain.best->seconds());
            &record != gain.best && competes(record, group) && ratio.has_interval() && !ratio.differs_from_one())
            tied.push_back(label(record, group));
    if (!tied.empty())
        text += ", tied with " + (tied.size() <= 2 ? join(tied, " and ") : counted(std::ssize(tied), "other"));
    if (gain.production == nullptr || gain.production == gain.best) return wrapped(text + ".", 0);

    text += fmt::format(". Against {} ({}) it gains {}", gain.production->lineage.stands_for,
                        label(*gain.production, group), with_interval(gain.total));
    std::vector<Names> rows;
    for (const Gain::Step& step : gain.steps)
        rows.push_back({"  " + step.change, verdict(step.factor) + from_settings(step.undone)});
    // The best may owe nothing to the change that the run is about, which must not go unsaid.
    for (const CaseRecord& record : group)
        if (const auto speedup = speedup_of(record, group); speedup && speedup->baseline == gain.best && !rows.empty())
            rows.push_back(
                {"  " + record.lineage.change,
                 "not used, for a factor of " + with_interval(ratio_of(gain.best->seconds(), record.seconds()))});
    return wrapped(text + (rows.empty() ? "." : ", the product of:"), 0) + aligned(rows, "<<");
}

} // namespace

std::string group_findings(GroupRecords group) {
    std::string text;
    Names changes;
    for (const CaseRecord& record : group)
        if (!record.lineage.baseline.empty() && !contains(changes, record.lineage.change))
            text += pairs(group, changes.emplace_back(record.lineage.change));
    const auto sends_nothing = [](const CaseRecord* record) { return record->exchanges().volume.messages == 0; };
    if (const auto ranking = strategy_ranking(group); ranking.size() > 1 && std::ranges::all_of(ranking, sends_nothing))
        return text + "No rank has another as its neighbour, so the strategies send nothing and are not ranked.\n";
    return slowdowns(group) + text + strategies(group) + best_variant(group);
}

} // namespace torusbench
