#include "workloads/storage.hpp"

namespace torusbench {

Numbering Storage::numbering(Extent tile, Location location, Index halo) const {
    if (arrangement == Arrangement::ifirst)
        return number_tile(tile, location, halo, PointOrder::per_orientation, lanes);
    return number_tile(tile, location, halo, PointOrder::per_vertex);
}

Layout Storage::layout(const Numbering& numbering, Index levels) const {
    if (arrangement == Arrangement::ifirst) return ifirst_layout(numbering.size, levels, narrowest_value);
    return blocked_layout(numbering.size, levels, arrangement == Arrangement::nproma ? nproma : 1);
}

Layout Storage::coefficient_layout(const Numbering& numbering, Index count) const {
    return lanes > 1 ? blocked_layout(numbering.size, count, lanes) : layout(numbering, count);
}

Extent Storage::padded(Extent tile) const { return {tile.nx, round_up(tile.ny, lanes)}; }

std::vector<Region> blocks_of_thread(Extent tile, const Numbering& numbering, Extent block, int threads, int thread) {
    const auto share = share_of_tile(tile, threads, thread);
    if (block == Extent{}) return {region_of(share, numbering)};
    std::vector<Region> regions;
    for (const Patch& patch : share)
        for (const Patch& piece : cut_into_blocks(patch, block)) regions.push_back(region_of({&piece, 1}, numbering));
    return regions;
}

void touch_first(const FieldView& field, Extent tile, const Numbering& numbering, int threads, int thread) {
    for (const Range points : region_of(share_of_tile(tile, threads, thread), numbering).table_rows)
        fill(field, points, 0);
}

} // namespace torusbench
