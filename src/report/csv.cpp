#include "report/csv.hpp"

#include <fmt/core.h>

#include <utility>

namespace torusbench {
namespace {

struct Row {
    Names header;
    Names cells;

    void text(const std::string& name, const std::string& value) {
        header.push_back(csv_text(name));
        cells.push_back(csv_text(value));
    }
    template <class Number>
    void number(const std::string& name, Number value, bool measured = true) {
        header.push_back(csv_text(name));
        cells.push_back(measured ? fmt::format("{}", value) : "");
    }
    void estimate(const std::string& name, const std::optional<Estimate>& measured) {
        const Estimate shown = measured.value_or(Estimate{});
        number(name, shown.value, measured.has_value());
        number(name + "_ci_low", shown.low, shown.has_interval());
        number(name + "_ci_high", shown.high, shown.has_interval());
    }
};

Row row_of(const CaseRecord& record, GroupRecords group, const RunRecord& run) {
    const Problem& problem = record.measured.problem;
    const auto speedup = speedup_of(record, group);
    Row row;
    row.text("workload", problem.workload);
    row.text("variant", record.measured.variant);
    row.text("baseline", record.lineage.baseline);
    row.text("grid", record.grid);
    row.text("mode", name_of(problem.mode));
    row.number("levels", problem.levels);
    row.text("precision", name_of(problem.precision));
    row.text("halo", record.measured.halo);
    row.text("cache", problem.cache);
    row.number("ranks", record.ranks.size());
    row.number("threads", run.threads);
    row.text("parameters", to_text(record.measured.parameters));
    row.number("points", record.traffic().points);
    row.number("bytes", record.traffic().bytes());
    row.number("flops", record.traffic().flops);
    row.number("samples", record.seconds().samples);
    row.number("noisy", record.noisy());
    row.estimate("seconds", record.seconds());
    row.estimate("solo_seconds", record.solo_seconds());
    row.estimate("slowdown", record.slowdown());
    row.estimate("speedup_solo", speedup ? speedup->solo : std::nullopt);
    row.estimate("speedup_loaded", speedup ? std::optional(speedup->loaded) : std::nullopt);
    row.number("ns_per_point", record.nanoseconds_per_point());
    row.number("bytes_per_second", record.bytes_per_second());
    row.number("limit_bytes_per_second", record.limit.bytes_per_second());
    row.number("limit_fraction", record.limit_fraction());
    row.number("max_error", record.max_error);
    row.number("checksum", record.checksum);
    const Phase exchanges = record.exchanges();
    for (const auto& [name, part] : exchange_parts)
        row.number(fmt::format("halo_{}_seconds", name), exchanges.seconds.*part, record.measured.times_halo());
    for (const auto& [name, part] : volume_parts)
        row.number(fmt::format("halo_{}", name), exchanges.volume.*part, record.measured.times_halo());
    row.estimate("overlap_hidden", record.overlap ? std::optional(record.overlap->hidden()) : std::nullopt);
    for (const CounterRecord& counter : record.counters)
        row.number(counter.event.name + "_per_point", record.per_point(counter.total()), counter.available());
    return row;
}

} // namespace

std::string csv_text(const std::string& text) {
    const bool like_formula = text.find_first_of("=+-@\t\r") == 0;
    std::string cell = like_formula ? "'" + text : text;
    if (cell.find_first_of(",\"\r\n") == std::string::npos) return cell;
    std::string quoted = "\"";
    for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

std::string csv_rows(GroupRecords group, const RunRecord& run, bool with_header) {
    std::string text;
    for (const CaseRecord& record : group) {
        const Row row = row_of(record, group, run);
        if (std::exchange(with_header, false)) text += join(row.header, ",") + "\n";
        text += join(row.cells, ",") + "\n";
    }
    return text;
}

} // namespace torusbench
