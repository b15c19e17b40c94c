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
    bool operator==(const Patch&) const = default;
};

/// The points that one call of a kernel computes. Strided kernels take the patches, and table kernels
/// the rows of their table.
struct Region {
    std::vector<Patch> patches;
    std::vector<Range> table_rows;
};

/// The same points in both forms and in the same order.
Region region_of(std::span<const Patch> patches, const Numbering& numbering);

/// One of `parts` near-equal pieces of a tile, consecutive in memory. Rows are cut only at multiples of 16
/// vertices, so that pieces rarely share a cache line.
std::vector<Patch> share_of_tile(Extent tile, Index parts, Index part);

/// Cuts a patch into cache blocks of at most `block` vertices; 0 leaves that direction whole.
/// Consecutive blocks share their long side, along which the neighbours are reused.
std::vector<Patch> cut_into_blocks(const Patch& patch, Extent block);

} // namespace torusbench
