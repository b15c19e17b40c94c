#include "app/commands.hpp"
#include "core/contains.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"
#include "workloads/catalogue.hpp"

namespace torusbench {
namespace {

std::optional<std::string> obstacle_of(const Variant& variant) {
    return variant.obstacle != nullptr ? variant.obstacle() : std::nullopt;
}

Json parameters_json(const std::vector<Parameter>& parameters) {
    Json all = Json::object();
    for (const Parameter& parameter : parameters) {
        Json& json = all[parameter.name];
        json = {{"help", parameter.help}, {"default", json_of(parameter.fallback)}};
        if (!parameter.choices.empty()) json["choices"] = parameter.choices;
        for (const Value& value : parameter.trials) json["trials"].push_back(json_of(value));
        if (parameter.takes_path) json["takes_path"] = true;
        if (parameter.takes_numbers()) json.update({{"min", parameter.least}, {"max", parameter.most}});
    }
    return all;
}

std::string as_json(const Strategies& strategies) {
    Json list;
    for (const Workload& workload : catalogue(strategies)) {
        Json& entry = list["workloads"][workload.name];
        entry = {
            {"summary", workload.summary}, {"variants", names_of(workload.variants)}, {"unavailable", Json::object()}};
        for (const Variant& variant : workload.variants) {
            if (const auto reason = obstacle_of(variant)) entry["unavailable"][variant.name] = *reason;
            entry["parameters"][variant.name] = parameters_json(variant.parameters);
            entry["parameters"][variant.name].update(parameters_json(workload.parameters));
        }
    }
    list["halo_strategies"] = halo_names(strategies);
    return line_of(list);
}

std::string defaults_of(const std::vector<Parameter>& parameters) {
    Values defaults;
    for (const Parameter& parameter : parameters) defaults[parameter.name] = parameter.fallback;
    return to_text(defaults);
}

/// Those of `first` are only referred to, so that they stand once.
std::string variants_of(const Workload& workload, const Workload& first) {
    const auto is_shared = [&](const Variant& variant) {
        return &workload != &first && contains(first.variants, variant.name, &Variant::name);
    };
    const auto last_shared = std::find_if(workload.variants.rbegin(), workload.variants.rend(), is_shared);
    std::vector<Names> rows;
    if (last_shared != workload.variants.rend())
        rows.push_back({fmt::format("  the variants of {} up to {}", first.name, last_shared->name)});
    for (const Variant& variant : workload.variants) {
        if (is_shared(variant)) continue;
        rows.push_back({"  " + variant.name, variant.summary});
        if (const auto reason = obstacle_of(variant))
            rows.push_back({"", "  unavailable: " + *reason});
        else if (!variant.parameters.empty())
            rows.push_back({"", "  " + defaults_of(variant.parameters)});
    }
    if (!workload.parameters.empty()) rows.push_back({"  each with " + defaults_of(workload.parameters)});
    if (workload.default_halo != no_halo) rows.push_back({"  with --halo " + workload.default_halo + " by default"});
    return aligned(rows, "<<");
}

std::string as_text(const Strategies& strategies) {
    const auto workloads = catalogue(strategies);
    std::string text;
    std::map<std::string, std::string> meanings;
    const auto explain = [&](const std::vector<Parameter>& parameters) {
        for (const Parameter& parameter : parameters)
            meanings[parameter.name] = fmt::format("{} ({})", parameter.help, parameter.allowed_values());
    };
    for (const Workload& workload : workloads) {
        text += fmt::format("{}: {}\n{}\n", workload.name, workload.summary, variants_of(workload, workloads.front()));
        explain(workload.parameters);
        for (const Variant& variant : workload.variants) explain(variant.parameters);
    }
    text += "Parameters, for --set:\n";
    for (const auto& [name, meaning] : meanings) text += wrapped(fmt::format("  {:19}{}", name, meaning), 21);
    return text + "\n" + wrapped("Halo strategies, for --halo: " + join(halo_names(strategies)));
}

} // namespace

std::string list_text(const Strategies& strategies, bool json) {
    return json ? as_json(strategies) : as_text(strategies);
}

} // namespace torusbench
