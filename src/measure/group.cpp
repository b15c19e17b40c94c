#include "measure/group.hpp"

#include "core/seeded.hpp"
#include "core/stopwatch.hpp"
#include "measure/member.hpp"
#include "measure/set_up.hpp"

namespace torusbench {
namespace {

/// The fastest limit loop so far.
LimitRecord best_limit(const Crew& crew, std::span<const Member> limits) {
    if (crew.role() != Role::measured) return {};
    std::vector<LimitRecord> records;
    for (const Member& member : limits) records.push_back(member.record_limit());
    return *std::ranges::max_element(records, {}, &LimitRecord::bytes_per_second);
}

} // namespace

std::vector<CaseRecord> measure_group(const Job& job, const Group& group, Counters& counters,
                                      const GroupSettings& settings) {
    const Conditions conditions = conditions_of(job, group);
    const auto corunner = corunner_of(job, group, conditions.crew);

    std::vector<Member> members;
    for (const PlannedCase& planned : group.cases)
        members.emplace_back(job, conditions, planned.plan, planned.planned.variant, &counters);
    for (const Plan& plan : group.limits) members.emplace_back(job, conditions, plan, "the streaming limit", nullptr);
    const auto cases = std::span(members).first(group.cases.size());
    std::vector<bool> skipped(members.size());

    const Schedule schedule(settings.samples, static_cast<int>(members.size()), settings.deadline);
    const Seeded order = Seeded(group.problem().seed).branch("order");
    const Stopwatch watch;

    LimitRecord limit;
    int round = 0;
    for (bool more = true; more;) {
        double visited = 0;
        for (const Index n : order.branch(round).permutation(std::ssize(members))) {
            try {
                if (!skipped[n] && (n < std::ssize(cases) || schedule.has_limits(round)))
                    members[n].visit(corunner.get(), schedule.samples_in(round), round % 2 == 1);
            } catch (const NotSupported& reason) {
                skipped[n] = true;
                settings.skipped(reason.what());
            }
            const double rounds = round + ++visited / static_cast<double>(members.size());
            settings.progress(round + 1, schedule.share_done(rounds, watch.seconds()));
        }
        limit = best_limit(conditions.crew, std::span(members).subspan(cases.size()));
        const bool precise = limit.seconds.precise() && std::ranges::all_of(cases, &Member::precise);
        more = job.world.of_root(schedule.wants_more(++round, watch.seconds(), precise));
    }

    std::vector<CaseRecord> records;
    for (std::size_t n = 0; n < cases.size(); ++n) {
        if (skipped[n]) continue;
        records.push_back(cases[n].record_case(group.cases[n], group.corunner));
        records.back().limit = limit;
    }
    return records;
}

} // namespace torusbench
