#include "measure/profile.hpp"

namespace torusbench {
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
        median.*part = median_of(values).value;
    };
    take(&PhaseSeconds::compute);
    for (const auto& part : exchange_parts) take(part.second);
    return median;
}

} // namespace

void Profile::sample(const Conditions& conditions, const Plan& plan, Instance& instance, int calls, int count) {
    const Communicator& ranks = conditions.crew.peers();
    Sampler sampler(conditions, plan, instance);
    for (int n = 0; plan.has_phases && n < count; ++n) phases_.push_back(sample_phases(sampler, instance, calls));

    const auto mean = [&](double own) { return ranks.sum(own) / ranks.size(); };
    for (int n = 0; plan.overlaps && n < count; ++n) {
        double exchanging = 0;
        const auto with = [&] { return sampler.sample_of(calls, [&] { instance.run(1); }); };
        const auto without = [&] {
            return sampler.sample_of(calls, [&] { exchanging += instance.run_without_overlap(); });
        };
        // Each goes first in turn, so that drift favours neither.
        const bool with_first = saved_by_overlap_.size() % 2 == 0;
        const double first = with_first ? with() : without();
        const double second = with_first ? without() : with();
        saved_by_overlap_.push_back(mean(with_first ? second - first : first - second));
        exchanges_without_overlap_.push_back(mean(exchanging / calls));
    }
}

void Profile::add_to(CaseRecord& record, const Communicator& ranks) const {
    if (!saved_by_overlap_.empty())
        record.overlap = {median_of(saved_by_overlap_), median_of(exchanges_without_overlap_).value};
    if (phases_.empty()) return;
    for (std::size_t n = 0; n < phases_.front().size(); ++n) {
        const Phase& own = phases_.front()[n];
        const auto seconds = ranks.one_of_each(median_seconds(phases_, n));
        const auto volumes = ranks.one_of_each(own.volume);
        for (std::size_t rank = 0; rank < record.ranks.size(); ++rank)
            record.ranks[rank].phases.push_back({own.name, own.is_exchange, seconds[rank], volumes[rank]});
    }
}

} // namespace torusbench
