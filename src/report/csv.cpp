#include "report/csv.hpp"

#include "report/json.hpp"

namespace torusbench {
namespace {

struct Column {
    std::string name;
    Json::json_pointer source;
};

std::vector<Column> columns_of(const RunRecord& run) {
    const Json::json_pointer root;
    std::vector<Column> columns;
    const auto same_names = [&](const char* names) {
        for (const std::string& name : split(names, ' ')) columns.push_back({name, root / name});
    };
    const auto estimate = [&](const std::string& name, const char* path, const char* value) {
        const Json::json_pointer source(path);
        columns.push_back({name, source / value});
        for (const char* end : {"ci_low", "ci_high"}) columns.push_back({name + "_" + end, source / end});
    };
    same_names("workload variant baseline grid mode levels precision halo cache state_bytes active corunner ranks "
               "threads parameters points bytes flops samples noisy");
    estimate("seconds", "/seconds", "median");
    estimate("solo_seconds", "/solo_seconds", "median");
    same_names("slowdown slowdown_ci_low slowdown_ci_high slowdown_cause");
    estimate("speedup_solo", "/speedup/solo", "ratio");
    estimate("speedup_loaded", "/speedup/loaded", "ratio");
    same_names(
        "ns_per_point bytes_per_second flops_per_second limit_bytes_per_second limit_fraction max_error checksum");
    columns.push_back({"corunner_bytes_per_second", root / "corunners" / "bytes_per_second"});
    columns.push_back({"steps", root / "details" / "steps"});
    const auto of_exchanges = [&](const std::string& name) {
        columns.push_back({"halo_" + name, root / "details" / "exchanges" / name});
    };
    for (const auto& part : exchange_parts) of_exchanges(std::string(part.first) + "_seconds");
    for (const auto& part : volume_parts) of_exchanges(part.first);
    estimate("overlap_hidden", "/details/overlap/hidden", "share");
    auto events = run.events; // a resumed run may list them in another order
    std::ranges::sort(events, {},
                      [](const Event& event) { return std::tuple(event.level.empty(), event.level, event.name); });
    for (const Event& event : events) {
        Names figures{"per_point", "solo_per_point"};
        if (!event.level.empty()) figures.emplace_back("traffic_over_compulsory");
        for (const std::string& figure : figures)
            columns.push_back({event.name + "_" + figure, root / "counters" / event.name / figure});
    }
    columns.push_back({"strided_fraction", root / "details" / "strided_fraction"});
    if (run.options.contains("budget"))
        for (const char* key : {"stage", "outcome", "candidate", "seconds"})
            columns.push_back({std::string("search_") + key, root / "search" / key});
    return columns;
}

std::string cell_of(const Json& value) {
    if (value.is_null()) return {};
    if (value.is_object()) return csv_text(to_text(values_of(value)));
    return value.is_string() ? csv_text(value) : value.dump();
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

std::string csv_header(const RunRecord& run) {
    Names cells = names_of(columns_of(run));
    std::ranges::transform(cells, cells.begin(), csv_text);
    return join(cells, ",") + "\n";
}

std::string csv_row(const std::string& case_line, const RunRecord& run) {
    Json record = Json::parse(case_line);
    record["ranks"] = run.places.size();
    record["threads"] = run.threads;
    if (!record.at("seconds").is_null()) record["samples"] = record.at("seconds").at("samples").size();
    Names cells;
    for (const Column& column : columns_of(run))
        cells.push_back(record.contains(column.source) ? cell_of(record.at(column.source)) : "");
    return join(cells, ",") + "\n";
}

} // namespace torusbench
