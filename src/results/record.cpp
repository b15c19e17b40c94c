#include "results/record.hpp"

namespace torusbench::results {

Series LoadedSamples::all() const {
    Series both = shared;
    both.insert(both.end(), extra.begin(), extra.end());
    return both;
}

std::vector<Ratio> Ratios::all() const {
    std::vector<Ratio> list;
    for (const auto& comparison :
         {speedup, versus_parent, versus_production, versus_fastest, versus_icon_halo, versus_exchanging})
        if (comparison) list.push_back(*comparison);
    for (const auto& ratio : {solo_speedup, slowdown, limit_fraction})
        if (ratio) list.push_back(*ratio);
    return list;
}

bool CaseRecord::noisy() const {
    return timed() && (!seconds().precise() || 2 * count_preempted(loaded.shared) > loaded.shared.size());
}

double CaseRecord::corunner_bytes_per_second() const {
    double sum = 0;
    for (const CorunnerRecord& corunner : corunners) sum += corunner.bytes_per_second;
    return sum;
}

Phases CaseRecord::phases() const {
    Phases all;
    for (const Phase& phase : ranks.front().phases) all.push_back({phase.name, phase.is_exchange});
    for (const RankRecord& rank : ranks)
        for (std::size_t n = 0; n < all.size(); ++n) {
            all[n].add_seconds(rank.phases[n].seconds, 1 / static_cast<double>(ranks.size()));
            all[n].add_volume(rank.phases[n].volume);
        }
    return all;
}

Phase CaseRecord::exchanges() const {
    Phase sum{"exchanges", true};
    for (const Phase& phase : phases())
        if (phase.is_exchange) {
            sum.add_seconds(phase.seconds);
            sum.add_volume(phase.volume);
        }
    return sum;
}

double CaseRecord::share_of(const Phase& phase) const {
    double total = 0;
    for (const Phase& each : phases()) total += each.seconds.total();
    return phase.seconds.total() / total;
}

Traffic CaseRecord::traffic() const {
    Traffic sum;
    for (const RankRecord& rank : ranks) {
        sum.points += rank.traffic.points;
        sum.read += rank.traffic.read;
        sum.written += rank.traffic.written;
        sum.flops += rank.traffic.flops;
    }
    return sum;
}

double CaseRecord::nanoseconds_per_point() const {
    Index most = 0;
    for (const RankRecord& rank : ranks) most = std::max(most, rank.traffic.points);
    return 1e9 * seconds().value / static_cast<double>(most);
}

double CaseRecord::bytes_per_second() const { return static_cast<double>(traffic().bytes()) / seconds().value; }

} // namespace torusbench::results
