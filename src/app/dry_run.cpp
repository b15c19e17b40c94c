#include "app/dry_run.hpp"

#include "app/outputs.hpp"
#include "app/run_record.hpp"
#include "machine/memory.hpp"
#include "results/tables.hpp"
#include "results/terminal.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace torusbench::app {
namespace {

/// What the group needs beside any one of its cases or limits.
Bytes background_memory(const harness::Group& group) {
    return (group.corunner ? group.corunner->memory : 0) + (group.state ? group.state->memory : 0);
}

} // namespace

MemoryNeed memory_need(const machine::Job& job, const harness::Group& group, const harness::Plan& plan) {
    const auto own = static_cast<double>(plan.memory + background_memory(group));
    const auto most = job.world.max({own, job.node.ranks().sum(own)});
    return {most[0], most[1]};
}

std::optional<std::string> memory_shortage(const machine::Job& job, const Study& study, int copies) {
    const machine::MemoryRoom room(job);
    machine::MemoryRoom::Use most;
    std::string largest;
    bool has_state = false;
    std::optional<std::string> shortage;
    for (const harness::Group& group : study.groups) {
        Bytes own = 0;
        for (const harness::PlannedCase& planned : group.cases) own = std::max(own, planned.plan.memory);
        for (const harness::Plan& plan : group.limits) own = std::max(own, plan.memory);
        own = copies * (own + background_memory(group));
        // Otherwise a case would fail to allocate, and not know that the state took its room.
        if (group.state && own > machine::available_address_space())
            shortage = fmt::format("too little memory: with its state a rank needs {}, past its ulimit. Use a smaller "
                                   "--state, or --cache warm",
                                   format_bytes(own));
        if (const auto use = room.use_of(own); use.share() > most.share()) {
            most = use;
            has_state = group.state.has_value();
            largest = results::problem_title(group.problem(), group.cases.front().plan.grid);
        }
    }
    if (most.share() > 1) {
        const bool is_near = !most.numa_nodes.empty();
        shortage =
            fmt::format("too little memory: {} needs {} on {}{}, where {} is available. Use a smaller problem "
                        "or more nodes{}{}",
                        largest, format_bytes(most.needed),
                        is_near ? fmt::format("NUMA node {} of ", fmt::join(most.numa_nodes, ",")) : "",
                        job.place().host, format_bytes(most.available), has_state ? ", or a smaller --state" : "",
                        is_near ? ". `numactl --localalloc bench_mpi` lets it spill to slower memory" : "");
    }
    return job.world.first_of(shortage);
}

void dry_run(const machine::Job& job, const Options& options, const Study& study) {
    std::string text;
    Index cases = 0;
    for (const harness::Group& group : study.groups) {
        std::vector<Names> rows{{"  variant", "halo", "per rank", "per node", "parameters"}};
        for (const harness::PlannedCase& planned : group.cases) {
            const MemoryNeed need = memory_need(job, group, planned.plan);
            rows.push_back({"  " + planned.planned.variant, planned.planned.halo, format_bytes(need.per_rank),
                            format_bytes(need.per_node), to_text(planned.plan.parameters)});
        }
        cases += std::ssize(group.cases);
        text += results::wrapped(results::problem_title(group.problem(), group.cases.front().plan.grid) + "; " +
                                 results::conditions_title(group.problem())) +
                results::aligned(rows, "<<>><") + "\n";
    }
    // No error, since the study may be meant for another node or folder than this one.
    auto warnings = study.passed_over;
    if (const auto shortage = memory_shortage(job, study)) warnings.push_back({"memory", *shortage});
    if (options.require_counters)
        if (const auto missing = harness::describe_unavailable(choose_counters(job, options.counters).events))
            warnings.push_back({"no-counters", *missing});
    job.world.on_root([&] {
        try {
            check_outputs(options);
        } catch (const Error& error) {
            warnings.push_back({"output", error.what()});
        }
        results::print(fmt::format("{}{} on {}. Nothing was measured.\n", text, counted(cases, "case"),
                                   counted(std::ssize(job.places), job.is_simulated ? "simulated rank" : "rank")));
        results::print_note(results::warning_lines(warnings));
    });
}

} // namespace torusbench::app
