#include "results/tables.hpp"

#include "base/index.hpp"
#include "results/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace torusbench::results {
namespace {

const char* mark(const Estimate& figure) { return figure.has_interval() && !figure.precise() ? "*" : ""; }

std::string footprint_sentence(GroupRecords group, const RunRecord& run) {
    const Traffic& traffic = group.front().ranks.front().traffic;
    Bytes beyond = std::ranges::max_element(group, {}, &CaseRecord::intermediates)->intermediates;
    const char* cause = "intermediates";
    for (const CaseRecord& record : group)
        if (const auto matrix = record.details.find("matrix_bytes_per_rank"); matrix != record.details.end()) {
            beyond = std::max(beyond, std::get<Index>(matrix->second) - traffic.constant);
            cause = "its stored matrix";
        }
    const auto bytes = static_cast<double>(traffic.bytes() + beyond);
    const std::string footprint = "Rank 0 works on " + format_bytes(traffic.bytes()) +
                                  (beyond > 0 ? fmt::format(", or with {} up to {}", cause, format_bytes(bytes)) : "");
    if (const Values& details = group.front().details; details.contains("device"))
        return fmt::format("{}, on a GPU with {} of L2: {}.", footprint,
                           format_bytes(std::get<Index>(details.at("device_l2_bytes"))), to_text(details.at("device")));
    const Problem& problem = group.front().measured.problem;
    const auto share = static_cast<double>(Roles(run.places, problem.load).l3_share(run.threads));
    if (share == 0) return footprint + ".";
    const std::string multiple = bytes <= share ? fmt::format("{:.0f}% of", std::ceil(100 * bytes / share))
                                                : fmt::format("{:.1f} times", bytes / share);
    const std::string comparison =
        fmt::format("{}, {} its {} share of the L3", footprint, multiple, format_bytes(share));
    if (!problem.load.corunner.empty()) return comparison + ".";
    if (bytes <= share && problem.cache == CacheState::warm)
        return comparison + ": repeated calls find their data there, which a model step would not.";
    if (bytes > share &&
        std::ranges::any_of(group, [](const CaseRecord& any) { return any.ratios.slowdown.has_value(); }))
        return comparison + ": a slowdown can be cache, memory bandwidth or both.";
    return comparison + ".";
}

/// A co-runner is then not the only load, which spoils `spin` as a control.
std::string other_l3s_sentence(const CaseRecord& record, const RunRecord& run) {
    const auto others =
        std::ranges::count(record.ranks, 0, [&](const RankRecord& rank) { return run.places[rank.rank].node; }) - 1;
    if (record.corunners.empty() || others == 0) return {};
    return wrapped(fmt::format("The slowdown also comes from {} on the node's other L3s. --active {} leaves them out.",
                               counted(others, "measured rank"),
                               Roles(run.places, record.measured.problem.load).corunners_on_l3_of(0) + 1),
                   0);
}

/// Nothing if the rows name the strategies.
std::string common_halo(GroupRecords group) {
    const Case& first = group.front().measured;
    const bool same =
        std::ranges::all_of(group, [&](const CaseRecord& record) { return record.measured.halo == first.halo; });
    return same && first.times_halo() ? ", halo " + first.halo : "";
}

std::string heading(GroupRecords group, const RunRecord& run) {
    const CaseRecord& record = group.front();
    const Problem& problem = record.measured.problem;
    return wrapped(problem_title(problem, record.grid) +
                   (sweeps_one_variant(group) ? "; " + record.measured.variant : "")) +
           wrapped(fmt::format("  {} over {}, {}{}", problem.mode == Mode::partition ? "partitioned" : "replicated",
                               counted(std::ssize(run.places), "rank"), conditions_title(problem), common_halo(group)));
}

std::string absent_ranks_sentence(GroupRecords group) {
    const CaseRecord& first = group.front();
    const auto parts = first.details.find("parts");
    if (parts == first.details.end()) return {};
    const Names running = split(to_text(parts->second), ',');
    const int job = first.measured.problem.job_ranks;
    std::string text = fmt::format("The ranks run {} of the job's {}. Halos from the absent ranks are filled once, so "
                                   "those exchanges are not timed",
                                   running.size() > 4 ? fmt::format("{} neighbouring parts", running.size())
                                                      : (running.size() == 1 ? "part " : "parts ") + listed(running),
                                   job);
    const HaloVolume volume = group[fastest_of(group)].exchanges().volume;
    const auto absent = static_cast<double>(volume.bytes_from_absent_ranks);
    const auto timed = static_cast<double>(volume.bytes_sent() + volume.bytes_to_self);
    if (absent > 0) text += fmt::format(": {:.0f}% of the bytes", 100 * absent / (absent + timed));
    return wrapped(text + ".", 0);
}

std::string halo_rows_sentence(GroupRecords group) {
    std::map<Index, Names> by_rows;
    for (const CaseRecord& record : group)
        if (const auto rows = record.details.find("halo_rows"); rows != record.details.end())
            by_rows[std::get<Index>(rows->second)].push_back(label_of(record, group));
    Names deeper;
    for (const auto& [rows, labels] : by_rows)
        if (rows > 1)
            deeper.push_back(fmt::format("{} rows{}", rows,
                                         by_rows.size() == 1  ? ""
                                         : labels.size() <= 2 ? " for " + listed(labels)
                                                              : " in " + counted(std::ssize(labels), "case")));
    if (deeper.empty()) return {};
    return wrapped(
        fmt::format("ICON's halo has one row of cells. The program reads further, so it gets {}.", listed(deeper)), 0);
}

std::string limit_sentence(const LimitRecord& limit) {
    return wrapped(fmt::format("The streaming limit for the compulsory bytes is {}{} GB/s ({} stores).",
                               three_digits(limit.bytes_per_second() / 1e9), mark(limit.seconds()),
                               to_text(limit.parameters.at("stores"))));
}

std::string against_fastest(const CaseRecord& record, GroupRecords group) {
    if (group.size() == 1 || !competes(record, group) || strategies_send_nothing(group)) return "-";
    const Comparison speed = versus_fastest(record);
    return &group[speed.against] == &record ? "the fastest"
                                            : fmt::format("{:.2f}x {}", speed.value, name_of(speed.verdict));
}

std::string share_of_limit(const std::optional<Ratio>& share) {
    if (!share) return "-";
    return share->value < 0.01 ? "<1% " : fmt::format("{:.0f}%{:1}", 100 * share->value, mark(*share));
}

std::string figures(GroupRecords group) {
    const TimeUnit time = time_unit_for(group[fastest_of(group)].seconds().value);
    std::vector<Names> rows{{"variant", "speed", time.name, "95% interval", "ns/point", "GB/s", "limit", "slowdown"}};
    for (const CaseRecord& record : group) {
        const Estimate seconds = record.seconds();
        const auto& slowdown = record.ratios.slowdown;
        add_case_row(rows, record, group,
                     {against_fastest(record, group), time(seconds.value),
                      seconds.has_interval()
                          ? fmt::format("{}-{}{}", time(seconds.low), time(seconds.high), mark(seconds))
                          : "-",
                      three_digits(record.nanoseconds_per_point()), three_digits(record.bytes_per_second() / 1e9),
                      share_of_limit(record.ratios.limit_fraction),
                      slowdown ? fmt::format("{:.2f}x{:1}", slowdown->value, mark(*slowdown)) : "-"});
        if (const auto kernel = record.details.find("kernel"); kernel != record.details.end())
            rows.push_back(
                {fmt::format("  {}, compiled by {}", to_text(kernel->second), to_text(record.details.at("compiler")))});
        if (const auto share = record.details.find("strided_fraction"); share != record.details.end())
            rows.push_back({fmt::format("  {:.1f}% of its points are computed with strides",
                                        100 * std::get<double>(share->second))});
    }
    return tabulated(rows, "<<><>>>>");
}

std::string corunner_table(GroupRecords group) {
    if (group.front().corunners.empty()) return {};
    std::vector<Names> rows{{"beside", "all co-runners", "least", "most"}};
    for (const CaseRecord& record : group) {
        const auto [least, most] = std::ranges::minmax(record.corunners, {}, &CorunnerRecord::bytes_per_second);
        add_case_row(rows, record, group,
                     {three_digits(record.corunner_bytes_per_second() / 1e9),
                      three_digits(least.bytes_per_second / 1e9), three_digits(most.bytes_per_second / 1e9)});
    }
    return titled(fmt::format("GB/s of the co-runners, of which the first works on {}:",
                              format_bytes(group.front().corunners.front().bytes)),
                  rows);
}

std::string effort(const SearchStep& step) {
    const SearchCounts counts = step.counts.value_or(SearchCounts{});
    return fmt::format("In {:.0f} s, the search verified and timed {}, and dropped {} of them after a few samples. It "
                       "passed over {} that cannot run and {} that the cache sizes rule out. {}",
                       step.seconds, counted(counts.tried, "candidate"), counts.dropped, counts.illegal, counts.pruned,
                       counts.complete ? "No combination is left." : "A larger --budget would try more.");
}

std::string verdict(GroupRecords final) {
    const SearchStep step = final.back().search.value_or(SearchStep{});
    const bool had_rivals = step.counts.value_or(SearchCounts{}).tried > 1;
    if (!step.gain) return had_rivals ? "No candidate beat the default, which stays." : "The default stays.";
    const std::string changes =
        to_text(changed_from(final.front().measured.parameters, final.back().measured.parameters));
    const bool wins = step.outcome == SearchStep::Outcome::leads;
    if (wins)
        return fmt::format("The winner has {}. Measured afresh, it is {} as fast as the default.", changes,
                           with_interval(*step.gain));
    return fmt::format(
        "The default stays. The search's leader has {}, but measured afresh against the default it is {}.", changes,
        with_verdict(*step.gain));
}

std::string pair_table(GroupRecords group, const std::string& change) {
    const bool under_load = group.front().active > 1 || group.front().ranks.size() > 1;
    std::vector<Names> rows{{"variant", under_load ? "under load" : "on one rank", "rank 0 alone"}};
    for (const CaseRecord& record : group) {
        const Ratios& ratios = record.ratios;
        if (record.lineage.change != change || !ratios.speedup) continue;
        add_case_row(rows, record, group,
                     {with_verdict(*ratios.speedup),
                      under_load && ratios.solo_speedup ? with_verdict(*ratios.solo_speedup) : "-"});
        if (const Values theirs = changed_only_in(group[ratios.speedup->against], record); !theirs.empty())
            rows.push_back({"  against " + to_text(theirs)});
    }
    if (rows.size() == 1) return {};
    return fmt::format("\nSpeed-up from {}, like for like:\n{}", change, tabulated(rows, "<<<"));
}

std::string gain_table(GroupRecords group) {
    const CaseRecord& fastest = group[fastest_of(group)];
    std::vector<Names> rows;
    for (const std::size_t step : steps_to_fastest(group)) {
        const CaseRecord& record = group[step];
        const auto& factor = record.ratios.versus_parent;
        if (!factor || record.lineage.change.empty()) continue;
        rows.push_back({record.lineage.change, with_verdict(*factor), "to " + record.measured.variant});
        if (const Values undone = changed_only_in(group[factor->against], record); !undone.empty())
            rows.push_back({"  from " + to_text(undone)});
    }
    if (rows.empty() || !fastest.ratios.versus_production) return {};
    // The fastest may owe nothing to the change that the run is about, which must not go unsaid.
    for (const CaseRecord& record : group)
        if (const auto& speedup = record.ratios.speedup; speedup && &group[speedup->against] == &fastest)
            rows.push_back({record.lineage.change, with_verdict(*speedup), "not used"});
    return fmt::format("\nFrom {} to the fastest, step by step:\n{}",
                       group[fastest.ratios.versus_production->against].lineage.stands_for, aligned(rows, "<<<"));
}

std::string strategy_table(GroupRecords group) {
    const auto ranking = strategy_ranking(group);
    if (ranking.size() < 2 || strategies_send_nothing(group)) return {};
    const Case& best = ranking.front()->measured;
    Values parameters = distinguishing_parameters(*ranking.front(), group);
    parameters.erase("halo");
    std::vector<Names> rows{{"strategy", "against the fastest", "against ICON's"}};
    for (const CaseRecord* record : ranking) {
        const auto& over_icon = record->ratios.versus_icon_halo;
        rows.push_back({record->measured.halo,
                        record == ranking.front() ? "the fastest" : with_verdict(versus_fastest(*record)),
                        over_icon ? with_verdict(*over_icon) : "-"});
    }
    return "\n" +
           wrapped(fmt::format("Strategies by the speed of {}{}:",
                               best.variant == best.halo ? "the exchange" : "the whole call of " + best.variant,
                               parameters.empty() ? "" : " with " + to_text(parameters)),
                   0) +
           tabulated(rows, "<<<");
}

std::string recompute_table(GroupRecords group) {
    std::vector<Names> rows{{"variant", "recomputing is", "messages", "bytes"}};
    for (const CaseRecord& record : group) {
        const auto& gain = record.ratios.versus_exchanging;
        if (!gain) continue;
        const HaloVolume own = record.exchanges().volume;
        const HaloVolume other = group[gain->against].exchanges().volume;
        add_case_row(rows, record, group,
                     {with_verdict(*gain), fmt::format("{} for {}", own.messages, other.messages),
                      fmt::format("{} for {}", format_bytes(own.bytes_sent()), format_bytes(other.bytes_sent()))});
    }
    if (rows.size() == 1) return {};
    return "\nOne deeper halo with redundant work, for the exchanges between stages:\n" + tabulated(rows, "<<>>");
}

} // namespace

