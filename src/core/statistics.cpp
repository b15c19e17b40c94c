#include "core/statistics.hpp"

#include "core/index.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace torusbench {

bool Estimate::precise() const {
    constexpr double tolerance = 0.05;
    return has_interval() && std::max(value - low, high - value) <= tolerance * value;
}

Estimate median_of(std::span<const double> samples) {
    std::vector<double> sorted(samples.begin(), samples.end());
    std::ranges::sort(sorted);
    const std::size_t count = sorted.size();
    const auto n = static_cast<double>(count);
    const auto at_rank = [&](double rank) { return sorted[static_cast<std::size_t>(std::clamp(rank, 1.0, n)) - 1]; };
    const double spread = 1.96 * std::sqrt(n);
    return {(sorted[(count - 1) / 2] + sorted[count / 2]) / 2, at_rank(std::floor((n - spread) / 2)),
            at_rank(std::ceil(1 + (n + spread) / 2)), count};
}

Estimate ratio_of(const Estimate& above, const Estimate& below) {
    return {above.value / below.value, above.low / below.high, above.high / below.low,
            std::min(above.samples, below.samples)};
}

Estimate paired_ratio(std::span<const double> above, std::span<const double> below, std::size_t rounds) {
    std::vector<double> ratios(rounds);
    for (std::size_t round = 0; round < rounds; ++round) {
        const Range own = even_share(std::ssize(above), static_cast<Index>(rounds), static_cast<Index>(round));
        ratios[round] = median_of(above.subspan(own.begin, own.size())).value /
                        median_of(below.subspan(own.begin, own.size())).value;
    }
    return median_of(ratios);
}

} // namespace torusbench
