#include "mesh/domain/lists.hpp"

#include "base/error.hpp"

#include <map>
#include <utility>

namespace torusbench::mesh {
namespace {

bool is_computed_at(const Regions& regions, Location location) {
    return std::ranges::any_of(regions, [&](const Region& any) { return any.location == location && any.is_computed; });
}

/// A depth that holds all regions there. Past land, depths tell nothing.
Index depth_at(const Regions& regions, Location location, Location basis) {
    const auto depths = depths_of(regions, basis);
    Index depth = 0;
    bool crosses_land = false;
    for (std::size_t n = 0; n < regions.size(); ++n) {
        if (regions[n].location == location) depth = std::max(depth, depths[n]);
        crosses_land = crosses_land || contains(regions[n].readers, &v2e2v, &Region::Reader::through);
    }
    return crosses_land && depth > 0 ? far_away : depth;
}

/// The runs among some points. `continues` says of each whether its neighbours are those of the one a `period` before
/// it, a vertex further on. Runs are whole granules, and if `aligned` they start on one.
std::vector<Range> runs_among(const std::vector<bool>& continues, Index period, Index shortest, Index granule,
                              bool aligned) {
    std::vector<Range> runs;
    for (Index first = 0; first < std::ssize(continues);) {
        Index end = std::min(first + period, std::ssize(continues));
        while (end < std::ssize(continues) && continues[end]) ++end;
        const Index length = (end - first) / granule * granule;
        if (length >= shortest) runs.push_back({first, first + length});
        first += length >= shortest ? length : aligned ? granule : 1;
    }
    return runs;
}

/// What is left at a run's end moves behind later runs until it fills a granule, so that runs need no padding.
Locals with_runs_aligned(const Locals& points, const std::vector<Range>& runs, Index granule) {
    Locals packed;
    Locals left_over;
    auto next = points.begin();
    for (const Range run : runs) {
        left_over.insert(left_over.end(), next, points.begin() + run.begin);
        const auto placed = left_over.begin() + std::ssize(left_over) / granule * granule;
        packed.insert(packed.end(), left_over.begin(), placed);
        left_over.erase(left_over.begin(), placed);
        next = points.begin() + run.end;
        packed.insert(packed.end(), points.begin() + run.begin, next);
    }
    packed.insert(packed.end(), left_over.begin(), left_over.end());
    packed.insert(packed.end(), next, points.end());
    return packed;
}

/// The own points come first, then the halo, each padded to whole granules. In an order with rows, a halo where nothing
/// is computed lies within the rows instead. Last comes a point of zeros, which stands for every missing neighbour.
class ListedSpace final : public IndexSpace {
public:
    ListedSpace(const ListedPart& lists, const LaunchedParts& launched, const SpaceChoice& choice)
        : IndexSpace(choice), lists_(lists), launched_(launched), part_(lists.part), sizes_(lists.sizes(choice)) {
        for (const Region& region : choice_.regions) members_.push_back(members_of(region));
        // Points can be ordered for strides once their neighbours have numbers, unless they are neighbours themselves.
        for (const bool gathered : {true, false})
            for (const Location location : locations)
                if (contains(choice.regions, location, &Region::location) && is_gathered(location) == gathered)
                    list(location);
    }

    /// Along a z-curve, batches are compact in every order but the random one.
    void for_each_batch(std::size_t region, Index vertices, bool /*compact*/, const Visit& visit) const override {
        const Location location = choice_.regions[region].location;
        Locals& curve = along_curve_[location];
        if (curve.empty()) curve = in_order(part_, lists_.rows, location, {PointOrder::z_curve});
        for (auto next = curve.begin(); next != curve.end();) {
            std::vector<Index> points;
            for (; next != curve.end() && std::ssize(points) < vertices * kinds_of(location); ++next)
                if (members_[region][*next]) points.push_back(*next);
            if (points.empty()) continue;
            sort_unique(points);
            visit(batch_of(location, points), [&](const Connectivity& connectivity, bool in_grid_order) {
                std::vector<Links> links(points.size());
                std::ranges::transform(points, links.begin(),
                                       [&](Index point) { return links_of(connectivity, point, in_grid_order); });
                return links;
            });
        }
    }

    [[nodiscard]] std::vector<Range> ranges(std::size_t region) const override {
        std::vector<Range> ranges;
        for (Index number = 0; number < sizes_[choice_.regions[region].location]; ++number)
            if (point_in(region, number) != no_neighbour) append(ranges, {number, number + 1});
        return ranges;
    }

