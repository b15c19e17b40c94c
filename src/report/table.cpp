#include "report/table.hpp"

#include "report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace torusbench {
namespace {

const char* mark(const Estimate& seconds) { return seconds.has_interval() && !seconds.precise() ? "*" : ""; }

std::string footprint_sentence(GroupRecords group, const RunRecord& run) {
    const auto compulsory = static_cast<double>(group.front().ranks.front().traffic.bytes());
    const double bytes =
        compulsory +
        static_cast<double>(std::ranges::max_element(group, {}, &CaseRecord::intermediates)->intermediates);
    const std::string footprint = "Rank 0 works on " + format_bytes(compulsory) +
                                  (bytes > compulsory ? ", or with intermediates up to " + format_bytes(bytes) : "");
    const auto share = static_cast<double>(l3_share(run.places, 0, run.threads));
    if (share == 0) return footprint + ".";
    const std::string multiple = bytes <= share ? fmt::format("{:.0f}% of", std::ceil(100 * bytes / share))
                                                : fmt::format("{:.1f} times", bytes / share);
    const std::string comparison =
        fmt::format("{}, {} its {} share of the L3", footprint, multiple, format_bytes(share));
    if (bytes <= share) return comparison + ": repeated calls find their data there, which a model step would not.";
    return comparison +
           (std::ranges::any_of(group, [](const CaseRecord& record) { return record.slowdown().has_value(); })
                ? ": a slowdown is cache and memory bandwidth together."
                : ".");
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
    return wrapped(fmt::format("{}; {} over {}, {} cache{}", problem_title(problem, record.grid),
                               problem.mode == Mode::partition ? "partitioned" : "replicated",
                               counted(std::ssize(record.ranks), "rank"), problem.cache, common_halo(group))) +
           wrapped(footprint_sentence(group, run), 0) +
           wrapped(fmt::format("The streaming limit for the compulsory bytes is {}{} GB/s ({} stores).",
                               three_digits(record.limit.bytes_per_second() / 1e9), mark(record.limit.seconds),
                               to_text(record.limit.parameters.at("stores"))));
}

std::string per_point(const CaseRecord& record, std::size_t counter) {
    const CounterRecord& counts = record.counters[counter];
    return counts.available() ? three_digits(record.per_point(counts.total())) : "-";
}

std::string figures(GroupRecords group) {
    const TimeUnit time = time_unit_for(gain_of(group).best->seconds().value);
    const auto& counters = group.front().counters;
    std::vector<Names> rows{{"variant", time.name, "95% interval", "ns/point", "GB/s", "limit", "slowdown"}};
    for (const CounterRecord& counter : counters)
        if (!counter.event.level.empty()) rows.front().push_back(counter.event.level + "/pt");

    for (const CaseRecord& record : group) {
        const Estimate seconds = record.seconds();
        const auto slowdown = record.slowdown();
        Names row{time(seconds.value),
                  seconds.has_interval() ? fmt::format("{}-{}{}", time(seconds.low), time(seconds.high), mark(seconds))
                                         : "-",
                  three_digits(record.nanoseconds_per_point()),
                  three_digits(record.bytes_per_second() / 1e9),
                  fmt::format("{:.0f}%", 100 * record.limit_fraction()),
                  slowdown ? fmt::format("{:.2f}x{:1}", slowdown->value, mark(*record.solo_seconds())) : "-"};
        for (std::size_t n = 0; n < counters.size(); ++n)
            if (!counters[n].event.level.empty()) row.push_back(per_point(record, n));
        add_case_row(rows, record, group, row);
    }
    return aligned(rows, "<><>>>>>>>");
}

/// Events outside the cache set have long names, so each gets a table of its own.
std::string named_event(GroupRecords group, std::size_t counter) {
    std::vector<Names> rows{{group.front().counters[counter].event.name + ", per call"},
                            {"variant", "total", "least rank", "most rank", "per point"}};
    for (const CaseRecord& record : group) {
        const CounterRecord& counts = record.counters[counter];
        const auto count = [&](double value) { return counts.available() ? three_digits(value) : "-"; };
        add_case_row(rows, record, group,
                     {count(counts.total()), count(counts.extremes().first), count(counts.extremes().second),
                      per_point(record, counter)});
    }
    return "\n" + aligned(rows, "<>>>>");
}

} // namespace

std::string problem_title(const Problem& problem, const std::string& grid) {
    return fmt::format("{} on {}, {}, {}{}", problem.workload, grid, counted(problem.levels, "level"),
                       name_of(problem.precision),
                       problem.parameters.empty() ? "" : ", " + to_text(problem.parameters));
}

std::string group_table(GroupRecords group, const RunRecord& run) {
    std::string text = heading(group, run) + "\n" + figures(group);
    if (group.front().seconds().has_interval() && std::ranges::any_of(group, &CaseRecord::noisy))
        text += "* noisy: rests on a time that is not known to within 5%\n";
    for (std::size_t n = 0; n < run.events.size(); ++n)
        if (run.events[n].level.empty() && run.events[n].unavailable.empty()) text += named_event(group, n);
    return text;
}

} // namespace torusbench
