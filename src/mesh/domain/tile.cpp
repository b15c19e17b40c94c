#include "mesh/domain/tile.hpp"

#include "mesh/domain/grid_source.hpp"

#include <cmath>
#include <numeric>

namespace torusbench::mesh {
namespace {

/// A generated lattice takes no memory, whatever its size.
class TileDomain final : public Domain {
public:
    TileDomain(const GridSource& source, Index reach)
        : Domain(source), partition_(source.partition.value()), tile_(partition_.tile(launched().own())),
          known_(tile_.grown(reach, reach)), has_file_(source.has_tables) {
        if (!has_file_) return;
        const machine::Communicator& ranks = source.ranks;
        machine::or_end_job("sharing", source.name, [&] {
            // Its own comes last, and stays.
            for (int rank = ranks.size() - 1; rank >= 0 && ranks.is_root(); --rank) {
                if (launched().parts.size() > 1 || rank == ranks.size() - 1)
                    take_from(source.on_root.value(), partition_.tile(launched().part_of(rank)).grown(reach, reach));
                if (rank == 0) return;
                send_part(ranks, file_, rank);
                for (const auto& ids : file_ids_.items) ranks.send(ids, rank);
            }
            file_ = receive_part(ranks);
            for (auto& ids : file_ids_.items) ranks.receive(ids, 0);
        });
    }

    [[nodiscard]] std::optional<Extent> tile() const override { return tile_.extent(); }
    [[nodiscard]] bool has_lattice_slots() const override { return !has_file_; }
    [[nodiscard]] Counts owned() const override { return lattice_counts(tile_.extent().vertices()); }
    [[nodiscard]] Index longest_row() const override { return tile_.j.size(); }

    [[nodiscard]] std::vector<Index> owned_ids(Location location, Index most) const override {
        std::vector<Index> ids(std::min(most, owned()[location]));
        for (Index n = 0; n < std::ssize(ids); ++n)
            ids[n] = id(location, site_at(n, longest_row(), kinds_of(location)));
        std::ranges::sort(ids);
        return ids;
    }

    [[nodiscard]] std::map<int, Index> halo_owners(const Regions& regions, std::size_t region) const override {
        auto counts = partition_.halo_owners(launched().own(), depth_of(margins_of(regions)[region]));
        for (auto& count : counts) count.second *= kinds_of(regions[region].location);
        return counts;
    }

    [[nodiscard]] Neighbours neighbours(const Connectivity& connectivity, Index id) const override {
        return has_file_ ? file_.neighbours(connectivity, id) : neighbours_on(partition_.lattice(), connectivity, id);
    }

    [[nodiscard]] Counts sizes(const SpaceChoice& choice) const override {
        const Tile tile = tile_for(choice);
        Counts sizes;
        for (const Location location : locations) sizes[location] = tile.numbering(location).size;
        return sizes;
    }

    [[nodiscard]] std::unique_ptr<IndexSpace> index_space(const SpaceChoice& choice) const override;

    [[nodiscard]] Tile tile_for(const SpaceChoice& choice) const {
        return {choice, tile_.extent(), partition_.lattice().shift};
    }

    [[nodiscard]] Index id(Location location, Site site) const {
        site = Site{tile_.i.begin, tile_.j.begin}.moved(site);
        if (!has_file_) return partition_.lattice().id(location, site);
        const Index vertex = (site.i - known_.i.begin) * known_.j.size() + site.j - known_.j.begin;
        return file_ids_[location].at(vertex * kinds_of(location) + site.kind);
    }

    [[nodiscard]] HaloPattern halo_pattern(Index depth, const Numbering& numbering) const {
        HaloPattern pattern;
        for (HaloNeighbour& neighbour : partition_.halo_pattern(launched().own(), depth, numbering))
            if (const auto rank = launched().rank_of(neighbour.rank))
                pattern.push_back({*rank, std::move(neighbour.send), std::move(neighbour.receive)});
        return pattern;
    }

    [[nodiscard]] bool is_absent(const Site& site) const {
        return has_absent_parts() &&
               !launched().rank_of(partition_.owner(Site{tile_.i.begin, tile_.j.begin}.moved(site)));
    }

private:
    void take_from(const GridFile& file, const Patch& patch) {
        for (const Location location : locations) {
            file_ids_[location].clear();
            for (const Patch& row : cut_into_blocks(patch, {1, 0}))
                for (const Site& site : sites_in({&row, 1}, location))
                    file_ids_[location].push_back(file.lattice_map.value().id(file.tables, location, site));
        }
        file_ = cut_out(file.tables, file_ids_);
    }

    Partition partition_;
    Patch tile_;
    Patch known_;
    bool has_file_;
    ByLocation<std::vector<Index>> file_ids_; ///< of the known sites, in ICON's order
    GridPart file_;
};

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

class TileSpace final : public IndexSpace {
public:
    TileSpace(const TileDomain& domain, const SpaceChoice& choice)
        : IndexSpace(choice), domain_(domain), tile_(domain.tile_for(choice_)) {}

