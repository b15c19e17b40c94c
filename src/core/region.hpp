#pragma once

#include "core/numbering.hpp"

#include <span>
#include <vector>

namespace torusbench {

/// A rectangle of vertices, each with its edges and cells.
struct Patch {
    Range i;
    Range j;

    [[nodiscard]] constexpr Extent extent() const { return {i.size(), j.size()}; }
    [[nodiscard]] constexpr bool contains(const Site& site) const { return i.contains(site.i) && j.contains(site.j); }
    [[nodiscard]] constexpr bool empty() const { return i.empty() || j.empty(); }
    [[nodiscard]] constexpr Patch grown(Index before, Index after) const {
        return {{i.begin - before, i.end + after}, {j.begin - before, j.end + after}};
    }
    bool operator==(const Patch&) const = default;
};

/// Consecutive points whose neighbours advance as along a row of a lattice.
struct Run {
    Range points;
    /// The neighbours of the first point, by slot. Per vertex, those of the other kinds follow.
    std::array<std::array<std::int32_t, 6>, 3> neighbours{};
};

/// The points that one call of a kernel computes. Strided kernels take the patches and the runs, and table kernels
/// the rows of their table.
struct Region {
    std::vector<Patch> patches;
    std::vector<Range> table_rows;
    std::vector<Run> runs = {};
};

constexpr Patch whole(Extent tile) { return {{0, tile.nx}, {0, tile.ny}}; }

/// What is in `outer` and not in `inner`, which is empty or lies within it.
std::vector<Patch> frame(const Patch& outer, const Patch& inner);

/// Adds points to a list of ranges, as part of the last one if they continue it.
void append(std::vector<Range>& ranges, Range points);

/// In ICON's order.
std::vector<Site> sites_in(std::span<const Patch> patches, Location location);

/// The same points in both forms and in the same order.
Region region_of(std::span<const Patch> patches, const Numbering& numbering);

/// One of `parts` near-equal pieces of a patch, consecutive in memory. Rows are cut only where j is a multiple of
/// 16, so that pieces rarely share a cache line.
std::vector<Patch> share_of(const Patch& patch, Index parts, Index part);

/// Cuts a patch into cache blocks of at most `block` vertices; 0 leaves that direction whole.
/// Consecutive blocks share their long side, along which the neighbours are reused.
std::vector<Patch> cut_into_blocks(const Patch& patch, Extent block);

} // namespace torusbench