    [[nodiscard]] Shares shares(Location location) const override {
        return shares_of(sizes_[location], choice_.threads);
    }

    [[nodiscard]] std::vector<std::vector<CacheBlock>> blocks(std::size_t region, const Portion& portion,
                                                              bool strided) const override {
        const Location location = choice_.regions[region].location;
        const Index per_block = ceil_div(points_per_block(location), choice_.granule);
        const auto pieces = pieces_of(region, portion);
        const auto runs = !strided ? std::vector<Range>{}
                          : choice_.has_no_tables
                              ? runs_among(continuing(region, points_[location]), period_of(location), 1, 1, false)
                              : whole_blocks_of(runs_in(region, points_[location], true));
        auto run = runs.begin();
        // A block's runs come before its table rows. Only ifirst has no stream to keep by ending the block there.
        const bool in_memory_order = choice_.storage.arrangement != Arrangement::ifirst;

        std::vector<std::vector<CacheBlock>> blocks(choice_.threads);
        for (int thread = 0; thread < choice_.threads; ++thread) {
            const Range share = even_share(std::ssize(pieces), choice_.threads, thread);
            for (Index n = share.begin; n < share.end; ++n)
                for (Range rest = pieces[n]; !rest.empty();) {
                    while (run != runs.end() && run->end <= rest.begin) ++run;
                    const bool in_run = run != runs.end() && run->contains(rest.begin);
                    const Range piece{
                        rest.begin, run == runs.end() ? rest.end : std::min(rest.end, in_run ? run->end : run->begin)};
                    if ((rest == pieces[n] && (n - share.begin) % per_block == 0) ||
                        (in_run && in_memory_order && !blocks[thread].back().rows.empty()))
                        blocks[thread].emplace_back();
                    CacheBlock& block = blocks[thread].back();
                    if (!in_run)
                        append(block.rows, piece);
                    else if (piece.begin > run->begin && !block.runs.empty() &&
                             block.runs.back().points.end == piece.begin)
                        block.runs.back().points.end = piece.end;
                    else
                        block.runs.push_back(start_of_run(region, piece));
                    rest.begin = piece.end;
                }
        }
        return blocks;
    }

    /// Each rank asks the owners for what it needs, by ascending id.
    [[nodiscard]] Border border(const machine::Communicator& ranks, std::size_t region) override {
        const Location location = choice_.regions[region].location;
        const PartPoints& known = part_.points[location];
        std::vector<std::vector<Index>> wanted(ranks.size());
        std::vector<Index> halo;
        for (Local point = 0; point < part_.count(location); ++point)
            if (const auto rank = launched_.rank_of(known.owners[point]);
                rank && members_[region][point] && !lists_.is_own(location, point))
                wanted[*rank].push_back(known.ids[halo.emplace_back(point)]);
        const auto asked = ranks.all_to_all(wanted);

        HaloPattern pattern;
        std::vector<Index> rim;
        for (int rank = 0; rank < ranks.size(); ++rank) {
            if (wanted[rank].empty() && asked[rank].empty()) continue;
            HaloNeighbour& neighbour = pattern.emplace_back(HaloNeighbour{rank, {}, {}});
            for (const Index id : wanted[rank]) neighbour.receive.push_back(numbers_[location][known.ids.find(id)]);
            for (const Index id : asked[rank])
                neighbour.send.push_back(numbers_[location][rim.emplace_back(known.ids.find(id))]);
        }
        sort_unique(rim);
        sent_[region] = rim;
        return {std::move(pattern), batch_of(location, halo), batch_of(location, rim), std::ssize(absent(region).ids)};
    }

    [[nodiscard]] Batch absent(std::size_t region) const override {
        const Location location = choice_.regions[region].location;
        std::vector<Index> points;
        for (Local point = 0; point < part_.count(location); ++point)
            if (members_[region][point] && !launched_.rank_of(part_.points[location].owners[point]))
                points.push_back(point);
        return batch_of(location, points);
    }

    [[nodiscard]] Index halo_depth() const override {
        Index deepest = 0;
        for (std::size_t region = 0; region < members_.size(); ++region)
            for (Local point = 0; const Index depth : part_.points[choice_.regions[region].location].depths)
                if (members_[region][point++] && depth < far_away) deepest = std::max(deepest, depth);
        return deepest;
    }

private:
    using Members = std::vector<bool>; ///< by the part's point

