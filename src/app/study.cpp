#include "app/study.hpp"

#include "parallel/memory.hpp"
#include "report/table.hpp"
#include "workloads/stream/limit.hpp"

#include <algorithm>

namespace torusbench {
namespace {

void add_case(const Job& job, const Problem& problem, const Candidate& candidate, Group& group, Study& study) {
    Case wanted{problem, candidate.variant->name, candidate.parameters, candidate.halo};
    wanted.parameters.insert(problem.parameters.begin(), problem.parameters.end());
    const Planned planned = candidate.variant->plan(wanted, job);
    const auto* refusal = std::get_if<Refusal>(&planned);
    if (const auto reason = job.world.first_of(refusal != nullptr ? std::optional(refusal->reason) : std::nullopt)) {
        const bool of_combination = refusal != nullptr && refusal->of_combination; // then on all ranks
        const std::string message =
            of_combination ? *reason : fmt::format("{} cannot run: {}", wanted.variant, *reason);
        if (candidate.named && !of_combination) throw SharedError(ExitCode::bad_input, message);
        if (std::ranges::count(study.passed_over, message, &Warning::message) == 0)
            study.passed_over.push_back({"passed-over", message});
        return;
    }
    const Plan& plan = std::get<Plan>(planned);
    // `auto` may turn out to be a value that is listed too.
    const bool repeated = std::ranges::any_of(group.cases, [&](const PlannedCase& earlier) {
        return earlier.planned.variant == wanted.variant && earlier.planned.halo == wanted.halo &&
               earlier.plan.parameters == plan.parameters;
    });
    if (!repeated) group.cases.push_back({wanted, candidate.variant->lineage, plan});
}

} // namespace

Study plan_study(const Job& job, const CaseList& cases) {
    Study study;
    for (const Problem& problem : cases.problems) {
        Group group;
        for (const Candidate& candidate : cases.candidates) add_case(job, problem, candidate, group, study);
        if (group.cases.empty()) continue;
        group.limits = limit_plans(job, group.cases.front().plan.traffic);
        study.groups.push_back(std::move(group));
    }
    if (study.groups.empty()) throw SharedError(ExitCode::bad_input, study.passed_over.front().message);
    return study;
}

MemoryNeed memory_need(const Job& job, const Plan& plan) {
    const auto own = static_cast<double>(plan.memory);
    const auto most = job.world.max({own, job.node.ranks().sum(own)});
    return {most[0], most[1]};
}

std::optional<std::string> memory_shortage(const Job& job, const Study& study) {
    double needed = 0;
    std::string largest;
    for (const Group& group : study.groups) {
        Bytes own = 0;
        for (const PlannedCase& planned : group.cases) own = std::max(own, planned.plan.memory);
        for (const Plan& plan : group.limits) own = std::max(own, plan.memory);
        if (const double on_node = job.node.ranks().sum(static_cast<double>(own)); on_node > needed) {
            needed = on_node;
            largest = problem_title(group.cases.front().planned.problem, group.cases.front().plan.grid);
        }
    }
    const auto available = static_cast<double>(available_memory());
    std::optional<std::string> shortage;
    if (needed > available)
        shortage = fmt::format("too little memory: {} needs {} on {}, where {} is available. Use a smaller grid, "
                               "fewer levels or more nodes",
                               largest, format_bytes(needed), job.place().host, format_bytes(available));
    return job.world.first_of(shortage);
}

} // namespace torusbench
