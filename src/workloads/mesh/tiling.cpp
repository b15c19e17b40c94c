#include "workloads/mesh/tiling.hpp"

namespace torusbench {

Patch Tiling::needed(std::size_t stage) const {
    if (setup.fused) return tile().grown(setup.recipe.fusion[stage].before, setup.recipe.fusion[stage].after);
    return tile().grown(setup.recipe.stages[stage].into_halo, 0);
}

Patch Tiling::computed(std::size_t stage) const {
    // Padding overwrites the halo, which only an exchange in each call mends.
    const bool keeps_halo = setup.recipe.stages[stage].exchanged && !setup.wanted.times_halo();
    return keeps_halo ? needed(stage) : setup.storage.padded(needed(stage));
}

std::vector<Patch> Tiling::patches(std::size_t stage, Portion portion) const {
    const Patch all = setup.fused ? tile() : computed(stage);
    if (portion == Portion::whole) return {all};
    const Index depth = setup.halo_of(stage).depth;
    const Patch interior = setup.storage.trimmed(tile().grown(-depth, -depth));
    if (portion == Portion::rim) return frame(all, interior);
    return interior.empty() ? std::vector<Patch>{} : std::vector{interior};
}

Numbering Tiling::numbering(Location location) const {
    Extent extent = domain.extent();
    if (setup.choice.access == Access::periodic) {
        Numbering wrapping = setup.storage.numbering(extent, location, 0);
        wrapping.ring = extent.nx;
        wrapping.period = extent.ny;
        wrapping.shift = domain.lattice().shift;
        return wrapping;
    }
    Index halo = 0;
    for (std::size_t n = 0; n < setup.recipe.stages.size(); ++n) {
        const Stage& stage = setup.recipe.stages[n];
        const Index beyond = -needed(n).i.begin;
        if (stage.source() == location) halo = std::max(halo, beyond + 1);
        if (stage.target() != location) continue;
        halo = std::max<Index>({halo, beyond, stage.exchanged ? 1 : 0});
        extent = setup.storage.padded(tile()).extent();
    }
    return setup.storage.numbering(extent, location, halo);
}

Numbering Tiling::ring(std::size_t stage) const {
    const Index width = setup.block.ny > 0 ? std::min(setup.block.ny, domain.extent().ny) : domain.extent().ny;
    const Index rows = setup.recipe.fusion[stage].rows_kept;
    const int kinds = kinds_of(setup.recipe.stages[stage].target());
    const Index row = (width + 2 * Recipe::reach) * kinds;
    constexpr Index apart = cache_line / sizeof(float); // so that threads share no line
    return {Recipe::reach * kinds, row, kinds, 1, kinds, round_up(rows * row, apart), rows};
}

} // namespace torusbench
