#include "measure/group.hpp"

#include "core/seeded.hpp"
#include "measure/profile.hpp"
#include "measure/sampler.hpp"
#include "measure/schedule.hpp"

#include <chrono>

namespace torusbench {
namespace {

void append(std::vector<double>& to, const std::vector<double>& more) { to.insert(to.end(), more.begin(), more.end()); }

/// A case or a limit loop, with what the rounds so far have given.
struct Member {
    const Plan* plan;
    std::string name;
    bool is_limit;
    int calls = 0;
    Verdict verdict = {};
    std::vector<double> own = {};
    std::vector<double> slowest = {};
    std::vector<double> solo = {};
    Tally tally = {};
    Profile profile = {};
    bool skipped = false;

    /// Only rank 0 has the solo samples that count.
    [[nodiscard]] bool precise() const {
        return skipped || (median_of(slowest).precise() && (solo.empty() || median_of(solo).precise()));
    }
};

void visit(const Job& job, Member& member, Counters& counters, int samples, bool solo_first) {
    const auto instance = build_verified(job, *member.plan, member.name, &member.verdict);
    Sampler sampler(job, *member.plan, *instance);
    if (member.calls == 0) member.calls = sampler.calibrate();

    const bool has_solo = !member.is_limit && !member.plan->communicates;
    const bool always_solo = job.world.size() == 1;
    const auto sample_solo = [&] {
        if (has_solo && !always_solo) append(member.solo, sampler.solo(member.calls, samples));
    };
    if (solo_first) sample_solo();
    const auto own = member.is_limit ? sampler.loaded(member.calls, samples)
                                     : sampler.loaded(member.calls, samples, counters, member.tally);
    member.profile.sample(job, *member.plan, *instance, member.calls, samples);
    if (!solo_first) sample_solo();
    if (has_solo && always_solo) append(member.solo, own);
    append(member.own, own);
    append(member.slowest, job.world.max(own));
}

LimitRecord record_limit(const Job& job, const Member& member) {
    const double bytes = job.world.sum(static_cast<double>(member.plan->traffic.bytes()));
    return {member.plan->parameters, static_cast<Bytes>(bytes), median_of(member.slowest)};
}

/// The fastest limit loop so far, and its place among `limits`.
std::pair<LimitRecord, std::size_t> best_limit(const Job& job, std::span<const Member> limits) {
    std::vector<LimitRecord> records;
    for (const Member& member : limits) records.push_back(record_limit(job, member));
    const auto best = std::ranges::max_element(records, {}, &LimitRecord::bytes_per_second);
    return {*best, best - records.begin()};
}

CaseRecord record_case(const Job& job, const PlannedCase& planned, const Member& member, const Counters& counters) {
    CaseRecord record;
    record.measured = planned.planned;
    record.measured.parameters = planned.plan.parameters;
    for (const auto& [name, value] : planned.planned.parameters)
        if (value == Value(automatic)) record.automatic.push_back(name);
    record.grid = planned.plan.grid;
    record.lineage = planned.lineage;
    record.details = planned.plan.details;
    record.intermediates = planned.plan.intermediates;
    record.max_error = member.verdict.max_error;
    record.checksum = member.verdict.checksum;
    record.met_in_file = member.verdict.met_in_file;
    record.calls_per_sample = member.calls;
    const auto traffic = job.world.all_gather(std::vector{planned.plan.traffic});
    const auto samples = job.world.all_gather(member.own);
    for (int rank = 0; rank < job.world.size(); ++rank) record.ranks.push_back({traffic[rank].front(), samples[rank]});
    record.solo_samples = member.solo;
    job.world.broadcast(record.solo_samples);
    record.counters = counters.gather(member.tally);
    member.profile.add_to(record, job);
    return record;
}

} // namespace

std::unique_ptr<Instance> build_verified(const Job& job, const Plan& plan, const std::string& what, Verdict* overall) {
    auto instance = plan.build();
    Verdict verdict;
    job.world.together([&] {
        verdict = instance->verify();
        if (verdict.mismatch)
            throw Error(ExitCode::wrong_result, fmt::format("{} fails verification: {}", what, *verdict.mismatch));
    });
    if (overall != nullptr)
        *overall = {std::nullopt, job.world.max(verdict.max_error), job.world.sum(verdict.checksum),
                    static_cast<Index>(job.world.sum(static_cast<double>(verdict.met_in_file)))};
    return instance;
}

std::vector<CaseRecord> measure_group(const Job& job, const Group& group, Counters& counters,
                                      const GroupSettings& settings) {
    std::vector<Member> members;
    for (const PlannedCase& planned : group.cases) members.push_back({&planned.plan, planned.planned.variant, false});
    for (const Plan& plan : group.limits) members.push_back({&plan, "the streaming limit", true});
    const auto cases = std::span(members).first(group.cases.size());
    const auto limits = std::span(members).subspan(group.cases.size());

    const Schedule schedule(settings.samples, static_cast<int>(members.size()));
    const Seeded order = Seeded(group.cases.front().planned.problem.seed).branch("order");
    const auto start = std::chrono::steady_clock::now();
    const auto seconds = [&] {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };

    LimitRecord limit;
    int round = 0;
    for (bool more = true; more;) {
        double visited = 0;
        for (const Index n : order.branch(round).permutation(std::ssize(members))) {
            try {
                if (!members[n].skipped) visit(job, members[n], counters, schedule.samples_in(round), round % 2 == 1);
            } catch (const NotSupported& reason) {
                members[n].skipped = true;
                settings.skipped(reason.what());
            }
            const double rounds = round + ++visited / static_cast<double>(members.size());
            settings.progress(round + 1, schedule.share_done(rounds, seconds()));
        }
        const auto [record, best] = best_limit(job, limits);
        limit = record;
        const bool precise = std::ranges::all_of(cases, &Member::precise) && limits[best].precise();
        const bool wanted = schedule.wants_more(++round, seconds(), precise);
        more = job.world.max(job.world.is_root() && wanted ? 1 : 0) > 0;
    }

    std::vector<CaseRecord> records;
    for (std::size_t n = 0; n < cases.size(); ++n) {
        if (cases[n].skipped) continue;
        records.push_back(record_case(job, group.cases[n], cases[n], counters));
        records.back().limit = limit;
    }
    return records;
}

} // namespace torusbench
