#include "workloads/mesh/listing.hpp"

#include "workloads/shares.hpp"

namespace torusbench {
namespace {

class ListedMesh final : public Mesh {
public:
    explicit ListedMesh(const Setup& setup) : setup_(setup), listing_(setup) {}

    /// Along a z-curve, batches are compact in every order but the random one.
    void for_each_batch(Location location, Batches kind, const VisitBatch& visit) const override {
        for_each_piece(location, 0, kind, visit);
    }

    [[nodiscard]] std::vector<Index> skipped_ids(Location location) const override {
        const PartPoints& points = domain().part().points[location];
        std::vector<Index> ids;
        for (Local point = 0; point < points.ids.size(); ++point)
            if (points.depths[point] == 0 && listing_.skips(location, point)) ids.push_back(points.ids[point]);
        return ids;
    }

    void for_each_needed(std::size_t stage, const VisitLinkedBatch& visit) const override {
        const Stage& own = setup_.recipe.stages[stage];
        const SortedIds& ids = domain().part().points[own.source()].ids;
        for_each_piece(own.target(), own.into_halo, input_batches(setup_), [&](const Batch& batch) {
            std::vector<NeighbourIds> neighbours;
            for (const Index number : batch.numbers)
                for (Index& neighbour : neighbours.emplace_back(listing_.neighbours(own, number))) {
                    const Local point = listing_[own.source()].points[neighbour];
                    neighbour = point == no_neighbour ? no_neighbour : ids[point];
                }
            visit(batch, neighbours);
        });
    }

    [[nodiscard]] std::vector<Range> needed(std::size_t stage) const override {
        return {{0, listing_.end_of(setup_.recipe.stages[stage])}};
    }

    void for_each_table_row(std::size_t stage, const VisitTableRow& visit) const override {
        const Stage& own = setup_.recipe.stages[stage];
        auto strided = runs();
        strided.push_back({listing_.end_of(own), 0});
        Index number = 0;
        for (const Range run : strided) {
            for (; number < run.begin; ++number) visit(number, listing_.neighbours(own, number));
            number = run.end;
        }
    }

    [[nodiscard]] std::vector<Range> runs() const override {
        return setup_.choice.access == Access::hybrid ? listing_.runs() : std::vector<Range>{};
    }

    /// Of a run, only the step from vertex to vertex is not its own.
    [[nodiscard]] Numbering numbering(Location location) const override { return {.j_stride = kinds_of(location)}; }

    [[nodiscard]] Shares shares(Location location) const override {
        return shares_of(setup_.room.points[location], setup_.threads);
    }

    [[nodiscard]] std::vector<std::vector<Region>> blocks(std::size_t stage, Portion portion) const override {
        const Stage& own = setup_.recipe.stages[stage];
        const Index granule = Listing::granule(setup_);
        const Index per_block = ceil_div(points_per_block(own), granule);
        const auto starts = granules_of(stage, portion);
        const auto strided = runs();
        auto run = strided.begin();
        // A block's runs come before its table rows. kfirst keeps its one stream by ending the block there.
        const bool in_memory_order = setup_.storage.arrangement == Arrangement::kfirst;

        std::vector<std::vector<Region>> blocks(setup_.threads);
        for (int thread = 0; thread < setup_.threads; ++thread) {
            const Range share = even_share(std::ssize(starts), setup_.threads, thread);
            for (Index n = share.begin; n < share.end; ++n) {
                const Range points{starts[n], starts[n] + granule};
                while (run != strided.end() && run->end <= points.begin) ++run;
                const bool in_run = run != strided.end() && run->contains(points.begin);
                if ((n - share.begin) % per_block == 0 ||
                    (in_run && in_memory_order && !blocks[thread].back().table_rows.empty()))
                    blocks[thread].emplace_back();
                Region& block = blocks[thread].back();
                if (!in_run)
                    append(block.table_rows, points);
                else if (points.begin > run->begin && !block.runs.empty() &&
                         block.runs.back().points.end == points.begin)
                    block.runs.back().points.end = points.end;
                else
                    block.runs.push_back(start_of_run(own, points, run->end));
            }
        }
        return blocks;
    }

    [[nodiscard]] Border border(const HaloNeed& need) const override {
        return domain().border(need.location(), need.depth, listing_[need.location()]);
    }

private:
    [[nodiscard]] const ListedDomain& domain() const { return listing_.domain(); }

    void for_each_piece(Location location, Index depth, Batches kind, const VisitBatch& visit) const {
        Locals& curve = along_curve_[location];
        if (curve.empty()) curve = in_order(domain().part(), domain().rows(), location, {PointOrder::z_curve});
        Locals points = domain().at_depths(location, curve, {0, depth + 1});
        std::erase_if(points, [&](Local point) { return listing_[location].numbers[point] == no_neighbour; });
        const std::size_t size = vertices_per_batch(setup_, kind) * kinds_of(location);
        for (std::size_t first = 0; first < points.size(); first += size)
            visit(domain().batch(location, std::span(points).subspan(first, std::min(size, points.size() - first)),
                                 listing_[location]));
    }

    [[nodiscard]] Index points_per_block(const Stage& stage) const {
        const auto [rows, width] = setup_.block;
        if (rows == 0) return setup_.room.points[stage.target()];
        const Index row = width > 0 ? std::min(width, domain().longest_row()) : domain().longest_row();
        return rows * row * kinds_of(stage.target());
    }

    /// The first number of each.
    [[nodiscard]] std::vector<Index> granules_of(std::size_t stage, Portion portion) const {
        const Index granule = Listing::granule(setup_);
        const Index end = listing_.end_of(setup_.recipe.stages[stage]);
        std::vector<bool> in_rim(end / granule);
        if (portion != Portion::whole)
            for (const Index number : rim_of(stage)) in_rim[number / granule] = true;
        std::vector<Index> starts;
        for (Index start = 0; start < end; start += granule)
            if (in_rim[start / granule] == (portion == Portion::rim)) starts.push_back(start);
        return starts;
    }

    [[nodiscard]] std::vector<Index> rim_of(std::size_t stage) const {
        const Stage& own = setup_.recipe.stages[stage];
        if (own.exchanged) return border(setup_.halo_of(stage)).rim.numbers;
        const auto in_halo = [&](Local neighbour) {
            return neighbour != no_neighbour && domain().part().points[own.source()].depths[neighbour] > 0;
        };
        std::vector<Index> numbers;
        for (Index number = 0; number < listing_.end_of(own); ++number)
            if (const Local point = listing_[own.target()].points[number];
                point != no_neighbour && std::ranges::any_of(domain().part().neighbours(own.target(), point), in_halo))
                numbers.push_back(number);
        return numbers;
    }

    [[nodiscard]] Run start_of_run(const Stage& stage, Range points, Index end) const {
        Run run{points};
        for (Index kind = 0; kind < std::min(std::ssize(run.neighbours), end - points.begin); ++kind)
            std::ranges::copy(listing_.neighbours(stage, points.begin + kind), run.neighbours[kind].begin());
        return run;
    }

    const Setup& setup_;
    Listing listing_;
    mutable ByLocation<Locals> along_curve_;
};

} // namespace

Room listed_room(const Setup& setup) {
    Room room;
    for (const Location location : locations) room.points[location] = Listing::room(setup, location);
    return room;
}

std::unique_ptr<Mesh> listed_mesh(const Setup& setup) { return std::make_unique<ListedMesh>(setup); }

} // namespace torusbench
