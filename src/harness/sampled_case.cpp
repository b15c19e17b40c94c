#include "harness/sampled_case.hpp"

#include "base/index.hpp"
#include "machine/activity.hpp"

#include <utility>

namespace torusbench::harness {
namespace {

Phases sample_phases(Sampler& sampler, Instance& instance, int calls) {
    std::vector<Phases> of_calls;
    sampler.sample_of(calls, [&] { of_calls.push_back(instance.run_in_phases()); });
    Phases mean = of_calls.front();
    for (std::size_t n = 0; n < mean.size(); ++n) {
        mean[n].seconds = {};
        for (const Phases& phases : of_calls) mean[n].add_seconds(phases[n].seconds, 1.0 / calls);
    }
    return mean;
}

PhaseSeconds median_seconds(const std::vector<Phases>& samples, std::size_t phase) {
    PhaseSeconds median;
    const auto take = [&](double PhaseSeconds::*part) {
        std::vector<double> values(samples.size());
        std::ranges::transform(samples, values.begin(),
                               [&](const Phases& phases) { return phases[phase].seconds.*part; });
        median.*part = median_of(values);
    };
    take(&PhaseSeconds::compute);
    for (const auto& part : exchange_parts) take(part.second);
    return median;
}

/// Counts vary little, and each pass costs a sample.
Counting once_a_round(std::optional<Tally>& tally, const Moment& moment) {
    return {tally && moment.turn == 0 ? &*tally : nullptr, moment};
}

} // namespace

Verification require_right(const machine::Job& job, const std::string& what,
                           const std::function<Verification()>& check) {
    Verification verification;
    job.world.together([&] {
        verification = check();
        if (verification.mismatch)
            throw Error(ExitCode::wrong_result, fmt::format("{} fails verification: {}", what, *verification.mismatch));
    });
    return verification;
}

std::unique_ptr<Instance> build_verified(const machine::Job& job, const Plan& plan, const std::string& what,
                                         Verification* overall) {
    const machine::Activity activity(job.world, "setting up and verifying " + what);
    auto instance = plan.build();
    machine::stop_if_signalled(job.world);
    const Verification verification = require_right(job, what, [&] { return instance->verify(); });
    if (overall != nullptr)
        *overall = {std::nullopt,
                    job.world.max(verification.max_error),
                    job.world.sum(verification.checksum),
                    static_cast<Index>(job.world.sum(static_cast<double>(verification.met_in_file))),
                    verification.details,
                    verification.is_like_parent};
    return instance;
}

results::CaseRecord verified_record(const PlannedCase& planned, const Verification& verification) {
    results::CaseRecord record;
    record.measured = planned.planned;
    record.measured.parameters = planned.plan.parameters;
    const Values& wanted = planned.planned.parameters;
    for (const auto& [name, value] : planned.plan.parameters)
        if (!wanted.contains(name) || wanted.at(name) == Value(automatic)) record.automatic.push_back(name);
    record.grid = planned.plan.grid;
    record.digests = planned.plan.digests;
    record.is_stored = planned.is_stored;
    record.lineage = planned.lineage;
    if (verification.is_like_parent) record.lineage.baseline = record.lineage.change = "";
    record.details = verification.details;
    record.details.insert(planned.plan.details.begin(), planned.plan.details.end());
    record.details["stores"] = contains(planned.plan.moves, Move::streaming_store) ? "streaming" : "normal";
    record.intermediates = planned.plan.intermediates;
    record.moves = planned.plan.moves;
    record.max_error = verification.max_error;
    record.checksum = verification.checksum;
    record.met_in_file = verification.met_in_file;
    return record;
}

void Profile::sample(const Conditions& conditions, const Plan& plan, Instance& instance, int calls,
                     const Moment& moment) {
    const machine::Communicator& ranks = conditions.ranks.peers();
    Sampler sampler(conditions, plan, instance);
    const auto mean = [&](double own) { return ranks.sum(own) / ranks.size(); };
    if (plan.has_phases) {
        double own = 0;
        for (const Phase& phase : phases_.emplace_back(sample_phases(sampler, instance, calls)))
            own += phase.is_exchange ? phase.seconds.total() : 0;
        if (const double seconds = mean(own); seconds > 0) exchanging_.push_back({moment, seconds});
    }
    if (!plan.overlaps) return;

    const auto add = [&](Series& series, const std::function<void()>& call) {
        const Timing timing = sampler.sample_of(calls, call);
        series.push_back({moment, mean(timing.seconds), ranks.max(timing.preempted ? 1 : 0) > 0});
    };
    double exchanging = 0;
    // Each goes first in turn, so that drift favours neither.
    for (const bool overlaps : {moment.turn % 2 == 0, moment.turn % 2 == 1})
        if (overlaps)
            add(with_overlap_, [&] { instance.run(1); });
        else
            add(without_overlap_, [&] { exchanging += instance.run_without_overlap(); });
    exchanges_without_overlap_.push_back(mean(exchanging / calls));
}

void Profile::add_to(results::CaseRecord& record, const machine::Communicator& ranks) const {
    record.exchanging = exchanging_;
    if (!with_overlap_.empty())
        record.overlap = {difference_of(without_overlap_, with_overlap_), median_of(exchanges_without_overlap_)};
    if (phases_.empty()) return;
    for (std::size_t n = 0; n < phases_.front().size(); ++n) {
        const Phase& own = phases_.front()[n];
        const auto seconds = ranks.one_of_each(median_seconds(phases_, n));
        const auto volumes = ranks.one_of_each(own.volume);
        for (std::size_t rank = 0; rank < record.ranks.size(); ++rank)
            record.ranks[rank].phases.push_back({own.name, own.is_exchange, seconds[rank], volumes[rank]});
    }
}

SampledCase::SampledCase(const machine::Job& job, const Conditions& conditions, const Plan& plan, std::string name,
                         machine::Counters* counters)
    : job_(job), conditions_(conditions), plan_(plan), name_(std::move(name)) {
    if (counters != nullptr) solo_tally_ = tally_.emplace(*counters);
    const RanksInRoles& ranks = conditions.ranks;
    if (ranks.role() != Role::measured) return;
    const auto traffic = ranks.peers().one_of_each(plan.traffic);
    for (const int rank : ranks.roles().ranks_that_are(Role::measured))
        ranks_.push_back({rank, traffic[ranks_.size()], {}});
}

void SampledCase::set_up() { instance_ = build_verified(job_, plan_, name_, &verification_); }

void SampledCase::verify_after_samples() const {
    if (plan_.communicates || plan_.is_users_code)
        require_right(job_, "after its samples, " + name_,
                      [&] { return plan_.is_users_code ? instance_->verify() : instance_->verify_exchanges(); });
}

Task SampledCase::calibration() {
    return {[this] { cost_ = cost_ > 0 ? cost_ : sampler().calibrate(); }, effort_};
}

Task SampledCase::loaded_sample(const Moment& moment, double longest, bool extra) {
    const auto work = [=, this] {
        const Pace pace = sampler().pace(cost_, longest);
        latest_ = {moment, sampler().loaded(pace, extra ? Counting{} : once_a_round(tally_, moment)), extra};
        if (extra) return;
        calls_ = pace.calls;
        profile_.sample(conditions_, plan_, *instance_, pace.calls, moment);
    };
    return {work, effort_};
}

void SampledCase::reduce_sample() {
    const RanksInRoles& ranks = conditions_.ranks;
    const bool lacked_load = ranks.load_was_preempted(effort_);
    if (ranks.role() != Role::measured) return;
    const auto& [moment, own, extra] = latest_;
    const auto most = ranks.peers().max({own.seconds, own.cost, own.preempted ? 1.0 : 0.0});
    const bool preempted = most[2] > 0 || lacked_load;
    cost_ = std::min(cost_, most[1]);
    (extra ? slowest_.extra : slowest_.shared).push_back({moment, most[0], preempted});
    if (!extra) own_.push_back({moment, own.seconds, preempted});
}

void SampledCase::sample_solo(const Moment& moment, double longest) {
    const Timing timing = sampler().solo(sampler().pace(cost_, longest), once_a_round(solo_tally_, moment));
    solo_.push_back({moment, timing.seconds, timing.preempted});
}

results::LimitRecord SampledCase::record_limit() const {
    Bytes bytes = 0;
    for (const results::RankRecord& rank : ranks_) bytes += rank.traffic.bytes();
    return {plan_.parameters, bytes, slowest_.shared};
}

results::CaseRecord SampledCase::record_times(const PlannedCase& planned) const {
    results::CaseRecord record = verified_record(planned, verification_);
    record.active = conditions_.ranks.roles().active();
    record.calls_per_sample = calls_;
    record.ranks = ranks_;
    record.loaded = slowest_;
    record.rank0 = own_;
    record.solo = has_solo() && is_always_solo() ? own_ : solo_;
    return record;
}

results::CaseRecord SampledCase::record_case(const PlannedCase& planned, const std::optional<Plan>& corunner) const {
    const RanksInRoles& ranks = conditions_.ranks;
    results::CaseRecord record = record_times(planned);
    std::vector<results::CorunnerRecord> as_corunner;
    if (corunner) record.corunner_parameters = corunner->parameters;
    if (corunner && ranks.role() == Role::corunner) {
        const Bytes bytes = corunner->traffic.bytes();
        as_corunner = {{job_.world.rank(), bytes, static_cast<double>(bytes) * effort_.calls / effort_.seconds}};
    }
    for (const auto& of_rank : job_.world.all_gather(as_corunner))
        record.corunners.insert(record.corunners.end(), of_rank.begin(), of_rank.end());
    if (ranks.role() != Role::measured || !tally_ || !solo_tally_) return record;

    const auto samples = ranks.peers().all_gather(values_in(own_));
    for (std::size_t n = 0; n < samples.size(); ++n) record.ranks[n].samples = samples[n];
    // For a GPU, they would be those of the host thread that waits for it.
    if (!plan_.is_on_device())
        record.counters = tally_->gather(ranks.peers(), has_solo() && is_always_solo() ? *tally_ : *solo_tally_);
    profile_.add_to(record, ranks.peers());
    return record;
}

} // namespace torusbench::harness
