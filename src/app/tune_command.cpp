#include "app/cases.hpp"
#include "app/commands.hpp"
#include "app/dry_run.hpp"
#include "app/measurement.hpp"
#include "app/resume.hpp"
#include "app/run_record.hpp"
#include "app/study.hpp"
#include "app/study_file.hpp"
#include "base/statistics.hpp"
#include "harness/search.hpp"
#include "mesh/generators.hpp"
#include "results/tables.hpp"
#include "results/terminal.hpp"
#include "workloads/catalogue.hpp"

namespace torusbench::app {
namespace {

/// What `tune` is to do.
struct Searches {
    CaseLists cases; ///< the defaults
    Study study;
    std::vector<harness::Search> each; ///< for each of the study's cases
};

harness::SearchSpace space_of(const harness::Variant& variant, const Options& options) {
    harness::SearchSpace space;
    for (const Parameter& parameter : variant.parameters) {
        auto values = options.settings.contains(parameter.name) ? values_of(parameter, options) : parameter.trials;
        if (values.size() > 1) space[parameter.name] = std::move(values);
    }
    return space;
}

/// Of each variant and halo strategy, the one with what `--set` fixes and all else at its default.
std::vector<Candidate> defaults_among(const std::vector<Candidate>& product, const Options& options) {
    std::vector<Candidate> defaults;
    for (Candidate candidate : product) {
        const harness::Variant& variant = *candidate.variant;
        if (!defaults.empty() && defaults.back().variant == &variant && defaults.back().halo == candidate.halo)
            continue;
        const harness::SearchSpace space = space_of(variant, options);
        if (space.empty() && candidate.named)
            throw bad_input("{} has no parameter left to tune. Name another variant, or fix fewer with --set",
                            variant.name);
        for (const Parameter& parameter : variant.parameters)
            if (space.contains(parameter.name)) candidate.parameters[parameter.name] = parameter.fallback;
        if (!space.empty()) defaults.push_back(candidate);
    }
    if (defaults.empty()) throw bad_input("none of these variants has a parameter left to tune. See bench_mpi list");
    return defaults;
}

const harness::Variant& variant_of(const harness::PlannedCase& planned, const harness::Workload& workload) {
    return *std::ranges::find(workload.variants, planned.planned.variant, &harness::Variant::name);
}

/// With `auto` decided.
Values settable_parameters(const harness::PlannedCase& planned, const harness::Workload& workload) {
    Values values = planned.planned.problem.parameters;
    for (const Parameter& parameter : variant_of(planned, workload).parameters)
        values[parameter.name] = planned.plan.parameters.at(parameter.name);
    return values;
}

harness::Search search_from(const machine::Job& job, const harness::Group& group, const harness::PlannedCase& usual,
                            const harness::Workload& workload, const Options& options) {
    const harness::Variant& variant = variant_of(usual, workload);
    harness::Search search{group, space_of(variant, options), {}};
    search.group.cases = {usual};
    const Candidate start{&variant, settable_parameters(usual, workload), false, usual.planned.halo};
    search.plan = [&job, own = search.group, start](const Values& changes) -> std::optional<harness::PlannedCase> {
        Candidate candidate = start;
        for (const auto& [name, value] : changes) candidate.parameters[name] = value;
        const auto planned = plan_case(job, own.problem(), candidate);
        if (std::holds_alternative<harness::Refusal>(planned)) return std::nullopt;
        Study alone{{own}, {}};
        alone.groups.front().cases = {std::get<harness::PlannedCase>(planned)};
        if (memory_shortage(job, alone)) return std::nullopt;
        return std::get<harness::PlannedCase>(planned);
    };
    return search;
}

/// `--set` with one value fixes a variant's parameter, and with several lists those to try. Collective.
Searches plan_searches(const machine::Job& job, const Options& options, workloads::Catalogue& catalogue) {
    Searches searches{checked_cases(job, options, catalogue), {}, {}};
    job.world.together([&] {
        for (CaseList& cases : searches.cases) cases.candidates = defaults_among(cases.candidates, options);
    });
    searches.study = plan_study(job, searches.cases);
    for (const harness::Group& group : searches.study.groups)
        for (const harness::PlannedCase& usual : group.cases)
            for (const CaseList& cases : searches.cases)
                if (cases.workload->name == usual.planned.problem.workload)
                    searches.each.push_back(search_from(job, group, usual, *cases.workload, options));
    return searches;
}

/// The study file that runs the chosen case again.
std::string study_of(const harness::PlannedCase& chosen, const harness::Workload& workload, int threads) {
    const Problem& problem = chosen.planned.problem;
    Values options{{"workload", workload.file.empty() ? problem.workload : workload.file},
                   {"variant", chosen.planned.variant},
                   {"mode", name_of(problem.mode)},
                   {"precision", name_of(problem.precision)},
                   {"threads", threads},
                   {"halo", chosen.planned.halo},
                   {"cache", name_of(problem.cache)},
                   {"seed", static_cast<Index>(problem.seed)}};
    if (problem.grid.kind == GridChoice::Kind::box)
        options["size"] = split(chosen.plan.grid, ':').back();
    else if (problem.grid.kind == GridChoice::Kind::tile)
        options["tile"] = size_text({problem.grid.extent.nx, problem.grid.extent.ny, 1});
    else
        options["grid"] = mesh::name_of(problem.grid);
    if (const std::string& file = variant_of(chosen, workload).file; !file.empty()) options["kernel"] = file;
    if (problem.partition != PartitionChoice{}) options["partition"] = name_of(problem.partition);
    if (problem.job_ranks > 0) options["job-ranks"] = problem.job_ranks;
    if (problem.has_levels) options["levels"] = problem.levels;
    if (problem.cache == CacheState::step) options["state"] = fmt::format("{}B", problem.state_bytes);
    if (problem.load.active > 0) options["active"] = problem.load.active;
    if (!problem.load.corunner.empty()) options["corunner"] = problem.load.corunner;
    if (!problem.field_file.empty()) options["fields"] = problem.field_file;
    return study_text(options, settable_parameters(chosen, workload));
}

void check_can_tune(const machine::Job& job, const Options& options, const Searches& searches) {
    if (searches.each.size() > 1 && !(options.save.empty() && options.emit.empty()))
        throw machine::SharedError(
            ExitCode::bad_input,
            fmt::format("--save and --emit need one search, but these options make {}. Name one --variant, one "
                        "--tile, --grid or --size, and one value of each other list",
                        searches.each.size()));
    if (!options.emit.empty()) code_to_emit(job, searches.study, options.emit);
}

std::string title_of(const harness::Search& search) {
    const Case& wanted = search.group.cases.front().planned;
    const harness::Plan& plan = search.group.cases.front().plan;
    return results::wrapped(
        fmt::format("Tuning {}{}: {}; {}", wanted.variant, wanted.times_halo() ? " with halo " + wanted.halo : "",
                    results::problem_title(wanted.problem, plan.grid), results::conditions_title(wanted.problem)));
}

std::string spaces_of(const Searches& searches) {
    std::string text;
    for (const harness::Search& search : searches.each) {
        text += title_of(search);
        for (const auto& [name, values] : search.space) {
            Names texts;
            for (const Value& value : values) texts.push_back(to_text(value));
            text += results::wrapped(fmt::format("  {:19}{}", name, join(texts)), 21);
        }
    }
    return text + "\n";
}

/// Each gets an equal share of the time that is left. Gives the last one's choice.
harness::PlannedCase run_searches(const machine::Job& job, const Options& options, const Searches& searches,
                                  const results::RunRecord& run, const Stopwatch& watch,
                                  std::optional<Outputs>& outputs) {
    machine::Counters counters(job, run.events);
    std::optional<harness::PlannedCase> chosen;
    std::string last_reason;
    auto searches_left = static_cast<double>(searches.each.size());
    for (const harness::Search& search : searches.each) {
        if (outputs) results::print_note("\n" + title_of(search));
        Values leader = search.group.problem().parameters;
        const auto store = [&](const results::CaseRecord& record) {
            job.world.on_root([&] {
                outputs->store({&record, 1});
                results::print_note(results::search_progress(record, leader));
            });
        };
        const double seconds = (static_cast<double>(options.budget) - job.world.max(watch.seconds())) / searches_left--;
        try {
            const harness::SearchResult result =
                harness::run_search(job, search, counters, {seconds, options.samples, store});
            job.world.on_root([&] { outputs->add(result.final); });
            chosen = result.chosen;
            const results::SearchCounts counts =
                result.final.front().search.value_or(results::SearchStep{}).counts.value_or(results::SearchCounts{});
            if (outputs && counts.tried == 1 && !counts.complete)
                outputs->warn(
                    {"budget",
                     fmt::format("--budget {} leaves no time for a candidate and the final that would "
                                 "judge it, so only the default was measured. Give more, or tune fewer cases at once",
                                 options.budget)});
        } catch (const machine::CannotRunHere& reason) {
            last_reason = reason.what();
            if (outputs) outputs->warn({"passed-over", last_reason});
        }
    }
    if (const double seconds = watch.seconds(); outputs && seconds > 1.05 * static_cast<double>(options.budget) + 1)
        outputs->warn(
            {"budget", fmt::format("Tuning took {:.0f} s, past --budget {}, since no compilation or round is cut short",
                                   seconds, options.budget)});
    if (!chosen) throw machine::SharedError(ExitCode::failed, "nothing was tuned, since " + last_reason);
    return *chosen;
}

} // namespace

void tune_command(const machine::Job& job, const halo::Strategies& strategies, const Options& options,
                  const Names& arguments) {
    const Stopwatch watch;
    for (const auto& [name, values] : options.texts)
        if (!contains(options_of(to_tune), name))
            throw machine::SharedError(ExitCode::bad_input,
                                       fmt::format("tune knows no {}. Take it out of '{}'", name, options.config));
    workloads::Catalogue catalogue(strategies);
    const Searches searches = plan_searches(job, options, catalogue);
    check_can_tune(job, options, searches);
    if (options.dry_run) {
        job.world.on_root([&] { results::print(spaces_of(searches)); });
        return dry_run(job, options, searches.study);
    }

    results::RunRecord run = describe_run(job, arguments, options.counters);
    describe_options(options, searches.cases, searches.study, run);
    run.options["budget"] = options.budget;
    prepare_measurement(job, options, searches.study, run);
    with_outputs(job, options, run, {}, "A search cannot be resumed", [&](std::optional<Outputs>& outputs) {
        const harness::PlannedCase chosen = run_searches(job, options, searches, run, watch, outputs);
        const std::string origin = fmt::format("# From bench_mpi tune, on {}.\n", counted(job.world.size(), "rank"));
        if (!options.save.empty())
            write_text(job, options, options.save,
                       origin + study_of(chosen, *searches.cases.front().workload, job.threads),
                       "The study file, for --config");
        if (!options.emit.empty()) write_text(job, options, options.emit, chosen.plan.source(options.emit), "The code");
    });
}

} // namespace torusbench::app
