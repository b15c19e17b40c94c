#include "grid/box_partition.hpp"

#include <cmath>

namespace torusbench {

Block BoxPartition::block(Index part) const {
    const Triple place = point_in(parts, part);
    Block own;
    for (const auto axis : axes) own[axis] = even_share(size[axis], parts[axis], place[axis]);
    return own;
}

std::optional<BoxPartition> partition_box(const Triple& size, Index parts) {
    const auto cost = [](const BoxPartition& partition) {
        constexpr Index of_a_point_across_rows = 8; // it takes a cache line of its own
        const auto [nx, ny, nz] = size_of(partition.block(0));
        return nx * ny * nz + 2 * (of_a_point_across_rows * ny * nz + nx * nz + nx * ny);
    };
    std::optional<BoxPartition> best;
    for (Index in_x = 1; in_x <= std::min(parts, size[0]); ++in_x)
        for (Index in_y = 1; parts % in_x == 0 && in_y <= std::min(parts / in_x, size[1]); ++in_y) {
            const BoxPartition cut{size, {in_x, in_y, parts / in_x / in_y}};
            if (volume_of(cut.parts) == parts && cut.parts[2] <= size[2] && (!best || cost(cut) < cost(*best)))
                best = cut;
        }
    return best;
}

Triple box_of_about(double points, Index parts) {
    const auto whole = [](double value) { return std::max<Index>(std::llround(value), 1); };
    constexpr Index most_lanes = 16;
    const Index nx = most_lanes * whole(std::cbrt(points * static_cast<double>(parts)) / most_lanes);
    auto in_y = static_cast<Index>(std::sqrt(parts));
    while (parts % in_y != 0) --in_y;
    const double rows = points / static_cast<double>(nx);
    const Index planes = whole(std::sqrt(rows * static_cast<double>(in_y * in_y) / static_cast<double>(parts)));
    return {nx, in_y * whole(rows / static_cast<double>(planes)), parts / in_y * planes};
}

} // namespace torusbench
