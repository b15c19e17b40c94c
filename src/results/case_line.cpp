#include "results/json.hpp"
#include "results/misses.hpp"
#include "results/ratios.hpp"
#include "results/result_file.hpp"

#include <array>
#include <functional>

namespace torusbench::results {
namespace {

template <class T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

Json estimate_json(const char* name, const Estimate& estimate) {
    const auto end = [&](double value) { return estimate.has_interval() ? Json(value) : Json(); };
    return {{name, estimate.value}, {"ci_low", end(estimate.low)}, {"ci_high", end(estimate.high)}};
}

Json seconds_json(const Series& samples) {
    if (samples.empty()) return {};
    const Estimate seconds = time_of(samples);
    Json json = estimate_json("median", seconds);
    json.update({{"rounds", seconds.rounds}, {"preempted", count_preempted(samples)}, {"samples", values_in(samples)}});
    return json;
}

Json ratio_json(const std::optional<Ratio>& ratio) {
    if (!ratio) return {};
    Json json = estimate_json("ratio", *ratio);
    json.update({{"verdict", name_of(ratio->verdict)},
                 {"rounds", ratio->rounds},
                 {"paired", ratio->paired},
                 {"preempted", ratio->preempted}});
    return json;
}

Json comparison_json(const std::optional<Comparison>& comparison, GroupRecords group) {
    if (!comparison) return {};
    const Case& other = group[comparison->against].measured;
    Json json = ratio_json(*comparison);
    json["against"] = {{"variant", other.variant}, {"halo", other.halo}, {"parameters", json_of(other.parameters)}};
    return json;
}

/// A ratio that is a key of the case itself, with its other parts beside it.
Json flat_ratio_json(const std::string& name, const std::optional<Ratio>& ratio) {
    const Json parts = ratio_json(ratio.value_or(Ratio{}));
    Json json;
    for (const auto& [part, value] : parts.items())
        json[part == "ratio" ? name : join({name, part}, "_")] = ratio ? value : Json();
    return json;
}

Json ratios_json(const CaseRecord& record, GroupRecords group) {
    const Ratios& ratios = record.ratios;
    const Json speedup{{"solo", ratio_json(ratios.solo_speedup)}, {"loaded", comparison_json(ratios.speedup, group)}};
    const auto cause = cause_of_slowdown(record);
    Json json{{"speedup", ratios.speedup ? speedup : Json()},
              {"versus_fastest", comparison_json(ratios.versus_fastest, group)},
              {"versus_parent", comparison_json(ratios.versus_parent, group)},
              {"versus_production", comparison_json(ratios.versus_production, group)},
              {"versus_icon_halo", comparison_json(ratios.versus_icon_halo, group)},
              {"versus_exchanging", comparison_json(ratios.versus_exchanging, group)}};
    if (ratios.versus_production) {
        const Lineage& production = group[ratios.versus_production->against].lineage;
        json["versus_production"].update(
            {{"stands_for", production.stands_for}, {"proviso", text_or_null(proviso_of(record, group))}});
    }
    json.update(flat_ratio_json("slowdown", ratios.slowdown));
    json["slowdown_cause"] = cause ? Json(name_of(*cause)) : Json();
    json.update(flat_ratio_json("limit_fraction", ratios.limit_fraction));
    return json;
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
    json["exchanges"] = std::ranges::any_of(phases, &Phase::is_exchange) ? phase_json(record.exchanges()) : Json();
    if (!record.exchanging.empty())
        json["exchanges"]["total_seconds"] = estimate_json("median", time_of(record.exchanging));
    json["overlap"] = nullptr;
    if (record.overlap)
        json["overlap"] = {{"exchange_seconds", record.overlap->exchange},
                           {"saved_seconds", estimate_json("median", record.overlap->saved)},
                           {"hidden", estimate_json("share", record.overlap->hidden())}};
    return json;
}

Json misses_json(const CaseRecord& record, const CounterRecord& counter) {
    const auto implied = implied_traffic(record, counter);
    const double bytes = counter.total() * static_cast<double>(counter.event.bytes_per_count);
    return {{"traffic_bytes", implied ? Json(bytes) : Json()},
            {"traffic_over_compulsory", implied ? Json(implied->loaded) : Json()},
            {"solo_traffic_over_compulsory", implied ? or_null(implied->solo) : Json()},
            {"no_traffic", or_null(why_no_traffic(record, counter))}};
}

Json arrays_json(const CounterRecord& counter) {
    Json json{{"by_array", Json::object()}, {"by_cause", Json::object()}, {"lines_by_array", Json::object()}};
    for (const ArrayMisses& array : counter.by_array) {
        json["by_array"][array.name] = array.total();
        json["by_cause"][array.name] = {
            {"first_touch", array.first_touch}, {"own_rank", array.own_rank}, {"other_ranks", array.other_ranks}};
        json["lines_by_array"][array.name] = array.lines;
    }
    return json;
}

Json counters_json(const CaseRecord& record) {
    constexpr std::array scopes{"thread", "l3", "socket"};
    constexpr std::array sources{"papi", "kernel", "simulated"};
    Json all = Json::object();
    for (const CounterRecord& counter : record.counters) {
        const Event& event = counter.event;
        const auto solo = counter.solo();
        Json& json = all[event.name];
        if (counter.available())
            json = {{"source", sources[static_cast<std::size_t>(event.source)]},
                    {"scope", scopes[static_cast<std::size_t>(event.scope)]},
                    {"total", counter.total()},
                    {"min", counter.extremes().first},
                    {"max", counter.extremes().second},
                    {"per_point", record.per_point(counter.total())},
                    {"solo", or_null(solo)},
                    {"solo_per_point", solo ? Json(record.per_point_of(0, *solo)) : Json()}};
        else
            json = {{"unavailable", event.unavailable}};
        if (!event.level.empty()) json["level"] = event.level;
        if (!event.instructions.empty()) json["instructions"] = event.instructions;
        if (!event.memory.empty()) json["memory"] = event.memory;
        if (!event.memory.empty() && counter.available() && record.corunners.empty())
            json["socket_bytes"] = bytes_by_reader(counter);
        if (event.counts_traffic()) json.update(misses_json(record, counter));
        if (event.source == EventSource::simulated) json.update(arrays_json(counter));
    }
    return all;
}

Json rank_json(const CaseRecord& record, std::size_t rank, const RunRecord& run) {
    Json json = place_json(record.ranks[rank].rank, run);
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

Json corunners_json(const CaseRecord& record, const RunRecord& run) {
    if (record.corunners.empty()) return {};
    Json json{{"parameters", json_of(record.corunner_parameters)},
              {"bytes_per_second", record.corunner_bytes_per_second()}};
    for (const CorunnerRecord& corunner : record.corunners) {
        json["per_rank"].push_back(place_json(corunner.rank, run));
        json["per_rank"].back().update({{"bytes", corunner.bytes}, {"bytes_per_second", corunner.bytes_per_second}});
    }
    return json;
}

/// All that follows from times, which a simulated case has as null.
Json timing_json(const CaseRecord& record) {
    const auto timed = [&](auto figure) { return record.timed() ? Json(std::invoke(figure, record)) : Json(); };
    Json json{{"calls_per_sample", timed(&CaseRecord::calls_per_sample)},
              {"noisy", timed(&CaseRecord::noisy)},
              {"seconds", seconds_json(record.loaded.shared)},
              {"solo_seconds", seconds_json(record.solo)},
              {"ns_per_point", timed(&CaseRecord::nanoseconds_per_point)},
              {"bytes_per_second", timed(&CaseRecord::bytes_per_second)},
              {"flops_per_second", timed(&CaseRecord::flops_per_second)},
              {"limit_bytes_per_second", nullptr},
              {"limit", nullptr}};
    if (const LimitRecord& limit = record.limit; limit.measured()) {
        json["limit_bytes_per_second"] = limit.bytes_per_second();
        json["limit"] = {{"parameters", json_of(limit.parameters)},
                         {"bytes", limit.bytes},
                         {"seconds", estimate_json("median", limit.seconds())}};
    }
    return json;
}

Json search_json(const std::optional<SearchStep>& step) {
    if (!step) return {};
    constexpr std::array stages{"trial", "recheck", "final"};
    constexpr std::array outcomes{"dropped", "behind", "ahead", "leads"};
    Json json{{"stage", stages[static_cast<std::size_t>(step->stage)]},
              {"outcome", outcomes[static_cast<std::size_t>(step->outcome)]},
              {"candidate", step->candidate},
              {"seconds", step->seconds},
              {"gain", ratio_json(step->gain)}};
    if (const auto& counts = step->counts)
        json.update({{"tried", counts->tried},
                     {"dropped", counts->dropped},
                     {"illegal", counts->illegal},
                     {"pruned", counts->pruned},
                     {"complete", counts->complete}});
    return json;
}

Json identity_json(const Case& measured, const std::string& grid, const Digests& digests, int active) {
    const Problem& problem = measured.problem;
    return {{"workload", problem.workload},
            {"variant", measured.variant},
            {"grid", grid},
            {"cache", name_of(problem.cache)},
            {"state_bytes", problem.cache == CacheState::step ? Json(problem.state_bytes) : Json()},
            {"mode", name_of(problem.mode)},
            {"partition", name_of(problem.partition)},
            {"job_ranks", problem.job_ranks > 0 ? Json(problem.job_ranks) : Json()},
            {"levels", problem.levels},
            {"precision", name_of(problem.precision)},
            {"halo", measured.halo},
            {"active", active},
            {"corunner", text_or_null(problem.load.corunner)},
            {"seed", problem.seed},
            {"fields", text_or_null(problem.field_file)},
            {"parameters", json_of(measured.parameters)},
            {"digests", digests}};
}

std::string identity_by_content(Json identity) {
    for (const auto& [option, digest] : identity.at("digests").items())
        if (option != "kernel") (identity.contains(option) ? identity : identity.at("parameters")).at(option) = digest;
    return line_of(identity);
}

} // namespace

std::string case_line(const CaseRecord& record, GroupRecords group, const RunRecord& run) {
    const Traffic traffic = record.traffic();
    Json json{{"record", "case"}};
    json.update(identity_json(record.measured, record.grid, record.digests, record.active));
    const Problem& problem = record.measured.problem;
    const bool sweeps_model_state = problem.cache == CacheState::step && problem.model_state_bytes > 0;
    json.update({{"automatic", record.automatic},
                 {"model_state_bytes", sweeps_model_state ? Json(problem.model_state_bytes) : Json()},
                 {"workload_parameters", keys_of(problem.parameters)},
                 {"has_levels", problem.has_levels},
                 {"baseline", text_or_null(record.lineage.baseline)},
                 {"parent", text_or_null(record.lineage.parent)},
                 {"change", text_or_null(record.lineage.change)},
                 {"details", details_json(record)},
                 {"points", traffic.points},
                 {"bytes", traffic.bytes()},
                 {"flops", traffic.flops},
                 {"verified", true}, // a case that fails has no record
                 {"max_error", record.max_error},
                 {"checksum", record.checksum},
                 {"expected_values_met", record.met_in_file}});
    json.update(timing_json(record));
    json.update(ratios_json(record, group));
    json["search"] = search_json(record.search);
    json["corunners"] = corunners_json(record, run);
    json["counters"] = counters_json(record);
    for (std::size_t rank = 0; rank < record.ranks.size(); ++rank)
        json["per_rank"].push_back(rank_json(record, rank, run));
    return line_of(json);
}

std::string identity_of(const Case& measured, const std::string& grid, const Digests& digests, int active) {
    return identity_by_content(identity_json(measured, grid, digests, active));
}

std::string identity_in(const std::string& case_line) {
    const Json stored = Json::parse(case_line);
    Json identity = identity_json({}, "", {}, 0);
    for (const auto& item : identity.items()) item.value() = stored.at(item.key());
    return identity_by_content(identity);
}

} // namespace torusbench::results
