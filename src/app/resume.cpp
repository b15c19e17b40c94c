#include "app/resume.hpp"

#include "grid/grid_choice.hpp"
#include "report/case_line.hpp"

#include <set>

namespace torusbench {

Values decisive_options(const Options& options, const CaseList& cases) {
    std::map<std::string, std::set<std::string>> lists;
    for (const Problem& problem : cases.problems) {
        lists["grid"].insert(name_of(problem.grid));
        lists["levels"].insert(std::to_string(problem.levels));
        lists["precision"].insert(name_of(problem.precision));
        lists["cache"].insert(name_of(problem.cache));
        lists["active"].insert(problem.load.active == 0 ? "all" : std::to_string(problem.load.active));
        lists["corunner"].insert(problem.load.corunner.empty() ? same_corunner : problem.load.corunner);
        for (const auto& [name, value] : problem.parameters) lists["set"].insert(name + "=" + to_text(value));
    }
    for (const Candidate& candidate : cases.candidates) {
        lists["variant"].insert(options.variants.empty() ? "the main set" : candidate.variant->name);
        lists["halo"].insert(candidate.halo);
        for (const auto& [name, value] : candidate.parameters) lists["set"].insert(name + "=" + to_text(value));
    }
    for (const std::string& event : options.counters) lists["counters"].insert(lower_case(event));

    Values values{{"workload", cases.workload->name},
                  {"mode", name_of(options.mode)},
                  {"state", options.state_bytes},
                  {"samples", options.samples ? Value(*options.samples) : "until precise"},
                  {"seed", static_cast<Index>(options.seed)},
                  {"fields", options.fields}};
    for (const auto& [name, list] : lists) values[name] = join({list.begin(), list.end()}, ",");
    return values;
}

void drop_stored_cases(const Job& job, const StoredResult& stored, Study& study) {
    std::multiset<std::string> identities;
    for (const std::string& line : stored.case_lines) identities.insert(identity_in(line));
    for (Group& group : study.groups) {
        const int active = Roles(job.places, group.problem().load).active();
        std::vector<std::size_t> missing;
        for (std::size_t n = 0; n < group.cases.size() && !stored.complete; ++n) {
            Case decided = group.cases[n].planned;
            decided.parameters = group.cases[n].plan.parameters;
            if (identities.extract(identity_of(decided, group.cases[n].plan.grid, active)).empty())
                missing.push_back(n);
        }
        job.world.broadcast(missing);
        std::vector<PlannedCase> cases(missing.size());
        std::ranges::transform(missing, cases.begin(), [&](std::size_t n) { return group.cases[n]; });
        group.cases = std::move(cases);
    }
    std::erase_if(study.groups, [](const Group& group) { return group.cases.empty(); });
}

} // namespace torusbench
