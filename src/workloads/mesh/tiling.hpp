#pragma once

#include "domain/tile_domain.hpp"
#include "workloads/mesh/mesh.hpp"

namespace torusbench {

/// Where a setup's stages and fields lie on its tile.
struct Tiling {
    const Setup& setup;
    const TileDomain& domain = dynamic_cast<const TileDomain&>(*setup.domain);

    [[nodiscard]] Patch tile() const { return whole(domain.extent()); }

    /// The points whose values a stage gives.
    [[nodiscard]] Patch needed(std::size_t stage) const;
    /// The same with the padding that it computes too.
    [[nodiscard]] Patch computed(std::size_t stage) const;
    /// Of what a stage computes, or of the last one's if they are fused.
    [[nodiscard]] std::vector<Patch> patches(std::size_t stage, Portion portion) const;

    [[nodiscard]] Numbering numbering(Location location) const;
    /// Of the rows that one thread keeps of a fused stage's outputs, for a block that starts at j = 0.
    [[nodiscard]] Numbering ring(std::size_t stage) const;
};

} // namespace torusbench
