#include "base/index.hpp"
#include "results/misses.hpp"
#include "results/tables.hpp"
#include "results/terminal.hpp"

#include <fmt/format.h>

#include <numeric>
#include <utility>

namespace torusbench::results {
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

/// What is to be said of the traffic in the table of event `n`.
std::string traffic_notes(GroupRecords group, std::size_t n) {
    Names reasons;
    Names blind_spots;
    const auto note = [](Names& notes, const std::string& text) {
        if (!contains(notes, text)) notes.push_back(text);
    };
    for (const CaseRecord& record : group) {
        const CounterRecord& counter = record.counters[n];
        const double stores = share_of_stores(record, counter.event);
        if (const auto reason = why_no_traffic(record, counter))
            note(reasons, *reason);
        else if (stores != 1 && counter.event.memory != "writes")
            note(blind_spots, fmt::format("{:.0f}% of {}stores", 100 * stores,
                                          contains(record.moves, Move::streaming_store) ? "streaming " : ""));
    }
    std::string text;
    if (!reasons.empty()) text += wrapped("No traffic follows where " + join(reasons, ", or where ") + ".");
    if (!blind_spots.empty())
        text += wrapped("The compulsory bytes include only what it sees of writes: " + listed(blind_spots) + ".");
    return text;
}

std::string miss_table(GroupRecords group, std::size_t n) {
    std::vector<Names> rows{{"variant", "loaded", "over ranks", "rank 0", "alone", "traffic loaded", "traffic alone"}};
    for (const CaseRecord& record : group) {
        const CounterRecord& counter = record.counters[n];
        const bool own = counter.event.scope == EventScope::thread;
        const Names traffic = traffic_cells(record, counter);
        add_case_row(rows, record, group,
                     {per_point(record, counter), spread(record, counter),
                      per_point_of_rank0(record, own ? counter.of_rank(0) : std::nullopt),
                      per_point_of_rank0(record, counter.solo()), traffic[0], traffic[1]});
    }
    const Event& event = group.front().counters[n].event;
    return titled(
               fmt::format("{} per point ({}), and their traffic over the compulsory bytes:", event.role(), event.name),
               rows) +
           traffic_notes(group, n);
}

std::string memory_table(GroupRecords group, std::size_t n) {
    std::vector<Names> rows{{"variant", "MB a call", "GB/s of a socket", "traffic loaded", "traffic alone"}};
    for (const CaseRecord& record : group) {
        const CounterRecord& counter = record.counters[n];
        Names cells{"-", "-"};
        if (const auto bytes = bytes_by_reader(counter); !bytes.empty() && record.corunners.empty()) {
            const auto rate = [&](double own) { return three_digits(own / record.seconds().value / 1e9); };
            const auto [least, most] = std::ranges::minmax(bytes);
            cells = {three_digits(std::accumulate(bytes.begin(), bytes.end(), 0.0) / 1e6),
                     bytes.size() > 1 ? rate(least) + "-" + rate(most) : rate(most)};
        }
        std::ranges::copy(traffic_cells(record, counter), std::back_inserter(cells));
        add_case_row(rows, record, group, cells);
    }
    const Event& event = group.front().counters[n].event;
    return titled(fmt::format("Memory {} ({}), and their traffic over the compulsory bytes:", event.memory, event.name),
                  rows) +
           traffic_notes(group, n);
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
        else if (!event.memory.empty())
            text += memory_table(group, n);
        else
            text += event.level.empty() ? named_event_table(group, n) : miss_table(group, n);
    }
    return text + instruction_table(group, instructions);
}

std::string trial_table(const std::vector<Event>& tried, const std::vector<Event>& chosen) {
    const Names levels{"L1", "L2", "L3"};
    const std::vector moves{Move::load, Move::prefetched_load, Move::store, Move::streaming_store};
    std::vector<Names> rows{{"event", "in L1", "in L2", "in L3", "loads", "prefetched", "stores", "streaming", ""}};
    std::string role;
    for (const Event& event : tried) {
        if (event.seen.empty()) continue;
        if (role != event.role()) rows.push_back({"For " + event.role() + ":"});
        role = event.role();
        Names cells{"  " + event.name};
        const auto add = [&](const auto& shares, const auto& stream) {
            cells.push_back(shares.contains(stream) ? fmt::format("{:.0f}%", 100 * shares.at(stream)) : "-");
        };
        for (const std::string& level : levels) add(event.seen_warm, level);
        for (const Move move : moves) add(event.seen, move);
        const bool is_taken = std::ranges::any_of(chosen, [&](const Event& any) {
            return any.name == event.name && any.role() == role && any.unavailable.empty();
        });
        cells.emplace_back(!event.flaw.empty() ? "wrong" : is_taken ? "taken" : "-");
        // Native names and sums are too long for a column.
        if (constexpr std::size_t room = 32; cells.front().size() > room)
            rows.push_back({std::exchange(cells.front(), "")});
        rows.push_back(cells);
    }
    return titled("What each event counts of loads that stay in a cache, and of streams through memory:", rows);
}

} // namespace torusbench::results
