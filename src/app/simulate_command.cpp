#include "app/commands.hpp"
#include "app/dry_run.hpp"
#include "app/outputs.hpp"
#include "app/resume.hpp"
#include "app/run_record.hpp"
#include "harness/cache_model.hpp"
#include "harness/sampled_case.hpp"
#include "machine/activity.hpp"
#include "results/terminal.hpp"
#include "workloads/catalogue.hpp"

namespace torusbench::app {
namespace {

std::vector<Event> simulated_events() {
    std::vector<Event> events;
    for (const std::string level : {"L1", "L2", "L3"})
        events.push_back({.name = "simulated::" + level + "_MISSES", .level = level, .source = EventSource::simulated});
    return events;
}

void check_can_simulate(const machine::Communicator& world, const Options& options) {
    if (world.size() > 1) throw bad_input("simulate runs on one rank. Say how many share the L3 with --ranks-per-l3");
    if (options.resume || !options.emit.empty() || !options.write_fields.empty())
        throw bad_input("simulate knows no emit, write-fields or resume. Take them out of '{}'", options.config);
}

/// From here on, the job's one process stands for the ranks of that socket. Footprints and `auto` parameters follow.
void take_on(machine::Job& job, const Hardware& hardware, const Options& options) {
    if (const int most = std::ranges::max(options.actives); most > hardware.cores_per_l3)
        throw bad_input("--active {} is more than the model's {}. Raise --ranks-per-l3", most,
                        counted(hardware.cores_per_l3, "rank"));
    Place place = job.places.front();
    place.hardware = hardware;
    place.l3s = {0};
    job.places.assign(hardware.cores_per_l3, place);
    job.l3_share = hardware.l3_bytes / hardware.cores_per_l3;
    job.is_simulated = true;
}

CounterRecord counter_of(const Event& event, std::vector<ArrayMisses> arrays) {
    std::erase_if(arrays, [](const ArrayMisses& array) { return array.lines == 0; });
    double total = 0;
    double solo = 0;
    for (const ArrayMisses& array : arrays) {
        total += array.total();
        solo += array.first_touch + array.own_rank;
    }
    return {event, {{total}}, {}, {{{}, solo}}, std::move(arrays)};
}

std::vector<results::CaseRecord> simulate_group(const machine::Job& job, const harness::Group& group,
                                                const results::SocketModel& model) {
    const Roles roles(job.places, group.problem().load);
    const auto count = [&](Role role) { return static_cast<int>(roles.ranks_that_are(role).size()); };
    harness::Trace beside;
    if (group.corunner) {
        const auto instance = harness::build_verified(job, *group.corunner, group.problem().load.corunner);
        beside = trace_of(*instance, *group.corunner, {}, model.l1);
    }
    const harness::CacheKeeper caches(group.problem().cache, group.state);

    std::vector<results::CaseRecord> records;
    for (const harness::PlannedCase& planned : group.cases) {
        const machine::Activity activity(job.world, "simulating " + planned.planned.variant);
        harness::Verification verification;
        const harness::Trace trace =
            trace_of(*harness::build_verified(job, planned.plan, planned.planned.variant, &verification), planned.plan,
                     caches, model.l1);
        machine::stop_if_signalled(job.world);
        const auto levels =
            harness::simulate_socket(model, {&trace, count(Role::measured)}, {&beside, count(Role::corunner)});
        results::CaseRecord& record = records.emplace_back(harness::verified_record(planned, verification));
        record.ranks = {{0, planned.plan.traffic, {}}};
        record.active = roles.active();
        for (const Event& event : simulated_events())
            record.counters.push_back(counter_of(event, levels.at(record.counters.size())));
    }
    return records;
}

void simulate(machine::Job& job, const halo::Strategies& strategies, const Options& options, const Names& arguments) {
    check_can_simulate(job.world, options);
    results::RunRecord run = describe_run(job, arguments, {"none"});
    const Hardware hardware = harness::described_hardware(options.machine, job.places.front().hardware);
    const results::SocketModel model = harness::socket_model(options.machine, hardware);
    take_on(job, hardware, options);

    workloads::Catalogue catalogue(strategies);
    const CaseLists cases = checked_cases(job, options, catalogue);
    const Study study = plan_study(job, cases);
    for (const harness::Group& group : study.groups)
        if (const harness::PlannedCase& first = group.cases.front(); first.plan.is_on_device())
            throw bad_input("simulate models a CPU's caches, and {} runs on a GPU. Leave it out",
                            first.planned.variant);
    if (options.dry_run) return dry_run(job, options, study);
    if (const auto shortage = memory_shortage(job, study, 2)) throw failure("{}", *shortage); // with room for its trace

    run.model = model;
    run.events = simulated_events();
    describe_options(options, cases, study, run);
    run.warnings = study.passed_over;
    machine::note_stop_signals();
    // The first group comes before the files, so that a compiler that fails costs no earlier result.
    std::optional<Outputs> outputs;
    try {
        for (std::size_t n = 0; n < study.groups.size(); ++n) {
            results::print_note(fmt::format("simulating group {} of {}\n", n + 1, study.groups.size()));
            const auto records = simulate_group(job, study.groups[n], model);
            if (!outputs) outputs.emplace(options, run);
            outputs->add(records);
        }
    } catch (const Error& error) {
        if (outputs) outputs->abandon(error.what());
        throw;
    }
    outputs->finish();
}

} // namespace

void simulate_command(const machine::Communicator& world, const machine::Node& node, const halo::Strategies& strategies,
                      const Options& options, const Names& arguments) {
    machine::Job job(world, node, 1);
    world.together([&] { simulate(job, strategies, options, arguments); });
}

} // namespace torusbench::app
