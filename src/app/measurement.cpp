#include "app/measurement.hpp"

#include "app/dry_run.hpp"
#include "base/index.hpp"
#include "harness/events.hpp"
#include "harness/sampled_case.hpp"
#include "machine/activity.hpp"
#include "results/terminal.hpp"

#include <cctype>
#include <set>

namespace torusbench::app {
namespace {

std::string as_shell_word(const std::string& text) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view("-_.,:/=").find(letter) != std::string_view::npos;
    };
    return std::ranges::all_of(text, is_plain) ? text : "'" + join(split(text, '\''), "'\\''") + "'";
}

/// For the same cases, and as many ranks as share rank 0's L3.
std::string command_to_simulate(const machine::Job& job, const Options& options) {
    Names words{"bench_mpi simulate --ranks-per-l3", std::to_string(std::max(1, ranks_sharing_l3(job.places, 0)))};
    const Names names = options_of(to_simulate);
    for (const auto& [name, values] : options.texts)
        if (contains(names, name) &&
            !contains(Names{"output", "csv", "overwrite", "config", "dry-run", "ranks-per-l3"}, name))
            for (const std::string& value : values) words.push_back(fmt::format("--{} {}", name, as_shell_word(value)));
    if (options.texts.contains("grid") && !options.texts.contains("job-ranks") && options.mode == Mode::partition &&
        job.world.size() > 1)
        words.push_back(fmt::format("--job-ranks {}", job.world.size()));
    return join(words, " ");
}

/// Some faults of a field file, a stencil or a kernel show only once a case runs, and must not cost an earlier result.
void try_inputs(const machine::Job& job, const Options& options, const Study& study) {
    std::set<std::string> tried;
    for (const harness::Group& group : study.groups)
        for (const harness::PlannedCase& planned : group.cases)
            if (planned.plan.is_users_code && tried.insert(planned.plan.digests.at("kernel")).second)
                harness::build_verified(job, planned.plan, planned.planned.variant);
    const harness::Group& group = study.groups.front();
    if (options.fields.empty() && options.write_fields.empty() &&
        !group.cases.front().plan.details.contains("compiler"))
        return;
    for (const harness::PlannedCase& planned : group.cases) {
        try {
            const auto instance = harness::build_verified(job, planned.plan, planned.planned.variant);
            if (!options.write_fields.empty()) instance->write_fields(options.write_fields);
            return;
        } catch (const machine::CannotRunHere&) { // NOLINT(bugprone-empty-catch): measuring the case will report it
        }
    }
}

bool communicates(const Study& study) {
    return std::ranges::any_of(study.groups, [](const harness::Group& group) {
        return std::ranges::any_of(group.cases,
                                   [](const harness::PlannedCase& planned) { return planned.plan.communicates; });
    });
}

std::optional<Warning> one_node_warning(const machine::Job& job, const Study& study) {
    if (count_nodes(job.places) > 1 || !communicates(study)) return std::nullopt;
    return Warning{"one-node",
                   "this run uses one node only, so no message crosses a network, where the cases may rank otherwise"};
}

std::optional<Warning> gpu_aware_warning(const Study& study) {
    if (environment("MPICH_GPU_SUPPORT_ENABLED") != "1" || !communicates(study)) return std::nullopt;
    return Warning{"gpu-aware-mpi", "MPICH_GPU_SUPPORT_ENABLED=1 slows small messages, and so favours the strategy "
                                    "shared. Set it to 0, unless your model runs with it"};
}

std::optional<Warning> shared_gpu_warning(const machine::Job& job, const Study& study) {
    Index ranks = 0;
    for (const harness::Group& group : study.groups)
        if (const harness::Plan& plan = group.cases.front().plan; plan.is_on_device())
            ranks = std::get<Index>(plan.details.at("ranks_per_device"));
    const double most = job.world.max(static_cast<double>(ranks));
    if (most <= 1) return std::nullopt;
    return Warning{
        "shared-gpu",
        fmt::format("up to {} ranks share a GPU, and wait for each other's kernels. Start one rank for each GPU",
                    most)};
}

} // namespace

void prepare_measurement(const machine::Job& job, const Options& options, const Study& study, results::RunRecord& run) {
    const auto require_room = [&] {
        if (const auto shortage = memory_shortage(job, study)) throw machine::SharedError(ExitCode::failed, *shortage);
    };
    require_room();

    run.warnings.insert(run.warnings.end(), study.passed_over.begin(), study.passed_over.end());
    for (const auto& warning : {one_node_warning(job, study), gpu_aware_warning(study), shared_gpu_warning(job, study)})
        if (warning) run.warnings.push_back(*warning);
    if (const auto missing = harness::describe_unavailable(run.events)) {
        if (options.require_counters)
            throw machine::SharedError(ExitCode::failed, "--require-counters is set, and " + *missing);
        const bool lacks_misses = std::ranges::any_of(
            run.events, [](const Event& any) { return !any.level.empty() && !any.unavailable.empty(); });
        run.warnings.push_back({"no-counters", *missing + (lacks_misses ? ". For a model's misses, run `" +
                                                                              command_to_simulate(job, options) + "`"
                                                                        : "")});
    }

    machine::note_stop_signals();
    if (!study.groups.empty()) try_inputs(job, options, study);
    if (!options.fields.empty()) require_room(); // TMPDIR, where it was unpacked, may be in memory
}

void with_outputs(const machine::Job& job, const Options& options, const results::RunRecord& run,
                  const results::StoredResult& stored, const char* advice,
                  const std::function<void(std::optional<Outputs>&)>& measure) {
    std::optional<Outputs> outputs;
    job.world.on_root([&] { outputs.emplace(options, run, stored); });
    try {
        measure(outputs);
    } catch (const machine::Stopped& stop) {
        if (outputs) outputs->abandon(stop.what());
        throw machine::Stopped(
            stop.code(), fmt::format("{}. {}. {}", stop.what(), outputs ? outputs->what_is_stored() : "", advice));
    } catch (const machine::SharedError& error) {
        if (outputs) outputs->abandon(error.what());
        throw;
    }
    job.world.on_root([&] { outputs->finish(); });
}

std::string code_to_emit(const machine::Job& job, const Study& study, const std::string& path) {
    return job.world.made_together([&] {
        const auto source_of = [&](const harness::PlannedCase& planned) {
            if (planned.plan.source) return planned.plan.source(path);
            throw bad_input("--emit writes a program's or a stencil's generated code for the CPU, and {} of {} is none",
                            planned.planned.variant, planned.planned.problem.workload);
        };
        const std::vector<harness::PlannedCase>& cases = study.groups.front().cases;
        const auto found =
            std::ranges::find_if(cases, [](const harness::PlannedCase& any) { return !any.lineage.baseline.empty(); });
        const harness::PlannedCase& chosen = found == cases.end() ? cases.front() : *found;
        std::string source = source_of(chosen);
        for (const harness::Group& group : study.groups)
            for (const harness::PlannedCase& other : group.cases)
                if (other.planned.variant != chosen.lineage.baseline &&
                    (other.planned.variant != chosen.planned.variant || source_of(other) != source))
                    throw bad_input("--emit writes one kernel, but these options make several. Name one --variant, one "
                                    "workload or stencil, one size and precision, and one value of each parameter");
        return source;
    });
}

void write_text(const machine::Job& job, const Options& options, const std::string& path, const std::string& text,
                const char* what) {
    job.world.on_root([&] {
        results::OutputFile(path, options.overwrite).append(text);
        results::print(fmt::format("{}: {}\n", what, path));
    });
}

} // namespace torusbench::app
