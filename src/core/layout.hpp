#pragma once

#include "core/index.hpp"

namespace torusbench {

/// Where the value of a point and level lies. ICON's (nproma, levels, blocks) is the general form:
/// ifirst has one block, and kfirst has blocks of one point.
struct Layout {
    Index points = 0;
    Index levels = 0;
    Index block = 1;
    Index level_stride = 1;

    [[nodiscard]] constexpr Index block_stride() const { return levels * level_stride; }
    [[nodiscard]] constexpr Index size() const { return ceil_div(points, block) * block_stride(); }
    [[nodiscard]] constexpr Index offset(Index point, Index level = 0) const {
        return point / block * block_stride() + point % block + level * level_stride;
    }
};

constexpr Layout blocked_layout(Index points, Index levels, Index block) { return {points, levels, block, block}; }

/// Columns are not padded: at 65 levels that would add a tenth to the traffic, and at 1 level sevenfold.
constexpr Layout kfirst_layout(Index points, Index levels) { return blocked_layout(points, levels, 1); }

/// Levels start on a cache line and fall into different cache sets, whatever the number of points.
constexpr Layout ifirst_layout(Index points, Index levels, Bytes value_bytes) {
    constexpr Index sets = 64;
    constexpr Index stagger = 13; // odd, so that 64 levels visit all the sets
    const Index per_line = cache_line / value_bytes;
    Index lines = ceil_div(points, per_line);
    lines = lines >= 8 * sets ? lines + floor_mod(stagger - lines, sets) : lines | 1;
    return {points, levels, lines * per_line, lines * per_line};
}

} // namespace torusbench
