#include "app/commands.hpp"
#include "app/dry_run.hpp"
#include "app/outputs.hpp"
#include "app/resume.hpp"
#include "app/run_record.hpp"
#include "measure/events.hpp"
#include "measure/group.hpp"
#include "measure/member.hpp"
#include "parallel/stop.hpp"
#include "report/progress.hpp"
#include "report/terminal.hpp"
#include "workloads/catalogue.hpp"

namespace torusbench {
namespace {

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
        if (!records.empty()) job.world.on_root([&] { outputs->add(records); });
    }
    job.world.on_root([&] {
        if (!outputs->has_cases()) throw failure("nothing was measured, since {}. Name another strategy", last_reason);
    });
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
    const CaseList cases = checked_cases(job, options, workloads);
    Study study = plan_study(job, cases);
    if (options.dry_run && !options.resume) return dry_run(job, options, study);

    RunRecord run = describe_run(job, arguments, options.counters);
    run.options = decisive_options(options, cases);
    StoredResult stored;
    if (options.resume) {
        job.world.on_root([&] { stored = read_to_resume(options.output, run); });
        drop_stored_cases(job, stored, study);
    }
    if (options.dry_run) return dry_run(job, options, study);
    if (const auto shortage = memory_shortage(job, study)) throw SharedError(ExitCode::failed, *shortage);

    run.warnings.insert(run.warnings.end(), study.passed_over.begin(), study.passed_over.end());
    if (const auto warning = one_node_warning(job, study)) run.warnings.push_back(*warning);
    if (const auto missing = describe_unavailable(run.events)) {
        if (options.require_counters) throw SharedError(ExitCode::failed, "--require-counters is set, and " + *missing);
        run.warnings.push_back({"no-counters", *missing});
    }

    note_stop_signals();
    if (!study.groups.empty() && !(options.fields.empty() && options.write_fields.empty()))
        try_field_files(job, options, study.groups.front());

    std::optional<Outputs> outputs;
    job.world.on_root([&] { outputs.emplace(options, run, stored); });
    try {
        measure_groups(job, options, study, run, outputs);
    } catch (const Stopped& stop) {
        if (outputs) outputs->abandon(stop.what());
        throw Stopped(stop.code(), fmt::format("{}. {}", stop.what(), outputs ? outputs->advice_to_resume() : ""));
    } catch (const SharedError& error) {
        if (outputs) outputs->abandon(error.what());
        throw;
    }
    job.world.on_root([&] { outputs->finish(); });
}

} // namespace torusbench
