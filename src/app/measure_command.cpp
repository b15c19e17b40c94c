#include "app/commands.hpp"
#include "app/dry_run.hpp"
#include "app/measurement.hpp"
#include "app/resume.hpp"
#include "app/run_record.hpp"
#include "harness/group.hpp"
#include "results/terminal.hpp"
#include "workloads/catalogue.hpp"

namespace torusbench::app {
namespace {

/// Sampling takes a fixed time, until set-up and single calls of large tiles outweigh it.
std::vector<double> expected_durations(const Study& study) {
    constexpr double bytes_that_double_it = 200e6;
    std::vector<double> weights;
    for (const harness::Group& group : study.groups)
        weights.push_back(static_cast<double>(group.cases.size() + group.limits.size()) *
                          (1 + static_cast<double>(group.cases.front().plan.traffic.bytes()) / bytes_that_double_it));
    return weights;
}

void measure_groups(const machine::Job& job, const Options& options, const Study& study, const results::RunRecord& run,
                    std::optional<Outputs>& outputs) {
    machine::Counters counters(job, run.events);
    results::Progress progress(expected_durations(study));
    std::string last_reason;
    for (std::size_t n = 0; n < study.groups.size(); ++n) {
        const auto report_progress = [&](int round, double share) {
            if (job.world.is_root()) results::print_note(progress.update(n, round, share).value_or(""));
        };
        const auto report_skipped = [&](const std::string& reason) {
            last_reason = reason;
            if (outputs) outputs->warn({"passed-over", reason});
        };
        const auto records =
            harness::measure_group(job, study.groups[n], counters, {options.samples, report_progress, report_skipped});
        if (!records.empty()) job.world.on_root([&] { outputs->add(records); });
    }
    job.world.on_root([&] {
        if (!outputs->has_cases()) throw failure("nothing was measured, since {}. Name another strategy", last_reason);
    });
}

} // namespace

void measure_command(const machine::Job& job, const halo::Strategies& strategies, const Options& options,
                     const Names& arguments) {
    workloads::Catalogue catalogue(strategies);
    const CaseLists cases = checked_cases(job, options, catalogue);
    Study study = plan_study(job, cases);
    const std::string code = options.emit.empty() ? "" : code_to_emit(job, study, options.emit);
    if (options.dry_run && !options.resume) return dry_run(job, options, study);

    results::RunRecord run = describe_run(job, arguments, options.counters);
    describe_options(options, cases, study, run);
    results::StoredResult stored;
    if (options.resume) {
        job.world.on_root([&] { stored = results::read_to_resume(options.output, run); });
        drop_stored_groups(job, stored, study);
    }
    if (options.dry_run) return dry_run(job, options, study);
    prepare_measurement(job, options, study, run);
    with_outputs(job, options, run, stored, "For the rest, run the same command with that --output and --resume",
                 [&](std::optional<Outputs>& outputs) {
                     measure_groups(job, options, study, run, outputs);
                     if (!code.empty()) write_text(job, options, options.emit, code, "The code");
                 });
}

} // namespace torusbench::app
