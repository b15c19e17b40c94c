#include "grid/regular_runs.hpp"

namespace torusbench {

std::vector<Range> pack_runs(std::vector<LinkedPoint>& points, const RunShape& shape) {
    constexpr Index fewest_periods = 4;
    const auto continues = [&](Index n) {
        for (int slot = 0; slot < shape.slots; ++slot)
            if (points[n].neighbours[slot] != points[n - shape.period].neighbours[slot] + shape.step) return false;
        return true;
    };
    std::vector<Range> runs;
    std::vector<LinkedPoint> left_over;
    auto placed = points.begin();
    const auto place_left_over = [&](Index count) {
        placed = std::copy_n(left_over.begin(), count, placed);
        left_over.erase(left_over.begin(), left_over.begin() + count);
    };
    for (Index first = 0; first < std::ssize(points);) {
        Index end = std::min(first + shape.period, std::ssize(points));
        while (end < std::ssize(points) && continues(end)) ++end;
        const Index length = (end - first) / shape.granule * shape.granule;
        if (length < fewest_periods * shape.period) {
            left_over.push_back(points[first++]);
            continue;
        }
        place_left_over(std::ssize(left_over) / shape.granule * shape.granule);
        runs.push_back({placed - points.begin(), placed - points.begin() + length});
        for (const Index last = first + length; first < last;) *placed++ = points[first++];
    }
    place_left_over(std::ssize(left_over));
    return runs;
}

} // namespace torusbench