    [[nodiscard]] const Tile* tile() const override { return &tile_; }

    void for_each_batch(std::size_t region, Index vertices, bool compact, const Visit& visit) const override {
        const Location location = choice_.regions[region].location;
        const Patch all = patch_of(region);
        const Index rows = std::max<Index>(vertices / all.j.size(), compact ? std::lround(std::sqrt(vertices)) : 1);
        for (const Patch& patch : cut_into_blocks(all, {rows, vertices / std::min(rows, all.i.size())})) {
            std::vector<Site> sites = sites_in({&patch, 1}, location);
            const auto id_of = [&](const Site& site) { return domain_.id(location, site); };
            if (!std::ranges::is_sorted(sites, {}, id_of)) std::ranges::sort(sites, {}, id_of);
            const Batch batch = batch_of(location, sites);
            visit(batch, [&](const Connectivity& connectivity, bool in_grid_order) {
                std::vector<Links> links(sites.size());
                for (std::size_t n = 0; n < sites.size(); ++n)
                    links[n] = links_of(connectivity, sites[n], batch.ids[n], in_grid_order);
                return links;
            });
        }
    }

    [[nodiscard]] std::vector<Range> ranges(std::size_t region) const override {
        return ranges_of(std::array{patch_of(region)}, tile_.numbering(choice_.regions[region].location));
    }

    [[nodiscard]] Shares shares(Location location) const override {
        Shares shares(choice_.threads);
        for (int thread = 0; thread < choice_.threads; ++thread)
            shares[thread] = ranges_of(share_of(tile_.own(), choice_.threads, thread), tile_.numbering(location));
        return shares;
    }

    [[nodiscard]] std::vector<std::vector<CacheBlock>> blocks(std::size_t region, const Portion& portion,
                                                              bool strided) const override {
        const Numbering& target = tile_.numbering(choice_.regions[region].location);
        std::vector<Gather> gathers;
        for (const Connectivity* connectivity : connectivities_from(choice_.regions, region))
            gathers.push_back({connectivity, tile_.numbering(connectivity->to)});
        const auto block_of = [&](std::span<const Patch> patches) {
            CacheBlock block;
            if (!strided) block.rows = ranges_of(patches, target);
            for (const Patch& patch : strided ? patches : patches.first(0))
                add_runs(patch, target, gathers, block.runs);
            return block;
        };

        const Patch all = choice_.regions[region].is_exact ? patch_of(region) : tile_.padded(patch_of(region));
        std::vector<std::vector<CacheBlock>> blocks(choice_.threads);
        for (int thread = 0; thread < choice_.threads; ++thread)
            for (const Patch& patch : tile_.portion_of(all, portion)) {
                auto share = share_of(patch, choice_.threads, thread);
                if (choice_.wraps) share = cut_at_wrap(share, target.period);
                if (choice_.block == Extent{}) {
                    blocks[thread].push_back(block_of(share));
                    continue;
                }
                for (const Patch& piece : share)
                    for (const Patch& block : cut_into_blocks(piece, choice_.block))
                        blocks[thread].push_back(block_of({&block, 1}));
            }
        return blocks;
    }

    [[nodiscard]] Border border(const machine::Communicator& ranks, std::size_t region) override {
        const Location location = choice_.regions[region].location;
        const Index depth = depth_of(tile_.margin(region));
        const Patch own = tile_.own();
        return ranks.made_together([&] {
            return Border{domain_.halo_pattern(depth, tile_.numbering(location)),
                          batch_of(location, halo_of(region, false)),
                          batch_of(location, sites_in(frame(own, own.grown(-depth, -depth)), location)),
                          std::ssize(halo_of(region, true))};
        });
    }

    [[nodiscard]] Batch absent(std::size_t region) const override {
        const Location location = choice_.regions[region].location;
        std::vector<Site> sites = halo_of(region, true);
        std::ranges::sort(sites, {}, [&](const Site& site) { return domain_.id(location, site); });
        return batch_of(location, sites);
    }

    [[nodiscard]] Index halo_depth() const override {
        Index depth = 0;
        for (std::size_t n = 0; n < choice_.regions.size(); ++n) depth = std::max(depth, depth_of(tile_.margin(n)));
        return depth;
    }

private:
    [[nodiscard]] std::vector<Site> halo_of(std::size_t region, bool absent) const {
        const Index depth = depth_of(tile_.margin(region));
        auto sites = sites_in(frame(tile_.own().grown(depth, depth), tile_.own()), choice_.regions[region].location);
        std::erase_if(sites, [&](const Site& site) { return domain_.is_absent(site) != absent; });
        return sites;
    }

    [[nodiscard]] Patch patch_of(std::size_t region) const {
        return choice_.wraps ? tile_.own() : tile_.grown(tile_.own(), region);
    }