    [[nodiscard]] Members members_of(const Region& region) const {
        const PartPoints& known = part_.points[region.location];
        Members members(known.depths.size());
        for (std::size_t point = 0; point < members.size(); ++point)
            members[point] = known.depths[point] <= region.depth;
        for (const Index id : choice_.skipped[region.location]) members[known.ids.find(id)] = false;
        if (lists_.owned[region.location] == known.ids.size()) return members;
        for (const auto& [reader, through] : region.readers)
            for (Index point = 0; point < std::ssize(members_[reader]); ++point) {
                if (!members_[reader][point]) continue;
                if (through == nullptr) members[point] = true;
                if (through == nullptr) continue;
                for (const Index neighbour : part_.tables.neighbours(*through, point))
                    if (neighbour != no_neighbour) members[neighbour] = true;
            }
        if (region.is_computed && part_.basis == Location::cell) fill_levels(region.location, members);
        return members;
    }

    /// ICON's loops run through whole halo levels, which lie together in memory. A coast is no reason for one more.
    void fill_levels(Location location, Members& members) const {
        const PartPoints& known = part_.points[location];
        int last = 0;
        for (Local point = 0; point < part_.count(location); ++point)
            if (members[point] && known.depths[point] < far_away) {
                const bool on_coast = location == Location::edge && part_.tables.on_boundary(point);
                last = std::max(last, known.levels[point] - (on_coast ? 1 : 0));
            }
        for (Local point = 0; point < part_.count(location); ++point)
            if (0 < known.levels[point] && known.levels[point] <= last) members[point] = true;
    }

    /// As in ICON: by level, and in the file's order a level's cells and edges by their owners.
    void sort_halo(Location location, std::span<Local> halo) const {
        const PartPoints& known = part_.points[location];
        const bool by_owners = choice_.storage.order == PointOrder::file && location != Location::vertex;
        std::ranges::stable_sort(
            halo, {}, [&](Local point) { return std::pair(known.levels[point], by_owners ? known.owners[point] : 0); });
    }

    [[nodiscard]] bool is_gathered(Location location) const {
        return std::ranges::any_of(choice_.regions, [&](const Region& region) {
            return region.location == location &&
                   std::ranges::any_of(region.readers, [](const auto& reader) { return reader.through != nullptr; });
        });
    }

    void list(Location location) {
        const bool is_computed = is_computed_at(choice_.regions, location);
        const bool has_levels = part_.basis == Location::cell;
        enum Place : std::uint8_t { nowhere, in_halo, in_computed_halo, with_own };
        std::vector<Place> places(part_.count(location), nowhere);
        std::optional<std::size_t> gathering;
        for (std::size_t n = 0; n < members_.size(); ++n) {
            const Region& region = choice_.regions[n];
            if (region.location != location) continue;
            if (!connectivities_from(choice_.regions, n).empty()) gathering = n;
            const Place of_halo = !is_computed && has_rows(choice_.storage.order) ? with_own
                                  : region.is_computed && !has_levels             ? in_computed_halo
                                                                                  : in_halo;
            for (Local point = 0; point < part_.count(location); ++point)
                if (members_[n][point])
                    places[point] = std::max(places[point], lists_.is_own(location, point) ? with_own : of_halo);
        }

        // Rows that are only read stay whole, so that strides hold from one strip into the next.
        const Locals ordered = in_order(part_, lists_.rows, location,
                                        {choice_.storage.order, is_computed ? choice_.block.ny : 0, choice_.seed});
        Locals& points = points_[location];
        const auto add = [&](Place place) {
            std::ranges::copy_if(ordered, std::back_inserter(points),
                                 [&](Local point) { return places[point] == place; });
        };
        add(with_own);
        if (choice_.has_runs && choice_.granule > 1 && gathering && !is_gathered(location))
            points = with_runs_aligned(points, runs_in(*gathering, points, false), choice_.granule);
        points.resize(round_up(std::ssize(points), is_computed ? choice_.granule : 1), no_neighbour);
        add(in_computed_halo);
        const std::size_t halo = points.size();
        add(in_halo);
        if (has_levels) sort_halo(location, std::span(points).subspan(halo));
        if (std::ssize(points) >= sizes_[location]) throw failure("a halo is deeper than its bound");
        points.resize(sizes_[location], no_neighbour);

        numbers_[location].assign(part_.count(location), no_neighbour);
        for (Local number = 0; number < std::ssize(points); ++number)
            if (points[number] != no_neighbour) numbers_[location][points[number]] = number;
    }

