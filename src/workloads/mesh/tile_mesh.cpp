#include "workloads/mesh/tiling.hpp"

#include "workloads/shares.hpp"

#include <cmath>

namespace torusbench {
namespace {

std::vector<Patch> batches_of(const Setup& setup, const Patch& patch, Mesh::Batches kind) {
    const Index vertices = vertices_per_batch(setup, kind);
    if (kind == Mesh::Batches::for_files)
        return cut_into_blocks(patch, {std::max<Index>(1, vertices / patch.j.size()), vertices});
    const auto side = static_cast<Index>(std::sqrt(vertices));
    const Index nx = std::min(patch.i.size(), std::max(side, vertices / patch.j.size()));
    return cut_into_blocks(patch, {nx, vertices / nx});
}

/// A row's first and last vertex become patches of their own, since the strides do not hold across the wrap.
std::vector<Patch> cut_at_wrap(const std::vector<Patch>& patches, Index ny) {
    std::vector<Patch> pieces;
    for (const Patch& patch : patches)
        for (Index i = patch.i.begin; i < patch.i.end; ++i)
            for (const Range columns : {Range{0, 1}, {1, ny - 1}, {ny - 1, ny}})
                if (const Range j{std::max(columns.begin, patch.j.begin), std::min(columns.end, patch.j.end)};
                    !j.empty())
                    pieces.push_back({{i, i + 1}, j});
    return pieces;
}

class TileMesh final : public Mesh {
public:
    explicit TileMesh(const Setup& setup) : setup_(setup), tiling_{setup} {}

    void for_each_batch(Location location, Batches kind, const VisitBatch& visit) const override {
        for (const Patch& patch : batches_of(setup_, tiling_.tile(), kind))
            visit(tiling_.domain.batch(location, by_id(location, patch), numbering(location)));
    }

    void for_each_needed(std::size_t stage, const VisitLinkedBatch& visit) const override {
        const Stage& own = setup_.recipe.stages[stage];
        for (const Patch& patch : batches_of(setup_, tiling_.needed(stage), input_batches(setup_))) {
            const auto sites = by_id(own.target(), patch);
            std::vector<NeighbourIds> neighbours(sites.size());
            for (std::size_t n = 0; n < sites.size(); ++n)
                std::ranges::transform(own.stencil.steps[sites[n].kind], neighbours[n].begin(), [&](const Site& step) {
                    return tiling_.domain.id(own.source(), sites[n].moved(step));
                });
            visit(tiling_.domain.batch(own.target(), sites, numbering(own.target())), neighbours);
        }
    }

    [[nodiscard]] std::vector<Range> needed(std::size_t stage) const override {
        return region_of(std::vector{tiling_.needed(stage)}, numbering(setup_.recipe.stages[stage].target()))
            .table_rows;
    }

    /// The padding of a row gets the entries of the nearest real point.
    void for_each_table_row(std::size_t stage, const VisitTableRow& visit) const override {
        const Stage& own = setup_.recipe.stages[stage];
        const Numbering source = numbering(own.source());
        const Numbering target = numbering(own.target());
        const Range columns = tiling_.needed(stage).j;
        for (const Patch& patch : batches_of(setup_, tiling_.computed(stage), Batches::for_files))
            for (const Site& site : sites_in({&patch, 1}, own.target())) {
                const Site real{site.i, std::clamp(site.j, columns.begin, columns.end - 1), site.kind};
                NeighbourIds numbers{};
                std::ranges::transform(own.stencil.steps[site.kind], numbers.begin(),
                                       [&](const Site& step) { return source.at(real.moved(step)); });
                visit(target.at(site), numbers);
            }
    }

    [[nodiscard]] Numbering numbering(Location location) const override { return tiling_.numbering(location); }

    [[nodiscard]] Shares shares(Location location) const override {
        return shares_of(tiling_.domain.extent(), numbering(location), setup_.threads);
    }

    [[nodiscard]] std::vector<std::vector<Region>> blocks(std::size_t stage, Portion portion) const override {
        const Numbering target = numbering(setup_.recipe.stages[stage].target());
        std::vector<std::vector<Region>> blocks(setup_.threads);
        for (int thread = 0; thread < setup_.threads; ++thread)
            for (const Patch& patch : tiling_.patches(stage, portion)) {
                auto share = share_of(patch, setup_.threads, thread);
                if (target.period != 0) share = cut_at_wrap(share, target.period);
                if (setup_.block == Extent{}) {
                    blocks[thread].push_back(region_of(share, target));
                    continue;
                }
                for (const Patch& piece : share)
                    for (const Patch& block : cut_into_blocks(piece, setup_.block))
                        blocks[thread].push_back(region_of({&block, 1}, target));
            }
        return blocks;
    }

    [[nodiscard]] Border border(const HaloNeed& need) const override {
        return tiling_.domain.border(need.location(), need.depth, numbering(need.location()));
    }

private:
    [[nodiscard]] std::vector<Site> by_id(Location location, const Patch& patch) const {
        auto sites = sites_in({&patch, 1}, location);
        const auto id_of = [&](const Site& site) { return tiling_.domain.id(location, site); };
        if (!std::ranges::is_sorted(sites, {}, id_of)) std::ranges::sort(sites, {}, id_of);
        return sites;
    }

    const Setup& setup_;
    Tiling tiling_;
};

} // namespace

bool is_on_tile(const Setup& setup) { return dynamic_cast<const TileDomain*>(setup.domain.get()) != nullptr; }

Room tile_room(const Setup& setup) {
    const Tiling tiling{setup};
    Room room;
    for (const Location location : locations) room.points[location] = tiling.numbering(location).size;
    for (std::size_t stage = 0; setup.is_in_ring(stage); ++stage) room.rings.push_back(tiling.ring(stage).size);
    return room;
}

std::unique_ptr<Mesh> tile_mesh(const Setup& setup) { return std::make_unique<TileMesh>(setup); }

} // namespace torusbench
