#include "report/result_lines.hpp"

#include "report/json.hpp"

#include <array>

namespace torusbench {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// The only one, or null for a rank that may move between several.
Json single(const std::vector<int>& indices) { return indices.size() == 1 ? Json(indices.front()) : Json(); }

Json warnings_json(const std::vector<Warning>& warnings) {
    Json list = Json::array();
    for (const Warning& warning : warnings) list.push_back({{"code", warning.code}, {"message", warning.message}});
    return list;
}

Json estimate_json(const char* name, const Estimate& estimate) {
    const auto end = [&](double value) { return estimate.has_interval() ? Json(value) : Json(); };
    return {{name, estimate.value}, {"ci_low", end(estimate.low)}, {"ci_high", end(estimate.high)}};
}

Json seconds_json(const std::vector<double>& samples) {
    if (samples.empty()) return {};
    Json json = estimate_json("median", median_of(samples));
    json["samples"] = samples;
    return json;
}

Json speedup_json(const std::optional<Speedup>& speedup) {
    if (!speedup) return {};
    return {{"solo", speedup->solo ? estimate_json("ratio", *speedup->solo) : Json()},
            {"loaded", estimate_json("ratio", speedup->loaded)}};
}

Json phase_json(const Phase& phase) {
    Json json{{"seconds", phase.seconds.total()}};
    if (!phase.is_exchange) return json;
    for (const auto& [name, part] : exchange_parts) json[std::string(name) + "_seconds"] = phase.seconds.*part;
    for (const auto& [name, part] : volume_parts) json[name] = phase.volume.*part;
    return json;
}

Json phases_json(const Phases& phases) {
    Json list;
    for (const Phase& phase : phases) {
        list.push_back({{"name", phase.name}});
        list.back().update(phase_json(phase));
    }
    return list;
}

Json details_json(const CaseRecord& record) {
    Json json = json_of(record.details);
    json["intermediate_bytes_per_rank"] = record.intermediates;
    const Phases phases = record.phases();
    json["phases"] = phases_json(phases);
    for (std::size_t n = 0; n < phases.size(); ++n) json["phases"][n]["share"] = record.share_of(phases[n]);
    json["exchanges"] = record.measured.times_halo() ? phase_json(record.exchanges()) : Json();
    json["overlap"] = nullptr;
    if (record.overlap)
        json["overlap"] = {{"exchange_seconds", record.overlap->exchange},
                           {"saved_seconds", estimate_json("median", record.overlap->saved)},
                           {"hidden", estimate_json("share", record.overlap->hidden())}};
    return json;
}

Json counters_json(const CaseRecord& record) {
    constexpr std::array scopes{"thread", "l3", "socket"};
    Json all = Json::object();
    for (const CounterRecord& counter : record.counters) {
        Json& json = all[counter.event.name];
        if (counter.available())
            json = {{"source", "papi"},
                    {"scope", scopes[static_cast<std::size_t>(counter.event.scope)]},
                    {"total", counter.total()},
                    {"min", counter.extremes().first},
                    {"max", counter.extremes().second},
                    {"per_point", record.per_point(counter.total())}};
        else
            json = {{"unavailable", counter.event.unavailable}};
        if (!counter.event.level.empty()) json["level"] = counter.event.level;
    }
    return all;
}

Json place_json(std::size_t rank, const Place& place) {
    return {{"rank", rank},
            {"host", place.host},
            {"cpus", place.cpus},
            {"l3", single(place.l3s)},
            {"socket", single(place.sockets)}};
}

Json rank_json(const CaseRecord& record, std::size_t rank, const Place& place) {
    Json json = place_json(rank, place);
    json["points"] = record.ranks[rank].traffic.points;
    json["bytes"] = record.ranks[rank].traffic.bytes();
    json["samples"] = record.ranks[rank].samples;
    json["phases"] = phases_json(record.ranks[rank].phases);
    json["counters"] = json["thread_counters"] = Json::object();
    for (const CounterRecord& counter : record.counters) {
        const auto count = counter.of_rank(rank);
        json["counters"][counter.event.name] = count ? Json(*count) : Json();
        if (count && counter.event.scope == EventScope::thread)
            json["thread_counters"][counter.event.name] = counter.counts[rank];
    }
    return json;
}

Json machine_json(const RunRecord& run) {
    const Hardware& hardware = run.places.front().hardware;
    const auto bytes = [](Bytes size) { return size > 0 ? Json(size) : Json(); };
    Json json = json_of(run.system);
    json.update({{"nodes", count_nodes(run.places)},
                 {"sockets", hardware.sockets},
                 {"cores", hardware.cores},
                 {"hardware_threads", hardware.hardware_threads},
                 {"l1_bytes", bytes(hardware.l1_bytes)},
                 {"l2_bytes", bytes(hardware.l2_bytes)},
                 {"l3_bytes", bytes(hardware.l3_bytes)},
                 {"l3_count", hardware.l3_count},
                 {"cores_per_l3", hardware.cores_per_l3},
                 {"ranks_per_l3", ranks_sharing_l3(run.places, 0)},
                 {"l3_share_bytes", bytes(l3_share(run.places, 0, run.threads))}});
    for (std::size_t rank = 0; rank < run.places.size(); ++rank)
        json["placement"].push_back(place_json(rank, run.places[rank]));
    return json;
}

} // namespace

