#include "results/tables.hpp"
#include "results/terminal.hpp"

#include <fmt/format.h>

#include <cmath>

namespace torusbench::results {
namespace {

std::string percent(double share) { return fmt::format("{:.{}f}%", 100 * share, std::abs(share) < 0.0995 ? 1 : 0); }

Names header_of(const CaseRecord& record) {
    Names header = names_of(record.phases());
    header.insert(header.begin(), "variant");
    return header;
}

/// With a column for each case, and the phases of one name summed, since they would not fit a line.
std::string shares_by_name(const std::vector<const CaseRecord*>& records, GroupRecords group) {
    std::vector<Names> rows{{"phase"}};
    std::string legend;
    Names names;
    for (const Phase& phase : records.front()->phases()) add_once(names, phase.name);
    for (const std::string& name : names) rows.push_back({name});
    for (const CaseRecord* record : records) {
        rows.front().push_back(fmt::format("({})", rows.front().size()));
        legend += wrapped(fmt::format("  {} {}", rows.front().back(), label_of(*record, group)), 6);
        for (Names& row : std::span(rows).subspan(1)) {
            double share = 0;
            for (const Phase& phase : record->phases())
                share += phase.name == row.front() ? record->share_of(phase) : 0;
            row.push_back(percent(share));
        }
    }
    return titled("Shares of a call, by the name of the stage:", rows) + legend;
}

std::string shares_in_order(const std::vector<const CaseRecord*>& records, GroupRecords group) {
    std::vector<Names> rows{header_of(*records.front())};
    for (const CaseRecord* record : records) {
        Names cells;
        for (const Phase& phase : record->phases()) cells.push_back(percent(record->share_of(phase)));
        add_case_row(rows, *record, group, cells);
    }
    return titled("Shares of a call, in its order:", rows);
}

/// A table for each sequence of phases.
std::string shares(GroupRecords group) {
    constexpr std::size_t most_columns = 9;
    const auto is_long = [](const CaseRecord& record) { return record.phases().size() > most_columns; };
    std::vector<std::vector<const CaseRecord*>> tables;
    for (const CaseRecord& record : group) {
        if (record.phases().size() < 2) continue;
        const auto earlier = std::ranges::find_if(tables, [&](const auto& own) {
            return header_of(*own.front()) == header_of(record) && (!is_long(record) || own.size() < most_columns);
        });
        (earlier == tables.end() ? tables.emplace_back() : *earlier).push_back(&record);
    }
    std::string text;
    for (const auto& records : tables)
        text += is_long(*records.front()) ? shares_by_name(records, group) : shares_in_order(records, group);
    return text;
}

TimeUnit unit_of_exchanges(GroupRecords group) {
    double shortest = 1;
    for (const CaseRecord& record : group)
        if (contains(record.phases(), true, &Phase::is_exchange))
            shortest = std::min(shortest, record.exchanges().seconds.total());
    return time_unit_for(shortest);
}

std::string exchanges(GroupRecords group) {
    const TimeUnit time = unit_of_exchanges(group);
    std::vector<Names> rows{{"variant"}};
    for (const auto& part : exchange_parts) rows.front().emplace_back(part.first);
    rows.front().insert(rows.front().end(), {"messages", "within nodes", "between nodes", "to self"});
    for (const CaseRecord& record : group) {
        if (!contains(record.phases(), true, &Phase::is_exchange)) continue;
        const Phase all = record.exchanges();
        Names cells;
        for (const auto& part : exchange_parts) cells.push_back(time(all.seconds.*part.second));
        cells.push_back(std::to_string(all.volume.messages));
        for (const Bytes bytes :
             {all.volume.bytes_within_nodes, all.volume.bytes_between_nodes, all.volume.bytes_to_self})
            cells.push_back(format_bytes(bytes));
        add_case_row(rows, record, group, cells);
    }
    return titled(fmt::format("Exchanges of a call: a rank's mean time in {}, and what all ranks send. `late` is spent "
                              "until the neighbours arrive, and `wait` in the strategy after that.",
                              time.name),
                  rows);
}

std::string overlap(GroupRecords group) {
    const TimeUnit time = unit_of_exchanges(group);
    std::vector<Names> rows{{"variant", "exchanges", "saved", "hidden", "95% interval"}};
    for (const CaseRecord& record : group) {
        if (!record.overlap) continue;
        const Estimate hidden = record.overlap->hidden();
        add_case_row(rows, record, group,
                     {time(record.overlap->exchange), time(record.overlap->saved.value), percent(hidden.value),
                      hidden.has_interval() ? percent(hidden.low) + " to " + percent(hidden.high) : "-"});
    }
    return titled(
        fmt::format("What overlap hides, against calls without it, in {}. Below 0, it costs more than it hides.",
                    time.name),
        rows);
}

std::string pipelines(GroupRecords group) {
    if (!group.front().timed()) return {};
    const TimeUnit time = time_unit_for(group[fastest_of(group)].seconds().value);
    const bool has_steps = group.front().details.contains("steps");
    const bool has_pipeline = !group.front().phases().empty();
    std::vector<Names> rows{{"variant", "GFLOP/s"}};
    if (has_steps) rows.front().emplace_back("steps");
    if (has_pipeline) rows.front().insert(rows.front().end(), {"waiting", "share", "messages", "sent"});
    for (const CaseRecord& record : group) {
        Names cells{three_digits(record.flops_per_second() / 1e9)};
        if (has_steps) cells.push_back(to_text(record.details.at("steps")));
        if (const Phase all = record.exchanges(); has_pipeline)
            cells.insert(cells.end(), {time(all.seconds.total()), percent(record.share_of(all)),
                                       std::to_string(all.volume.messages), format_bytes(all.volume.bytes_sent())});
        add_case_row(rows, record, group, cells);
    }
    return titled(fmt::format("A call's work{}{}:", has_steps ? " until it converges" : "",
                              has_pipeline
                                  ? fmt::format(", a rank's mean wait for the pipeline in {}, and all faces", time.name)
                                  : ""),
                  rows);
}

} // namespace

std::string phase_tables(GroupRecords group) {
    return group.front().measured.problem.is_wavefront ? pipelines(group)
                                                       : shares(group) + exchanges(group) + overlap(group);
}

} // namespace torusbench::results
