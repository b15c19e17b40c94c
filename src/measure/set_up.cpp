#include "measure/set_up.hpp"

#include "core/contains.hpp"
#include "parallel/stop.hpp"

#include <utility>

namespace torusbench {

Verdict require_right(const Job& job, const std::string& what, const std::function<Verdict()>& check) {
    Verdict verdict;
    job.world.together([&] {
        verdict = check();
        if (verdict.mismatch)
            throw Error(ExitCode::wrong_result, fmt::format("{} fails verification: {}", what, *verdict.mismatch));
    });
    return verdict;
}

std::unique_ptr<Instance> build_verified(const Job& job, const Plan& plan, const std::string& what, Verdict* overall) {
    auto instance = plan.build();
    stop_if_signalled(job.world);
    const Verdict verdict = require_right(job, what, [&] { return instance->verify(); });
    if (overall != nullptr)
        *overall = {std::nullopt, job.world.max(verdict.max_error), job.world.sum(verdict.checksum),
                    static_cast<Index>(job.world.sum(static_cast<double>(verdict.met_in_file))), verdict.details};
    return instance;
}

Conditions conditions_of(const Job& job, const Group& group) {
    return {Crew(job, group.problem().load), CacheKeeper(group.problem().cache, group.state)};
}

std::unique_ptr<Instance> corunner_of(const Job& job, const Group& group, const Crew& crew) {
    auto corunner = group.corunner ? build_verified(job, *group.corunner, "the co-runner") : nullptr;
    return crew.role() == Role::corunner ? std::move(corunner) : nullptr;
}

CaseRecord verified_record(const PlannedCase& planned, const Verdict& verdict) {
    CaseRecord record;
    record.measured = planned.planned;
    record.measured.parameters = planned.plan.parameters;
    const Values& wanted = planned.planned.parameters;
    for (const auto& [name, value] : planned.plan.parameters)
        if (!wanted.contains(name) || wanted.at(name) == Value(automatic)) record.automatic.push_back(name);
    record.grid = planned.plan.grid;
    record.lineage = planned.lineage;
    record.details = verdict.details;
    record.details.insert(planned.plan.details.begin(), planned.plan.details.end());
    record.details["stores"] = contains(planned.plan.moves, Move::streaming_store) ? "streaming" : "normal";
    record.intermediates = planned.plan.intermediates;
    record.moves = planned.plan.moves;
    record.max_error = verdict.max_error;
    record.checksum = verdict.checksum;
    record.met_in_file = verdict.met_in_file;
    return record;
}

} // namespace torusbench
