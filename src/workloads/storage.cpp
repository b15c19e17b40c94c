#include "workloads/storage.hpp"

#include "parallel/team.hpp"

namespace torusbench {
namespace {

std::vector<Range> points_of_thread(Extent tile, const Numbering& numbering, int threads, int thread) {
    return region_of(share_of(whole(tile), threads, thread), numbering).table_rows;
}

} // namespace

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

Patch Storage::padded(const Patch& patch) const {
    return {patch.i, {floor_div(patch.j.begin, lanes) * lanes, round_up(patch.j.end, lanes)}};
}

Patch Storage::trimmed(const Patch& patch) const {
    return {patch.i, {round_up(patch.j.begin, lanes), floor_div(patch.j.end, lanes) * lanes}};
}

void touch_first(const FieldView& field, Extent tile, const Numbering& numbering, int threads, int thread) {
    for (const Range points : points_of_thread(tile, numbering, threads, thread)) fill(field, points, 0);
}

void rewrite_tile(const FieldView& field, Extent tile, const Numbering& numbering, int threads) {
    on_each_thread(threads, [&](int thread) {
        for (const Range points : points_of_thread(tile, numbering, threads, thread)) rewrite(field, points);
    });
}

} // namespace torusbench
