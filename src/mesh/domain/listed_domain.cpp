#include "base/limits.hpp"
#include "machine/memory.hpp"
#include "mesh/domain/grid_source.hpp"
#include "mesh/domain/lists.hpp"

namespace torusbench::mesh {
namespace {

GridPart hand_out_parts(const GridSource& source, Index reach) {
    const machine::Communicator& ranks = source.ranks;
    GridPart own = machine::or_end_job("sharing", source.name, [&] {
        if (!ranks.is_root()) return receive_part(ranks);
        const auto points = points_by_part(source.decomposition);
        const auto part_of = [&](int rank) {
            return cut_out(source.on_root.value().tables, source.decomposition, points[source.launched.part_of(rank)],
                           reach);
        };
        const auto running = static_cast<int>(source.launched.parts.size());
        for (int rank = 1; rank < running; ++rank) send_part(ranks, part_of(rank), rank);
        GridPart first = part_of(0);
        for (int replica = running; replica < ranks.size(); ++replica) send_part(ranks, first, replica);
        return first;
    });
    own.basis = source.basis;
    return own;
}

class ListedDomain final : public Domain {
public:
    ListedDomain(const GridSource& source, Index reach) : Domain(source) {
        const machine::Communicator& ranks = source.ranks;
        const Index vertices = counts()[Location::vertex] / source.parts;
        const int on_node = ranks.split_by_node().size();
        ranks.together([&] {
            machine::require_memory(on_node * memory_of_part(vertices), "list the points of " + name());
            if (vertices > limits::table_entries / 4)
                throw bad_input("a rank has more points of {} than 32-bit lists can number; use more ranks", name());
        });
        GridPart part = source.has_tables ? hand_out_parts(source, reach) : GridPart{};
        ranks.together([&] {
            lists_ = ListedPart(source.has_tables ? std::move(part)
                                                  : cut_out(source.partition.value(), launched().own(), reach));
        });
    }

    [[nodiscard]] Counts owned() const override { return lists_.owned; }
    [[nodiscard]] Index longest_row() const override { return lists_.rows.longest(); }

    [[nodiscard]] std::vector<Index> owned_ids(Location location, Index most) const override {
        std::vector<Index> ids;
        for (Local point = 0; point < lists_.part.count(location) && std::ssize(ids) < most; ++point)
            if (lists_.is_own(location, point)) ids.push_back(lists_.part.points[location].ids[point]);
        return ids;
    }

    [[nodiscard]] std::map<int, Index> halo_owners(const Regions& regions, std::size_t region) const override {
        return lists_.halo_owners(regions[region].location, depths_of(regions, basis())[region]);
    }

    [[nodiscard]] Neighbours neighbours(const Connectivity& connectivity, Index id) const override {
        return lists_.part.neighbours(connectivity, id);
    }

    [[nodiscard]] Counts sizes(const SpaceChoice& choice) const override { return lists_.sizes(choice); }

    [[nodiscard]] std::unique_ptr<IndexSpace> index_space(const SpaceChoice& choice) const override {
        return lists_.index_space(launched(), choice);
    }

private:
    ListedPart lists_;
};

} // namespace

std::shared_ptr<const Domain> listed_domain(const GridSource& source, Index reach) {
    return std::make_shared<const ListedDomain>(source, reach);
}

} // namespace torusbench::mesh
