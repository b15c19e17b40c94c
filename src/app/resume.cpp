#include "app/resume.hpp"

#include "mesh/generators.hpp"
#include "results/result_file.hpp"

#include <set>

namespace torusbench::app {
namespace {

Values decisive_options(const Options& options, const CaseLists& lists) {
    Values decisive;
    for (const Option& option : all_options()) {
        if ((option.commands & to_measure) == 0 || option.spelling == decides_nothing) continue;
        std::set<std::string> values;
        const auto add = [&](const Names& more) { values.insert(more.begin(), more.end()); };
        if (option.spelling == nullptr && options.texts.contains(option.name)) add(options.texts.at(option.name));
        for (const CaseList& cases : option.spelling == nullptr ? std::span(lists).first(0) : lists) {
            for (const Problem& problem : cases.problems)
                add(option.spelling(options, problem, cases.candidates.front()));
            for (const Candidate& candidate : cases.candidates)
                add(option.spelling(options, cases.problems.front(), candidate));
        }
        const std::string text = join({values.begin(), values.end()}, ",");
        const bool is_number =
            option.takes == Option::Takes::one && option.spelling != nullptr && std::isdigit(text.front()) != 0;
        decisive[option.name] = is_number ? Value(Index{std::stol(text)}) : text;
    }
    return decisive;
}

} // namespace

void describe_options(const Options& options, const CaseLists& cases, const Study& study, results::RunRecord& run) {
    run.options = decisive_options(options, cases);
    for (const harness::Group& group : study.groups) {
        const Problem& problem = group.problem();
        for (const harness::PlannedCase& planned : group.cases)
            for (const auto& [option, digest] : planned.plan.digests)
                run.inputs[option == "grid"        ? mesh::name_of(problem.grid)
                           : option == "fields"    ? problem.field_file
                           : option == "partition" ? problem.partition.file
                           : option == "workload"  ? problem.workload
                           : option == "corunner"  ? problem.load.corunner
                           : option == "kernel"    ? to_text(planned.plan.details.at(option))
                                                   : option + "=" + to_text(problem.parameters.at(option))] = digest;
    }
}

void drop_stored_groups(const machine::Job& job, const results::StoredResult& stored, Study& study) {
    std::multiset<std::string> identities;
    for (const std::string& line : stored.case_lines) identities.insert(results::identity_in(line));
    for (harness::Group& group : study.groups) {
        const int active = Roles(job.places, group.problem().load).active();
        for (harness::PlannedCase& planned : group.cases) {
            Case decided = planned.planned;
            decided.parameters = planned.plan.parameters;
            const auto identity = results::identity_of(decided, planned.plan.grid, planned.plan.digests, active);
            planned.is_stored = job.world.of_root(stored.complete || !identities.extract(identity).empty());
        }
    }
    std::erase_if(study.groups, [](const harness::Group& group) {
        return std::ranges::all_of(group.cases, &harness::PlannedCase::is_stored);
    });
}

} // namespace torusbench::app
