#include "measure/member.hpp"

#include "measure/set_up.hpp"

#include <utility>

namespace torusbench {
namespace {

void append(std::vector<double>& to, const std::vector<double>& more) { to.insert(to.end(), more.begin(), more.end()); }

Tally* pointer_to(std::optional<Tally>& tally) { return tally ? &*tally : nullptr; }

} // namespace

Member::Member(const Job& job, const Conditions& conditions, const Plan& plan, std::string name, Counters* counters)
    : job_(job), conditions_(conditions), plan_(plan), name_(std::move(name)) {
    if (counters != nullptr) solo_tally_ = tally_.emplace(*counters);
}

void Member::visit(Instance* corunner, int samples, bool solo_first) {
    const Crew& crew = conditions_.crew;
    const auto instance = build_verified(job_, plan_, name_, &verdict_);
    Sampler sampler(conditions_, plan_, *instance);
    const auto sample_solo = [&] {
        if (has_solo() && !is_always_solo())
            crew.alone([&] { append(solo_, sampler.solo(pace_, samples, pointer_to(solo_tally_))); });
    };
    if (solo_first) sample_solo();
    crew.under_load([&] { sample_loaded(*instance, samples); }, corunner, effort_);
    if (!solo_first) sample_solo();
    verify_after_samples(*instance);
}

void Member::try_out(Instance* corunner, int few, int more, double bar) {
    const auto instance = build_verified(job_, plan_, name_, &verdict_);
    const auto sample = [&] {
        sample_loaded(*instance, few);
        if (std::ranges::min(slowest_) < bar) sample_loaded(*instance, more);
    };
    conditions_.crew.under_load(sample, corunner, effort_);
    verify_after_samples(*instance);
}

void Member::sample_loaded(Instance& instance, int samples) {
    Sampler sampler(conditions_, plan_, instance);
    if (pace_.calls == 0) pace_ = sampler.calibrate();
    const auto own = sampler.loaded(pace_, samples, pointer_to(tally_));
    profile_.sample(conditions_, plan_, instance, pace_.calls, samples);
    append(own_, own);
    append(slowest_, conditions_.crew.peers().max(own));
}

void Member::verify_after_samples(Instance& instance) const {
    if (plan_.communicates)
        require_right(job_, "after its samples, " + name_, [&] { return instance.verify_exchanges(); });
}

bool Member::precise() const {
    const auto is_precise = [](const std::vector<double>& samples) {
        return samples.empty() || median_of(samples).precise();
    };
    return is_precise(slowest_) && is_precise(solo_);
}

CaseRecord Member::record_case(const PlannedCase& planned, const std::optional<Plan>& corunner) const {
    const Crew& crew = conditions_.crew;
    CaseRecord record = verified_record(planned, verdict_);
    std::vector<CorunnerRecord> as_corunner;
    if (corunner) record.corunner_parameters = corunner->parameters;
    if (corunner && crew.role() == Role::corunner) {
        const Bytes bytes = corunner->traffic.bytes();
        as_corunner = {{job_.world.rank(), bytes, static_cast<double>(bytes) * effort_.calls / effort_.seconds}};
    }
    for (const auto& of_rank : job_.world.all_gather(as_corunner))
        record.corunners.insert(record.corunners.end(), of_rank.begin(), of_rank.end());
    if (crew.role() != Role::measured || !tally_ || !solo_tally_) return record;

    record.active = crew.roles().active();
    record.calls_per_sample = pace_.calls;
    const auto ranks = crew.roles().ranks_that_are(Role::measured);
    const auto traffic = crew.peers().one_of_each(plan_.traffic);
    const auto samples = crew.peers().all_gather(own_);
    for (std::size_t n = 0; n < ranks.size(); ++n) record.ranks.push_back({ranks[n], traffic[n], samples[n]});
    const bool loaded_is_solo = has_solo() && is_always_solo();
    record.solo_samples = loaded_is_solo ? own_ : solo_;
    // For a GPU, they would be those of the host thread that waits for it.
    if (!plan_.is_on_device()) record.counters = tally_->gather(crew.peers(), loaded_is_solo ? *tally_ : *solo_tally_);
    profile_.add_to(record, crew.peers());
    return record;
}

LimitRecord Member::record_limit() const {
    const double bytes = conditions_.crew.peers().sum(static_cast<double>(plan_.traffic.bytes()));
    return {plan_.parameters, static_cast<Bytes>(bytes), median_of(slowest_)};
}

} // namespace torusbench