std::string problem_title(const Problem& problem, const std::string& grid) {
    Names parts{problem.workload + " on " + grid,
                problem.partition == PartitionChoice{} ? "" : "partition " + name_of(problem.partition),
                problem.job_ranks > 0 ? "cut for " + counted(problem.job_ranks, "rank") : "",
                problem.has_levels ? counted(problem.levels, "level") : "",
                name_of(problem.precision),
                to_text(problem.parameters)};
    std::erase(parts, "");
    return join(parts);
}

std::string conditions_title(const Problem& problem) {
    Names parts{name_of(problem.cache) + " cache"};
    if (problem.cache == CacheState::step)
        parts.back() += fmt::format(" with {} of state", format_bytes(problem.state_bytes));
    if (problem.load.active > 0) parts.push_back(fmt::format("{} active per node", problem.load.active));
    if (!problem.load.corunner.empty()) parts.push_back("co-runner " + problem.load.corunner);
    return join(parts);
}

std::string group_report(GroupRecords group, const RunRecord& run) {
    const CaseRecord& first = group.front();
    if (run.model)
        return wrapped(problem_title(first.measured.problem, first.grid)) +
               wrapped(
                   fmt::format("  on each rank, {}{}", conditions_title(first.measured.problem), common_halo(group))) +
               simulated_report(group) + halo_rows_sentence(group);
    const std::string footprint = wrapped(footprint_sentence(group, run), 0) + other_l3s_sentence(first, run) +
                                  absent_ranks_sentence(group) + halo_rows_sentence(group);
    const std::string findings = first.search ? search_findings(group) : group_findings(group);
    const std::string table = figures(group) + limit_sentence(first.limit);
    const bool has_marks = table.find("* ") != std::string::npos || table.find("*\n") != std::string::npos;
    return heading(group, run) + (findings.empty() ? "" : "\n") + findings + "\n" + table + footprint +
           (has_marks ? "* not known to within 5%\n" : "") + (first.search ? "" : ratio_tables(group)) +
           corunner_table(group) + counter_tables(group) + phase_tables(group);
}

std::string search_progress(const CaseRecord& record, Values& leader) {
    const SearchStep step = record.search.value_or(SearchStep{});
    const Values changes = changed_from(leader, record.measured.parameters);
    if (step.outcome != SearchStep::Outcome::leads || changes.empty()) return {};
    leader = record.measured.parameters;
    return wrapped(fmt::format("{:5.0f} s: {} ns/point with {}{}", step.seconds,
                               three_digits(record.nanoseconds_per_point()), step.candidate == 0 ? "the default, " : "",
                               to_text(changes)),
                   9);
}

std::string search_findings(GroupRecords final) {
    return wrapped(verdict(final), 0) + wrapped(effort(final.front().search.value_or(SearchStep{})), 0);
}

std::string ratio_tables(GroupRecords group) {
    std::string text;
    Names changes;
    for (const CaseRecord& record : group)
        if (record.ratios.speedup && !contains(changes, record.lineage.change))
            text += pair_table(group, changes.emplace_back(record.lineage.change));
    return text + gain_table(group) + strategy_table(group) + recompute_table(group);
}

} // namespace torusbench::results
