#include "measure/stream_check.hpp"

#include "measure/set_up.hpp"

namespace torusbench {

void check_against_streams(const Job& job, const std::map<Move, Plan>& streams, std::vector<Event>& events) {
    if (std::ranges::none_of(events, &Event::counts_misses)) return;
    Counters counters(job, events);
    const Conditions cold{Crew(job, {}), CacheKeeper(CacheState::cold, std::nullopt)};
    for (const auto& stream : streams) {
        const Plan& plan = stream.second;
        const auto instance = build_verified(job, plan, "the stream that checks the counters");
        Tally tally(counters);
        constexpr int samples = 3;
        cold.crew.alone([&] { Sampler(cold, plan, *instance).solo({1}, samples, &tally); });

        const auto lines = static_cast<double>(plan.traffic.bytes()) / cache_line;
        for (std::size_t n = 0; n < events.size(); ++n) {
            std::vector<double> shares = tally.samples_of(n);
            for (double& count : shares) count /= lines;
            job.world.broadcast(shares);
            if (events[n].counts_misses() && !shares.empty()) events[n].seen[stream.first] = median_of(shares).value;
        }
    }
}

} // namespace torusbench