std::string run_line(const RunRecord& run) {
    return line_of({{"record", "run"},
                    {"format_version", result_format_version},
                    {"command", run.command},
                    {"started", run.started},
                    {"ranks", run.places.size()},
                    {"threads", run.threads},
                    {"build", json_of(run.build)},
                    {"machine", machine_json(run)},
                    {"warnings", warnings_json(run.warnings)}});
}

std::string case_line(const CaseRecord& record, GroupRecords group, const RunRecord& run) {
    const Problem& problem = record.measured.problem;
    const Traffic traffic = record.traffic();
    const auto slowdown = record.slowdown();
    Json json{{"record", "case"},
              {"workload", problem.workload},
              {"variant", record.measured.variant},
              {"grid", record.grid},
              {"baseline", text_or_null(record.lineage.baseline)},
              {"parent", text_or_null(record.lineage.parent)},
              {"change", text_or_null(record.lineage.change)},
              {"cache", problem.cache},
              {"mode", name_of(problem.mode)},
              {"levels", problem.levels},
              {"precision", name_of(problem.precision)},
              {"halo", record.measured.halo},
              {"active", ranks_on_node(run.places, 0)},
              {"corunner", nullptr},
              {"seed", problem.seed},
              {"fields", text_or_null(problem.field_file)},
              {"parameters", json_of(record.measured.parameters)},
              {"details", details_json(record)},
              {"points", traffic.points},
              {"bytes", traffic.bytes()},
              {"flops", traffic.flops},
              {"verified", true}, // a case that fails has no record
              {"max_error", record.max_error},
              {"checksum", record.checksum},
              {"expected_values_met", record.met_in_file},
              {"calls_per_sample", record.calls_per_sample},
              {"noisy", record.noisy()},
              {"seconds", seconds_json(record.samples())},
              {"solo_seconds", seconds_json(record.solo_samples)},
              {"slowdown", slowdown ? Json(slowdown->value) : Json()},
              {"speedup", speedup_json(speedup_of(record, group))},
              {"limit_bytes_per_second", record.limit.bytes_per_second()},
              {"limit_fraction", record.limit_fraction()},
              {"limit",
               {{"parameters", json_of(record.limit.parameters)},
                {"bytes", record.limit.bytes},
                {"seconds", estimate_json("median", record.limit.seconds)}}},
              {"counters", counters_json(record)}};
    for (std::size_t rank = 0; rank < record.ranks.size(); ++rank)
        json["per_rank"].push_back(rank_json(record, rank, run.places[rank]));
    return line_of(json);
}

std::string end_line(const std::vector<Warning>& warnings, const std::optional<std::string>& error) {
    return line_of({{"record", "end"},
                    {"complete", !error},
                    {"error", text_or_null(error.value_or(""))},
                    {"warnings", warnings_json(warnings)}});
}

} // namespace torusbench