    /// `no_neighbour` unless this number is a point of the region.
    [[nodiscard]] Local point_in(std::size_t region, Index number) const {
        const Locals& points = points_[choice_.regions[region].location];
        const Local point = number < std::ssize(points) ? points[number] : no_neighbour;
        return point != no_neighbour && members_[region][point] ? point : no_neighbour;
    }

    [[nodiscard]] Batch batch_of(Location location, std::span<const Index> points) const {
        Batch batch;
        for (const Index point : points) {
            batch.ids.push_back(part_.points[location].ids[point]);
            batch.numbers.push_back(numbers_[location][point]);
        }
        return batch;
    }

    [[nodiscard]] Links links_of(const Connectivity& connectivity, Index point, bool in_grid_order) const {
        const Neighbours in_grid = part_.tables.neighbours(connectivity, point);
        BySlot<std::pair<Index, int>> row;
        for (int slot = 0; slot < connectivity.slots; ++slot)
            row[slot] = in_grid[slot] == no_neighbour
                            ? std::pair(sizes_[connectivity.to] - 1, int{no_neighbour})
                            : std::pair(Index{numbers_[connectivity.to][in_grid[slot]]}, slot);
        // Sorted slots agree along a row.
        if (!in_grid_order && choice_.storage.order != PointOrder::file)
            for (int slot = 0; slot < connectivity.slots; slot += connectivity.alike)
                std::ranges::sort(std::span(row).subspan(slot, connectivity.alike));
        Links links{};
        for (int slot = 0; slot < connectivity.slots; ++slot) {
            links.numbers[slot] = row[slot].first;
            links.slots[slot] = static_cast<std::int8_t>(row[slot].second);
        }
        return links;
    }

    /// How many points of a run come before the next one of the same kind.
    [[nodiscard]] Index period_of(Location location) const {
        return choice_.storage.order == PointOrder::per_vertex ? kinds_of(location) : 1;
    }

    /// A block of nproma points that two kernels shared would be fetched twice, so it goes to the tables.
    [[nodiscard]] std::vector<Range> whole_blocks_of(const std::vector<Range>& runs) const {
        const Index nproma = choice_.storage.nproma;
        std::vector<Range> covered;
        for (const Range run : runs) append(covered, run);
        std::vector<Range> kept;
        for (auto around = covered.begin(); const Range run : runs) {
            while (around->end < run.end) ++around;
            const Range own{std::max(run.begin, round_up(around->begin, nproma)),
                            std::min(run.end, around->end / nproma * nproma)};
            if (!own.empty()) kept.push_back(own);
        }
        return kept;
    }

    /// Those that are long enough to be worth their strides.
    [[nodiscard]] std::vector<Range> runs_in(std::size_t region, const Locals& points, bool aligned) const {
        const Index period = period_of(choice_.regions[region].location);
        return runs_among(continuing(region, points), period, 4 * period, choice_.granule, aligned);
    }

    [[nodiscard]] std::vector<bool> continuing(std::size_t region, const Locals& points) const {
        const Index period = period_of(choice_.regions[region].location);
        std::vector<bool> continues(points.size(), true);
        for (const Connectivity* connectivity : connectivities_from(choice_.regions, region)) {
            std::array<Neighbours, 3> earlier{};
            for (Index n = 0; n < std::ssize(points); ++n) {
                Neighbours own;
                own.fill(std::numeric_limits<Local>::min());
                if (points[n] != no_neighbour && members_[region][points[n]])
                    own = links_of(*connectivity, points[n], false).numbers;
                for (int slot = 0; slot < connectivity->slots; ++slot)
                    if (own[slot] != earlier[n % period][slot] + period_of(connectivity->to)) continues[n] = false;
                earlier[n % period] = own;
            }
        }
        return continues;
    }

    [[nodiscard]] StridedRun start_of_run(std::size_t region, Range points) const {
        StridedRun run{points, {}};
        for (Index n = 0; n < period_of(choice_.regions[region].location); ++n)
            for (const Connectivity* connectivity : connectivities_from(choice_.regions, region)) {
                const Local point = point_in(region, points.begin + n);
                const Links links = point == no_neighbour ? Links{} : links_of(*connectivity, point, false);
                run.neighbours.insert(run.neighbours.end(), links.numbers.begin(),
                                      links.numbers.begin() + connectivity->slots);
            }
        return run;
    }

