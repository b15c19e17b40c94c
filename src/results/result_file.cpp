#include "results/result_file.hpp"

#include "base/error.hpp"
#include "results/json.hpp"

#include <filesystem>
#include <fstream>
#include <set>

namespace torusbench::results {
namespace {

Json warnings_json(const std::vector<Warning>& warnings) {
    Json list = Json::array();
    for (const Warning& warning : warnings) list.push_back({{"code", warning.code}, {"message", warning.message}});
    return list;
}

Json shares_json(const Event& event) {
    Json shares = Json::object();
    for (const auto& [move, share] : event.seen) shares[join(split(name_of(move), ' '), "_")] = share;
    for (const auto& [level, share] : event.seen_warm) shares[lower_case(level) + "_hits"] = share;
    return shares;
}

Json stream_check_json(const std::vector<Event>& events) {
    Json all = Json::object();
    for (const Event& event : events)
        if (!event.seen.empty()) all[event.name] = shares_json(event);
    return all;
}

Json trials_json(const std::vector<Event>& tried) {
    Json all = Json::array();
    for (const Event& event : tried)
        all.push_back({{"event", event.name},
                       {"for", event.role()},
                       {"terms", event.terms},
                       {"shares", shares_json(event)},
                       {"flaw", text_or_null(event.flaw)}});
    return all;
}

Json model_json(const std::optional<SocketModel>& model) {
    if (!model) return {};
    const auto cache = [](const CacheGeometry& geometry) {
        return Json{{"bytes", geometry.bytes}, {"ways", geometry.ways}, {"line_bytes", cache_line}};
    };
    return {{"model", "socket"},
            {"machine", model->machine},
            {"ranks_per_l3", model->ranks_per_l3},
            {"l1", cache(model->l1)},
            {"l2", cache(model->l2)},
            {"whole_l3", cache(model->l3)},
            {"l3_share", cache({model->l3.bytes / model->ranks_per_l3, model->l3.ways})},
            {"l3_policy", model->l3_is_inclusive ? "inclusive" : "victim"}};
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
    for (std::size_t rank = 0; rank < run.places.size(); ++rank) json["placement"].push_back(place_json(rank, run));
    return json;
}

Error refusal(const std::string& path, const std::string& reason) {
    return bad_input("cannot resume '{}': {}. Name another file with --output", path, reason);
}

/// An option's values, with each input's digest in the place of its name.
std::set<std::string> by_content(const Json& run, const std::string& option) {
    const Json value = run.at("options").value(option, Json());
    if (!value.is_string()) return {value.dump()};
    std::set<std::string> contents;
    for (const std::string& item : option == "fields" ? Names{value} : split(value.get<std::string>(), ','))
        contents.insert(run.at("inputs").value(item, item));
    return contents;
}

void check_same_run(const std::string& path, const Json& stored, const RunRecord& run) {
    if (stored.at("format_version") != result_format_version)
        throw refusal(path, fmt::format("it has format version {}, and this bench_mpi writes {}",
                                        stored.at("format_version").dump(), result_format_version));
    if (!stored.at("simulation").is_null()) throw refusal(path, "it holds simulated counts");
    if (stored.at("options").contains("budget")) throw refusal(path, "it holds a search of tune");

    const Json now = Json::parse(run_line(run));
    const auto compare = [&](const char* kind, const std::string& part, const Names& keys) {
        const Json::json_pointer at(part);
        for (const std::string& key : keys)
            if (const Json then = stored.at(at).value(key, Json()); then != now.at(at).at(key))
                throw refusal(path, fmt::format("it is from {}, with {} {} where this run has {}", kind, key,
                                                then.dump(), now.at(at).at(key).dump()));
    };
    compare("another launch", "", {"ranks", "threads"});
    compare("another type of machine", "/machine",
            {"cpu", "architecture", "sockets", "cores", "hardware_threads", "l1_bytes", "l2_bytes", "l3_bytes"});
    compare("another placement", "/machine", {"nodes", "ranks_per_l3"});
    compare("another build", "/build", {"version", "compiler", "flags", "vector_target", "mpi"});
    compare("another launch", "/machine", {"memory_policy", "mpi_settings"});
    for (const auto& [name, digest] : run.inputs)
        if (stored.at("inputs").value(name, digest) != digest)
            throw refusal(path, fmt::format("'{}' has changed since it was written{}", name,
                                            contains(split(now.at("options").value("kernel", ""), ','), name)
                                                ? ", or its compiler's command has"
                                                : ""));
    // Last, since footprints follow from the others.
    for (const std::string& option : keys_of(run.options))
        if (by_content(stored, option) != by_content(now, option)) compare("other options", "/options", {option});
}

/// Whether a write that was cut short can have left this at the start of a file. A crash may leave zeros.
bool is_torn_run_line(std::string_view line) {
    constexpr std::string_view start = R"({"record":"run")";
    line = line.substr(0, line.find_last_not_of('\0') + 1);
    return start.starts_with(line) || line.starts_with(start);
}

} // namespace

std::string run_line(const RunRecord& run, bool resumes) {
    return line_of({{"record", resumes ? "resume" : "run"},
                    {"format_version", result_format_version},
                    {"command", run.command},
                    {"options", json_of(run.options)},
                    {"inputs", run.inputs},
                    {"started", run.started},
                    {"ranks", run.places.size()},
                    {"threads", run.threads},
                    {"build", json_of(run.build)},
                    {"machine", machine_json(run)},
                    {"stream_check", stream_check_json(run.events)},
                    {"event_trials", trials_json(run.tried)},
                    {"simulation", model_json(run.model)},
                    {"warnings", warnings_json(run.warnings)}});
}

std::string end_line(const std::vector<Warning>& warnings, const std::optional<std::string>& error) {
    return line_of({{"record", "end"},
                    {"complete", !error},
                    {"error", text_or_null(error.value_or(""))},
                    {"warnings", warnings_json(warnings)}});
}

StoredResult read_to_resume(const std::string& path, const RunRecord& run) {
    StoredResult stored;
    if (!std::filesystem::exists(path)) return stored;
    if (!std::filesystem::is_regular_file(path)) throw refusal(path, "it is no ordinary file");
    std::ifstream file(path, std::ios::binary);
    if (!file) throw refusal(path, system_error_text());

    int number = 0;
    for (std::string line; std::getline(file, line);) {
        ++number;
        const bool is_first = stored.whole_bytes == 0;
        stored.size += std::ssize(line) + (file.eof() ? 0 : 1);
        if (line.find_first_not_of(" \r") == std::string::npos) continue;
        try {
            const Json record = Json::parse(line);
            if (is_first && record.at("record") != "run") throw refusal(path, "it does not start with a run's record");
            if (is_first) check_same_run(path, record, run);
            if (record.at("record") == "case") identity_in(stored.case_lines.emplace_back(line));
            stored.complete = record.at("record") == "end" && record.at("complete") == true;
        } catch (const Json::exception& error) {
            const bool is_torn = dynamic_cast<const Json::parse_error*>(&error) != nullptr && file.eof();
            if (is_torn && (!is_first || is_torn_run_line(line))) break;
            throw refusal(path, fmt::format("line {} is no record of bench_mpi in UTF-8", number));
        }
        stored.whole_bytes = stored.size;
        stored.lacks_newline = file.eof();
    }
    return stored;
}

} // namespace torusbench::results
