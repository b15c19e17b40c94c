#include "results/summary.hpp"

#include "base/index.hpp"
#include "results/json.hpp"
#include "results/ratios.hpp"
#include "results/tables.hpp"
#include "results/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace torusbench::results {
namespace {

Names sweep_columns() { return {"partition", "per rank", "levels", "precision", "cache", "active", "co-runner"}; }

std::string slowdown_of(const Json& record) {
    if (record.at("slowdown").is_null()) return "-";
    Estimate slowdown{record.at("slowdown")};
    if (!record.at("slowdown_ci_low").is_null())
        slowdown = {slowdown.value, record.at("slowdown_ci_low"), record.at("slowdown_ci_high"),
                    record.at("slowdown_rounds")};
    return with_interval(slowdown);
}

} // namespace

void Doubts::add(GroupRecords group) {
    for (const CaseRecord& record : group) {
        const auto ratios = record.ratios.all();
        ++cases_;
        noisy_ += record.noisy() ? 1 : 0;
        preempted_ += std::ranges::any_of(ratios, &Ratio::preempted) ? 1 : 0;
        unpaired_ += std::ranges::all_of(ratios, &Ratio::paired) ? 0 : 1;
    }
}

std::vector<Warning> Doubts::warnings() const {
    std::vector<Warning> all;
    const auto add = [&](const char* code, Index count, const char* what, const char* remedy) {
        if (count > 0)
            all.push_back({code, fmt::format("{} in {} of {}. {}", what, count, counted(cases_, "case"), remedy)});
    };
    add("noisy", noisy_, "a time is not known to within 5%",
        "Ratios have intervals of their own. For sharper times, use a quieter machine or a larger --samples");
    add("preempted", preempted_, "ranks lost their cores in most samples, so verdicts are withheld",
        "Give each rank and thread a core that nothing else uses");
    add("unpaired", unpaired_, "the two sides of a ratio did not fit the memory together, and were timed apart,",
        "A smaller problem would give narrower intervals");
    return all;
}

void ContentionSummary::add(const std::string& case_line) {
    const Json record = Json::parse(case_line);
    if (record.at("seconds").is_null()) return;
    const auto text = [&](const char* key, const char* if_null) -> std::string {
        const Json& value = record.at(key);
        return value.is_null() ? if_null : value.is_string() ? value.get<std::string>() : value.dump();
    };
    Entry entry{text("workload", ""),
                text("variant", ""),
                values_of(record.at("parameters")),
                {},
                record.at("per_rank").at(0).at("bytes"),
                {},
                {}};
    for (const std::string name : record.at("automatic"))
        entry.decided[name] = std::exchange(entry.parameters[name], automatic);
    entry.parameters["halo"] = text("halo", "");
    entry.axes = {text("partition", "auto"), format_bytes(entry.bytes), text("levels", ""),      text("precision", ""),
                  text("cache", ""),         text("active", ""),        text("corunner", "same")};
    entry.figures = {three_digits(record.at("ns_per_point")), slowdown_of(record), text("slowdown_verdict", "-"),
                     text("slowdown_cause", "-")};
    has_slowdown_ = has_slowdown_ || !record.at("slowdown").is_null();
    entries_.push_back(std::move(entry));
}

std::string ContentionSummary::text() const {
    if (!has_slowdown_) return {};
    std::vector<std::size_t> varying;
    for (std::size_t n = 0; n < sweep_columns().size(); ++n)
        if (std::ranges::any_of(entries_,
                                [&](const Entry& entry) { return entry.axes[n] != entries_.front().axes[n]; }))
            varying.push_back(n);
    const auto row_of = [&](const Names& place, const Names& figures) {
        Names row{""};
        for (const std::size_t n : varying) row.push_back(place[n]);
        row.insert(row.end(), figures.begin(), figures.end());
        return row;
    };

    std::map<std::string, std::map<Values, std::vector<Entry>>> series;
    const bool has_one_workload =
        std::ranges::count(entries_, entries_.front().workload, &Entry::workload) == std::ssize(entries_);
    for (const Entry& entry : entries_)
        series[(has_one_workload ? "" : entry.workload + ", ") + entry.variant][entry.parameters].push_back(entry);
    std::vector<Names> rows{row_of(sweep_columns(), {"ns/point", "slowdown", "verdict", "cause"})};
    for (auto& [variant, by_parameters] : series)
        for (auto& [parameters, entries] : by_parameters) {
            rows.push_back({variant + (by_parameters.size() > 1 ? " with " + to_text(parameters) : "")});
            std::ranges::stable_sort(entries, {}, &Entry::bytes);
            Values before = entries.front().decided;
            for (const Entry& entry : entries) {
                const Values changed = changed_from(before, entry.decided);
                if (!changed.empty()) rows.push_back({"  from here " + to_text(changed)});
                before = entry.decided;
                rows.push_back(row_of(entry.axes, entry.figures));
            }
        }
    return titled("Where contention starts: rank 0's slowdown against its time alone, with its 95% interval.", rows);
}

void WorkloadRanking::add(GroupRecords group) {
    if (!group.front().timed()) return;
    const auto& gain = group[fastest_of(group)].ratios.versus_production;
    const CaseRecord* layout = nullptr;
    const CaseRecord* fastest_strided = nullptr;
    const CaseRecord* most_gained = nullptr;
    for (const CaseRecord& record : group) {
        const Ratios& own = record.ratios;
        if (record.lineage.change == "layout" && own.versus_parent &&
            (layout == nullptr || own.versus_parent->value > layout->ratios.versus_parent->value))
            layout = &record;
        if (record.lineage.change != "strides" || !own.speedup) continue;
        if (fastest_strided == nullptr || record.seconds().value < fastest_strided->seconds().value)
            fastest_strided = &record;
        if (most_gained == nullptr || own.speedup->value > most_gained->ratios.speedup->value) most_gained = &record;
    }
    if (!gain && layout == nullptr) return;
    const auto figure = [](const CaseRecord* record, std::optional<Comparison> Ratios::*ratio) {
        return record != nullptr && record->ratios.*ratio ? with_interval(*(record->ratios.*ratio)) : "-";
    };
    const Problem& problem = group.front().measured.problem;
    entries_.push_back({problem.workload,
                        problem_title(problem, group.front().grid).substr(problem.workload.size() + 1) + "; " +
                            conditions_title(problem),
                        gain ? gain->value : 1,
                        {problem.workload, figure(&group[fastest_of(group)], &Ratios::versus_production),
                         figure(layout, &Ratios::versus_parent), figure(fastest_strided, &Ratios::speedup),
                         figure(most_gained, &Ratios::speedup)}});
}

std::string WorkloadRanking::text() const {
    if (entries_.empty() ||
        std::ranges::count(entries_, entries_.front().workload, &Entry::workload) == std::ssize(entries_))
        return {};
    std::vector<Entry> ranked = entries_;
    std::ranges::stable_sort(ranked, std::greater{}, &Entry::gain);
    std::vector<Names> rows{{"", "in all", "layout", "strides", "strides at most"}};
    Names problems;
    for (const Entry& first : entries_) {
        if (contains(problems, first.problem)) continue;
        rows.push_back({problems.emplace_back(first.problem)});
        for (const Entry& entry : ranked)
            if (entry.problem == first.problem) rows.push_back(entry.figures);
    }
    return titled(
        "Where strides and layout pay, in the groups above. `in all` is the fastest variant's gain over production "
        "code, and `layout` that of the best layout alone. `strides` is the fastest strided variant's gain over its "
        "partner with tables.",
        rows);
}

} // namespace torusbench::results
