#include "app/commands.hpp"
#include "app/outputs.hpp"
#include "app/run_record.hpp"
#include "app/study.hpp"
#include "measure/events.hpp"
#include "measure/group.hpp"
#include "report/overview.hpp"
#include "report/progress.hpp"
#include "report/table.hpp"
#include "report/terminal.hpp"
#include "workloads/catalogue.hpp"

namespace torusbench {
namespace {

void dry_run(const Job& job, const Options& options, const Study& study) {
    std::string text;
    Index cases = 0;
    for (const Group& group : study.groups) {
        std::vector<Names> rows{{"  variant", "halo", "per rank", "per node", "parameters"}};
        for (const PlannedCase& planned : group.cases) {
            const MemoryNeed need = memory_need(job, planned.plan);
            rows.push_back({"  " + planned.planned.variant, planned.planned.halo, format_bytes(need.per_rank),
                            format_bytes(need.per_node), to_text(planned.plan.parameters)});
        }
        cases += std::ssize(group.cases);
        text += wrapped(problem_title(group.cases.front().planned.problem, group.cases.front().plan.grid)) +
                aligned(rows, "<<>><") + "\n";
    }
    // No error, since the study may be meant for another node or folder than this one.
    auto warnings = study.passed_over;
    if (const auto shortage = memory_shortage(job, study)) warnings.push_back({"memory", *shortage});
    if (options.require_counters)
        if (const auto missing = describe_unavailable(choose_events(job.world, job.places, options.counters)))
            warnings.push_back({"no-counters", *missing});
    job.world.on_root([&] {
        try {
            check_outputs(options);
        } catch (const Error& error) {
            warnings.push_back({"output", error.what()});
        }
        print(fmt::format("{}{} on {}. Nothing was measured.\n", text, counted(cases, "case"),
                          counted(job.world.size(), "rank")));
        print_note(warning_lines(warnings));
    });
}

/// Sampling takes a fixed time, until set-up and single calls of large tiles outweigh it.
std::vector<double> expected_durations(const Study& study) {
    constexpr double bytes_that_double_it = 200e6;
    std::vector<double> weights;
    for (const Group& group : study.groups)
        weights.push_back(static_cast<double>(group.cases.size() + group.limits.size()) *
                          (1 + static_cast<double>(group.cases.front().plan.traffic.bytes()) / bytes_that_double_it));
    return weights;
}

void measure_groups(const Job& job, const Options& options, const Study& study, const RunRecord& run,
                    std::optional<Outputs>& outputs) {
    Counters counters(job, run.events);
    Progress progress(expected_durations(study));
    bool measured = false;
    std::string last_reason;
    for (std::size_t n = 0; n < study.groups.size(); ++n) {
        const auto report_progress = [&](int round, double share) {
            if (job.world.is_root()) print_note(progress.update(n, round, share).value_or(""));
        };
        const auto report_skipped = [&](const std::string& reason) {
            last_reason = reason;
            if (outputs) outputs->skip(reason);
        };
        const auto records =
            measure_group(job, study.groups[n], counters, {options.samples, report_progress, report_skipped});
        if (records.empty()) continue;
        measured = true;
        job.world.on_root([&] { outputs->add(records); });
    }
    if (!measured)
        throw SharedError(ExitCode::failed, "nothing was measured, since " + last_reason + ". Name another strategy");
}

/// Wrong values in a field file show only when they are read, and must not cost an earlier result.
void try_field_files(const Job& job, const Options& options, const Group& group) {
    for (const PlannedCase& planned : group.cases) {
        try {
            const auto instance = build_verified(job, planned.plan, planned.planned.variant);
            if (!options.write_fields.empty()) instance->write_fields(options.write_fields);
            return;
        } catch (const NotSupported&) { // NOLINT(bugprone-empty-catch): measuring the case will report it
        }
    }
}

std::optional<Warning> one_node_warning(const Job& job, const Study& study) {
    const auto communicates = [](const Group& group) {
        return std::ranges::any_of(group.cases, [](const PlannedCase& planned) { return planned.plan.communicates; });
    };
    if (count_nodes(job.places) > 1 || std::ranges::none_of(study.groups, communicates)) return std::nullopt;
    return Warning{
        "one-node",
        "this run uses one node only, so no message crosses a network, where the strategies may rank otherwise"};
}

} // namespace

void measure_command(const Job& job, const Strategies& strategies, const Options& options, const Names& arguments) {
    const auto workloads = catalogue(strategies);
    CaseList cases;
    job.world.together([&] {
        cases = list_cases(options, workloads[find_name(options.workload, names_of(workloads), "workload")]);
        if (job.world.is_root() && !options.dry_run) check_outputs(options);
    });
    const Study study = plan_study(job, cases);
    if (options.dry_run) return dry_run(job, options, study);
    if (const auto shortage = memory_shortage(job, study)) throw SharedError(ExitCode::failed, *shortage);

    RunRecord run = describe_run(job, arguments, options.counters);
    run.warnings.insert(run.warnings.end(), study.passed_over.begin(), study.passed_over.end());
    if (const auto warning = one_node_warning(job, study)) run.warnings.push_back(*warning);
    if (const auto missing = describe_unavailable(run.events)) {
        if (options.require_counters) throw SharedError(ExitCode::failed, "--require-counters is set, and " + *missing);
        run.warnings.push_back({"no-counters", *missing});
    }

    if (!options.fields.empty() || !options.write_fields.empty()) try_field_files(job, options, study.groups.front());

    std::optional<Outputs> outputs;
    job.world.on_root([&] { outputs.emplace(options, run); });
    try {
        measure_groups(job, options, study, run, outputs);
    } catch (const SharedError& error) {
        if (outputs) outputs->abandon(error.what());
        throw;
    }
    job.world.on_root([&] { outputs->finish(); });
}

} // namespace torusbench
