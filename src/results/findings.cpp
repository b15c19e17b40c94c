#include "base/index.hpp"
#include "results/misses.hpp"
#include "results/tables.hpp"
#include "results/terminal.hpp"

#include <fmt/format.h>

#include <map>

namespace torusbench::results {
namespace {

/// By name if they are few.
std::string named_or_counted(const Names& labels, const char* noun) {
    return labels.size() <= 2 ? listed(labels) : counted(std::ssize(labels), noun);
}

std::string fastest_sentence(GroupRecords group) {
    const CaseRecord& fastest = group[fastest_of(group)];
    Names equal;
    Names undecided;
    int rivals = 0;
    for (const CaseRecord& record : group) {
        if (&record == &fastest || !competes(record, group)) continue;
        ++rivals;
        const Verdict verdict = versus_fastest(record).verdict;
        if (verdict != Verdict::slower)
            (verdict == Verdict::equal ? equal : undecided).push_back(label_of(record, group));
    }
    if (rivals == 0) return {};
    const std::string& stands_for = fastest.lineage.stands_for;
    const std::string name =
        label_of(fastest, group) + (stands_for.empty() || sweeps_one_variant(group) ? "" : " (" + stands_for + ")");
    std::string text = undecided.empty() ? fmt::format("The fastest is {}.", name)
                                         : fmt::format("{} leads, but the samples do not tell it from {}.", name,
                                                       named_or_counted(undecided, "other case"));
    if (!equal.empty())
        text += fmt::format(" {} {} equal to it, within 3%.", named_or_counted(equal, "other case"),
                            equal.size() == 1 ? "is" : "are");
    return text;
}

std::string gain_sentence(GroupRecords group) {
    const CaseRecord& fastest = group[fastest_of(group)];
    const auto& gain = fastest.ratios.versus_production;
    if (!gain) return {};
    const Lineage& production = group[gain->against].lineage;
    const std::string other = fmt::format("{} ({})", production.stands_for, label_of(group[gain->against], group));
    if (gain->verdict != Verdict::faster) return fmt::format("Against {} it is {}.", other, with_verdict(*gain));

    const std::string proviso = proviso_of(fastest, group);
    Names sources;
    for (const std::size_t step : steps_to_fastest(group))
        if (const auto& factor = group[step].ratios.versus_parent;
            factor && factor->verdict == Verdict::faster && !group[step].lineage.change.empty())
            sources.push_back(fmt::format("{} ({:.2f}x)", group[step].lineage.change, factor->value));
    return fmt::format("It is {} as fast as {}{}.{}", with_interval(*gain), other,
                       proviso.empty() ? "" : ", " + proviso,
                       sources.empty() ? "" : " The gain comes from " + listed(sources) + ".");
}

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

/// Of the pairs that differ by `change`.
std::string pairs_sentence(GroupRecords group, const std::string& change) {
    std::vector<Ratio> speedups;
    Names absent;
    for (const CaseRecord& record : group) {
        if (record.lineage.change != change || record.lineage.baseline.empty()) continue;
        if (record.ratios.speedup)
            speedups.push_back(*record.ratios.speedup);
        else if (const std::string missing = missing_baseline(record, group); !contains(absent, missing))
            absent.push_back(missing);
    }
    if (speedups.empty()) return fmt::format("For the speed-up from {}, also run {}.", change, join(absent));
    if (speedups.size() == 1)
        return fmt::format("Like for like, the variant with {} is {}.", change, with_verdict(speedups.front()));
    Names score;
    for (const Verdict verdict : {Verdict::faster, Verdict::slower, Verdict::equal, Verdict::undecided})
        if (const auto count = std::ranges::count(speedups, verdict, &Ratio::verdict); count > 0)
            score.push_back(fmt::format("{} in {}{}", name_of(verdict), count,
                                        score.empty() ? " of " + counted(std::ssize(speedups), "pair") : ""));
    return fmt::format("Like for like, the variant with {} is {}.", change, listed(score));
}

/// Nothing unless there are several to choose from.
std::string three_ways(GroupRecords group) {
    const std::map<std::string, const char*> names{{keep_layout, "keep its layout"},
                                                   {convert_layout, "convert around the kernel"},
                                                   {change_layout, "change the model's layout"}};
    std::vector<Names> rows;
    const auto bests = best_of_each_way(group);
    for (const std::size_t n : bests) {
        const Comparison gain = group[n].ratios.versus_production.value_or(Comparison{});
        rows.push_back({std::string("  ") + names.at(group[n].way()), with_verdict(gain), group[n].measured.variant});
        for (const CaseRecord& record : group)
            if (const auto& own = record.ratios.versus_production;
                group[n].way() == keep_layout && &record != &group[n] && record.lineage.change == "renumbering" &&
                own && own->against == gain.against)
                rows.push_back({"    by renumbering alone", with_verdict(*own), ""});
    }
    return bests.size() < 2 ? ""
                            : "The ways to change ICON, each at its best, against ICON today:\n" + aligned(rows, "<<<");
}

std::string icon_halo_sentence(GroupRecords group) {
    const Case& best = group[fastest_of(group)].measured;
    const auto& gain = group[fastest_of(group)].ratios.versus_icon_halo;
    if (!gain || strategies_send_nothing(group)) return {};
    return fmt::format("Against ICON's exchange, {} is {}.", best.halo, with_verdict(*gain));
}

/// Of the pair that has the fastest case of all such pairs.
std::string recompute_sentence(GroupRecords group) {
    const CaseRecord* best = nullptr;
    double fastest = 0;
    for (const CaseRecord& record : group)
        if (const auto& gain = record.ratios.versus_exchanging)
            if (const double speed = std::max(versus_fastest(record).value, versus_fastest(group[gain->against]).value);
                speed > fastest)
                std::tie(best, fastest) = std::pair(&record, speed);
    if (best == nullptr || best->exchanges().volume.bytes_sent() + best->exchanges().volume.bytes_to_self == 0)
        return {};
    const Comparison gain = best->ratios.versus_exchanging.value_or(Comparison{});
    const auto sent = [](const CaseRecord& record) {
        const HaloVolume volume = record.exchanges().volume;
        return fmt::format("{} of {} in all", counted(volume.messages, "message"), format_bytes(volume.bytes_sent()));
    };
    return fmt::format("Exchange or recompute? For {}, {}: recomputing is {}. It sends {}, and exchanging {}.{}",
                       best->measured.variant,
                       gain.verdict == Verdict::faster   ? "recompute"
                       : gain.verdict == Verdict::slower ? "exchange"
                                                         : "neither wins",
                       with_verdict(gain), sent(*best), sent(group[gain.against]),
                       best->exchanges().volume.bytes_from_absent_ranks > 0
                           ? " That leaves out the exchanges with absent ranks, so it does not hold for the whole job."
                           : "");
}

std::string slowdown_sentence(GroupRecords group, Cause cause, const char* conclusion) {
    Names slowed;
    for (const CaseRecord& record : group)
        if (cause_of_slowdown(record) == cause) slowed.push_back(label_of(record, group));
    if (slowed.empty()) return {};
    const bool named = cause != Cause::unknown && slowed.size() < group.size();
    return fmt::format("The load slows {}{}.", named ? listed(slowed) : named_or_counted(slowed, "case"), conclusion);
}

} // namespace

std::string group_findings(GroupRecords group) {
    Names paragraphs{strategies_send_nothing(group)
                         ? "No rank has another as its neighbour, so the strategies send nothing and are not ranked."
                         : fastest_sentence(group),
                     gain_sentence(group), icon_halo_sentence(group), recompute_sentence(group)};
    Names changes;
    Names alike;
    for (const CaseRecord& record : group) {
        const Lineage& lineage = record.lineage;
        if (!lineage.baseline.empty() && !contains(changes, lineage.change))
            paragraphs.push_back(pairs_sentence(group, changes.emplace_back(lineage.change)));
        if (!lineage.parent.empty() && lineage.change.empty()) alike.push_back(label_of(record, group));
    }
    if (!alike.empty())
        paragraphs.push_back(
            fmt::format("Here no neighbour is reached by strides, so there is no speed-up for {}.", listed(alike)));
    paragraphs.insert(
        paragraphs.end(),
        {slowdown_sentence(group, Cause::cache, ", and the misses rise: the cache is to blame, at least in part"),
         slowdown_sentence(group, Cause::not_cache, ", but the misses do not rise: look to bandwidth or the clock"),
         slowdown_sentence(group, Cause::unknown, ". No count of misses tells whether the cache is to blame")});
    std::string text;
    for (const std::string& paragraph : paragraphs)
        if (!paragraph.empty()) text += wrapped(paragraph, 0);
    return text + three_ways(group);
}

} // namespace torusbench::results