    [[nodiscard]] Index points_per_block(Location location) const {
        const auto [rows, width] = choice_.block;
        if (rows == 0) return sizes_[location];
        return rows * (width > 0 ? std::min(width, lists_.rows.longest()) : lists_.rows.longest()) * kinds_of(location);
    }

    /// The granules that hold a portion, or only its points in them if the region is exact or padding has no strides.
    [[nodiscard]] std::vector<Range> pieces_of(std::size_t region, const Portion& portion) const {
        const Location location = choice_.regions[region].location;
        const Members rim = rim_of(region, portion);
        std::vector<Range> pieces;
        for (Index start = 0; start < sizes_[location]; start += choice_.granule) {
            std::vector<Range> own;
            bool in_rim = false;
            bool in_halo = false;
            for (Index number = start; number < start + choice_.granule; ++number)
                if (const Local point = point_in(region, number); point != no_neighbour) {
                    append(own, {number, number + 1});
                    in_rim = in_rim || rim[point];
                    in_halo = in_halo || !lists_.is_own(location, point);
                }
            if (own.empty() || in_rim != (portion.kind == Portion::Kind::rim)) continue;
            if (!choice_.has_no_tables && (!in_halo || !choice_.regions[region].is_exact))
                own = {{start, start + choice_.granule}};
            pieces.insert(pieces.end(), own.begin(), own.end());
        }
        return pieces;
    }

    [[nodiscard]] Members rim_of(std::size_t region, const Portion& portion) const {
        const Location location = choice_.regions[region].location;
        Members rim(part_.count(location));
        if (portion.kind == Portion::Kind::whole) return rim;
        for (Local point = 0; point < part_.count(location); ++point) rim[point] = !lists_.is_own(location, point);
        if (portion.rim_is_sent) {
            for (const std::size_t exchanged : portion.exchanged)
                if (choice_.regions[exchanged].location == location)
                    for (const Index point : sent_.at(exchanged)) rim[point] = true;
            return rim;
        }
        for (const Connectivity* connectivity : connectivities_from(choice_.regions, region))
            for (Local point = 0; point < part_.count(location); ++point)
                for (const Index neighbour : part_.tables.neighbours(*connectivity, point))
                    if (neighbour != no_neighbour && !lists_.is_own(connectivity->to, neighbour)) rim[point] = true;
        return rim;
    }

    const ListedPart& lists_;
    const LaunchedParts& launched_;
    const GridPart& part_;
    Counts sizes_;
    std::vector<Members> members_; ///< by region
    ByLocation<Locals> points_;    ///< by number; `no_neighbour` for padding
    ByLocation<Locals> numbers_;   ///< by point; `no_neighbour` for those that are not stored
    std::map<std::size_t, std::vector<Index>> sent_;
    mutable ByLocation<Locals> along_curve_;
};

} // namespace

ListedPart::ListedPart(GridPart points) : part(std::move(points)), rows(find_rows(part)) {
    for (const Location location : locations) owned[location] = std::ranges::count(part.points[location].depths, 0);
}

std::map<int, Index> ListedPart::halo_owners(Location location, Index depth) const {
    std::map<int, Index> counts;
    const PartPoints& known = part.points[location];
    for (Local point = 0; point < part.count(location); ++point)
        if (0 < known.depths[point] && known.depths[point] <= depth) ++counts[known.owners[point]];
    return counts;
}

Counts ListedPart::sizes(const SpaceChoice& choice) const {
    Counts sizes;
    for (const Location location : locations) {
        const Index step = is_computed_at(choice.regions, location) ? choice.granule : 1;
        Index halo = 0;
        for (const auto& owner : halo_owners(location, depth_at(choice.regions, location, part.basis)))
            halo += owner.second;
        sizes[location] =
            round_up(owned[location] - std::ssize(choice.skipped[location]), step) + round_up(halo, step) + 1;
    }
    return sizes;
}

std::unique_ptr<IndexSpace> ListedPart::index_space(const LaunchedParts& launched, const SpaceChoice& choice) const {
    return std::make_unique<ListedSpace>(*this, launched, choice);
}

} // namespace torusbench::mesh
