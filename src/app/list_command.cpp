#include "app/catalogue.hpp"
#include "app/commands.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace torusbench {
namespace {

std::string as_json(const std::vector<Workload>& workloads) {
    Json list;
    for (const Workload& workload : workloads) {
        Json& entry = list["workloads"][workload.name];
        entry = {{"summary", workload.summary}, {"variants", names_of(workload.variants)}};
        for (const Variant& variant : workload.variants) {
            Json& parameters = entry["parameters"][variant.name] = Json::object();
            for (const Parameter& parameter : variant.parameters) {
                Json& json = parameters[parameter.name];
                json = {{"help", parameter.help}, {"default", json_of(parameter.fallback)}};
                if (!parameter.choices.empty()) json["choices"] = parameter.choices;
                if (parameter.takes_numbers()) json.update({{"min", parameter.least}, {"max", parameter.most}});
            }
        }
    }
    list["halo_strategies"] = halo_strategies();
    return line_of(list);
}

std::string as_text(const Workload& workload) {
    std::vector<Names> variants;
    std::map<std::string, std::string> meanings;
    for (const Variant& variant : workload.variants) {
        variants.push_back({"  " + variant.name, variant.summary});
        Values defaults;
        for (const Parameter& parameter : variant.parameters) {
            defaults[parameter.name] = parameter.fallback;
            meanings[parameter.name] = fmt::format("{} ({})", parameter.help, parameter.allowed_values());
        }
        if (!defaults.empty()) variants.push_back({"", "  " + to_text(defaults)});
    }
    std::string text = fmt::format("{}: {}\n{}\nIts parameters, for --set:\n", workload.name, workload.summary,
                                   aligned(variants, "<<"));
    for (const auto& [name, meaning] : meanings) text += wrapped(fmt::format("  {:15}{}", name, meaning), 17);
    return text + "\n";
}

} // namespace

std::string list_text(bool json) {
    if (json) return as_json(catalogue());
    std::string text;
    for (const Workload& workload : catalogue()) text += as_text(workload);
    return text + "Halo strategies: " + join(halo_strategies()) + "\n";
}

} // namespace torusbench