    [[nodiscard]] Batch batch_of(Location location, std::span<const Site> sites) const {
        Batch batch;
        for (const Site& site : sites) {
            batch.ids.push_back(domain_.id(location, site));
            batch.numbers.push_back(tile_.numbering(location).at(site));
        }
        return batch;
    }

    [[nodiscard]] Links links_of(const Connectivity& connectivity, const Site& site, Index id,
                                 bool in_grid_order) const {
        const BySlot<Site>& steps = steps_of(connectivity, site.kind);
        Links links{};
        std::iota(links.slots.begin(), links.slots.end(), 0);
        BySlot<std::int8_t> in_grid = links.slots;
        if (!domain_.has_lattice_slots()) {
            Neighbours ids{};
            for (int slot = 0; slot < connectivity.slots; ++slot)
                ids[slot] = domain_.id(connectivity.to, site.moved(steps[slot]));
            in_grid = slots_of(ids, domain_.neighbours(connectivity, id), connectivity.slots);
        }
        for (int slot = 0; slot < connectivity.slots; ++slot)
            links.numbers[in_grid_order ? in_grid[slot] : slot] =
                tile_.numbering(connectivity.to).at(site.moved(steps[slot]));
        if (!in_grid_order) links.slots = in_grid;
        return links;
    }

    const TileDomain& domain_;
    Tile tile_;
};

std::unique_ptr<IndexSpace> TileDomain::index_space(const SpaceChoice& choice) const {
    return std::make_unique<TileSpace>(*this, choice);
}

} // namespace

Tile::Tile(const SpaceChoice& choice, Extent extent, Index shift)
    : extent_(extent), lanes_(choice.storage.lanes), margins_(margins_of(choice.regions)) {
    ByLocation<Index> halos;
    ByLocation<Patch> computed; // with its padding, which must not lie on another row's points
    for (std::size_t n = 0; n < margins_.size(); ++n) {
        const Region& region = choice.regions[n];
        Index& halo = halos[region.location];
        halo = std::max(halo, depth_of(margins_[n]));
        for (const auto& [reader, through] : region.readers)
            if (through != nullptr) halo = std::max(halo, depth_of(margins_[reader]) + 1);
        if (region.is_computed) computed[region.location] = computed[region.location].joined(padded(grown(own(), n)));
    }
    for (const Location location : locations) {
        const Index halo = choice.wraps ? 0 : halos[location];
        const Range columns = computed[location].j;
        const Index width = columns.empty() ? extent.ny : std::max(padded(own()).j.end, columns.size() - 2 * halo);
        Numbering& numbering = numberings_[location];
        numbering = number_tile({extent.nx, width}, location, halo, choice.storage.order, lanes_);
        if (!choice.wraps) continue;
        numbering.ring = extent.nx;
        numbering.period = extent.ny;
        numbering.shift = shift;
    }
}

Patch Tile::grown(const Patch& patch, std::size_t region) const {
    const auto [i, j] = margins_[region];
    return {{patch.i.begin + i.begin, patch.i.end + i.end - 1}, {patch.j.begin + j.begin, patch.j.end + j.end - 1}};
}

Patch Tile::padded(const Patch& patch) const {
    return {patch.i, {floor_div(patch.j.begin, lanes_) * lanes_, round_up(patch.j.end, lanes_)}};
}

std::vector<Patch> Tile::portion_of(const Patch& all, const Portion& portion) const {
    if (portion.kind == Portion::Kind::whole) return {all};
    Index depth = 0;
    for (const std::size_t region : portion.exchanged) depth = std::max(depth, depth_of(margins_[region]));
    Patch interior = own().grown(-depth, -depth);
    interior.j = {round_up(interior.j.begin, lanes_), floor_div(interior.j.end, lanes_) * lanes_};
    if (portion.kind == Portion::Kind::rim) return frame(all, interior);
    return interior.empty() ? std::vector<Patch>{} : std::vector{interior};
}

void add_runs(const Patch& patch, const Numbering& target, std::span<const Gather> gathers,
              std::vector<StridedRun>& runs) {
    const auto together = static_cast<int>(target.j_stride);
    for (Index i = patch.i.begin; i < patch.i.end; ++i)
        for (int first_kind = 0; first_kind < target.kinds; first_kind += together) {
            const Site start{i, patch.j.begin, first_kind};
            StridedRun& run = runs.emplace_back();
            run.points = {target.at(start), target.at(start) + together * patch.j.size()};
            for (int kind = first_kind; kind < first_kind + together; ++kind)
                for (const auto& [connectivity, source] : gathers)
                    for (int slot = 0; slot < connectivity->slots; ++slot)
                        run.neighbours.push_back(source.at(start.moved(steps_of(*connectivity, kind)[slot])));
        }
}

std::shared_ptr<const Domain> tile_domain(const GridSource& source, Index reach) {
    return std::make_shared<const TileDomain>(source, reach);
}

} // namespace torusbench::mesh
