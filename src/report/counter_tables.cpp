#include "report/counter_tables.hpp"

#include "core/contains.hpp"
#include "report/misses.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

namespace torusbench {
namespace {

std::string per_point_of_rank0(const CaseRecord& record, std::optional<double> count) {
    return count ? three_digits(record.per_point_of(0, *count)) : "-";
}

std::string times(std::optional<double> factor) { return factor ? fmt::format("{:.2f}x", *factor) : "-"; }

/// Loaded, and then alone.
Names traffic_cells(const CaseRecord& record, const CounterRecord& counter) {
    const auto implied = implied_traffic(record, counter);
    return implied ? Names{times(implied->loaded), times(implied->solo)} : Names{"-", "-"};
}

std::string spread(const CaseRecord& record, const CounterRecord& counter) {
    if (!counter.available() || counter.event.scope != EventScope::thread) return "-";
    std::vector<double> of_ranks;
    for (std::size_t rank = 0; rank < record.ranks.size(); ++rank)
        of_ranks.push_back(record.per_point_of(rank, counter.of_rank(rank).value_or(0)));
    const auto [least, most] = std::ranges::minmax(of_ranks);
    return three_digits(least) + "-" + three_digits(most);
}

std::string miss_table(GroupRecords group, std::size_t n) {
    std::vector<Names> rows{{"variant", "loaded", "over ranks", "rank 0", "alone", "traffic loaded", "traffic alone"}};
    Names reasons;
    for (const CaseRecord& record : group) {
        const CounterRecord& counter = record.counters[n];
        const bool own = counter.event.scope == EventScope::thread;
        const Names traffic = traffic_cells(record, counter);
        add_case_row(rows, record, group,
                     {per_point(record, counter), spread(record, counter),
                      per_point_of_rank0(record, own ? counter.of_rank(0) : std::nullopt),
                      per_point_of_rank0(record, counter.solo()), traffic[0], traffic[1]});
        if (const auto reason = why_no_traffic(record, counter); reason && !contains(reasons, *reason))
            reasons.push_back(*reason);
    }
    const Event& event = group.front().counters[n].event;
    return titled(fmt::format("{} misses per point ({}), and their traffic over the compulsory bytes:", event.level,
                              event.name),
                  rows) +
           (reasons.empty() ? "" : wrapped("No traffic follows where " + join(reasons, ", or where ") + "."));
}

std::string named_event_table(GroupRecords group, std::size_t n) {
    std::vector<Names> rows{{"variant", "total", "least rank", "most rank", "per point"}};
    for (const CaseRecord& record : group) {
        const CounterRecord& counter = record.counters[n];
        const auto count = [&](double value) { return counter.available() ? three_digits(value) : "-"; };
        add_case_row(rows, record, group,
                     {count(counter.total()), count(counter.extremes().first), count(counter.extremes().second),
                      per_point(record, counter)});
    }
    return titled(group.front().counters[n].event.name + ", per call:", rows);
}

std::string instruction_table(GroupRecords group, const std::vector<std::size_t>& columns) {
    if (columns.empty()) return {};
    std::vector<Names> rows{{"variant"}};
    for (const std::size_t n : columns) rows.front().push_back(group.front().counters[n].event.instructions);
    for (const CaseRecord& record : group) {
        Names cells;
        for (const std::size_t n : columns) cells.push_back(per_point(record, record.counters[n]));
        add_case_row(rows, record, group, cells);
    }
    return titled("Instructions per point:", rows);
}

} // namespace

std::string per_point(const CaseRecord& record, const CounterRecord& counter) {
    return counter.available() ? three_digits(record.per_point(counter.total())) : "-";
}

std::string counter_tables(GroupRecords group) {
    std::string text;
    std::vector<std::size_t> instructions;
    for (std::size_t n = 0; n < group.front().counters.size(); ++n) {
        if (std::ranges::none_of(group, [&](const CaseRecord& record) { return record.counters[n].available(); }))
            continue;
        const Event& event = group.front().counters[n].event;
        if (!event.instructions.empty())
            instructions.push_back(n);
        else
            text += event.level.empty() ? named_event_table(group, n) : miss_table(group, n);
    }
    return text + instruction_table(group, instructions);
}

std::string simulated_table(GroupRecords group) {
    std::vector<Names> rows{{"variant", "L1", "whole L3", "L3 share", "traffic whole", "traffic share"}};
    for (const CaseRecord& record : group) {
        const CounterRecord& l3 = record.counters.back();
        const Names traffic = traffic_cells(record, l3);
        add_case_row(rows, record, group,
                     {per_point(record, record.counters.front()), per_point_of_rank0(record, l3.solo()),
                      per_point(record, l3), traffic[1], traffic[0]});
    }
    return titled("Simulated misses per point, and the L3's traffic over the compulsory bytes:", rows);
}

std::string stream_check_table(const std::vector<Event>& events) {
    std::set<Move> moves;
    for (const Event& event : events)
        for (const auto& seen : event.seen) moves.insert(seen.first);
    std::vector<Names> rows{{"event"}};
    for (const Move move : moves) rows.front().push_back(name_of(move));
    for (const Event& event : events) {
        if (event.seen.empty()) continue;
        Names cells{event.level + " " + event.name};
        for (const Move move : moves)
            cells.push_back(event.seen.contains(move) ? fmt::format("{:.0f}%", 100 * event.seen.at(move)) : "-");
        // Native names are too long for a column.
        if (constexpr std::size_t room = 40; cells.front().size() > room)
            rows.push_back({std::exchange(cells.front(), "")});
        rows.push_back(cells);
    }
    return titled("What each miss event sees of a stream of known size:", rows);
}

} // namespace torusbench
