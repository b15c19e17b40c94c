#include "domain/listed_domain.hpp"

#include "core/limits.hpp"
#include "domain/grid_source.hpp"
#include "domain/owners.hpp"
#include "parallel/memory.hpp"

#include <map>
#include <utility>

namespace torusbench {
namespace {

std::vector<std::int32_t> owners_in(const GridSource& source) {
    const GridFile& grid = source.on_root.value();
    if (!grid.lattice_map) return owners_of_vertices(grid.tables, source.parts);
    std::vector<std::int32_t> owners(grid.lattice_map->vertices.size());
    for (Index id = 0; id < std::ssize(owners); ++id)
        owners[grid.lattice_map->vertices[id]] =
            source.partition.value().owner(grid.lattice_map->lattice.site(Location::vertex, id));
    return owners;
}

void send_part(const Communicator& ranks, const GridPart& part, int to) {
    for (const PartPoints& points : part.points.items) {
        ranks.send(points.ids.all(), to);
        ranks.send(points.owners, to);
        ranks.send(points.depths, to);
        ranks.send(points.neighbourhoods, to);
    }
}

GridPart receive_part(const Communicator& ranks) {
    GridPart part;
    for (PartPoints& points : part.points.items) {
        std::vector<Index> ids;
        ranks.receive(ids, 0);
        points.ids = SortedIds(std::move(ids));
        ranks.receive(points.owners, 0);
        ranks.receive(points.depths, 0);
        ranks.receive(points.neighbourhoods, 0);
    }
    return part;
}

GridPart hand_out_parts(const GridSource& source, Index reach) {
    const Communicator& ranks = source.ranks;
    std::vector<std::int32_t> owners;
    ranks.on_root([&] { owners = owners_in(source); });
    return or_end_job("sharing", source.name, [&] {
        if (!ranks.is_root()) return receive_part(ranks);
        auto vertices = vertices_by_part(owners, source.parts);
        const auto part_of = [&](int part) {
            return cut_out(source.on_root.value().tables, owners, std::move(vertices[part]), reach);
        };
        for (int part = 1; part < source.parts; ++part) send_part(ranks, part_of(part), part);
        GridPart own = part_of(0);
        for (int replica = source.parts; replica < ranks.size(); ++replica) send_part(ranks, own, replica);
        return own;
    });
}

} // namespace

PointList::PointList(Locals in_memory, Local known) : points(std::move(in_memory)), numbers(known, no_neighbour) {
    for (Local number = 0; number < std::ssize(points); ++number)
        if (points[number] != no_neighbour) numbers[points[number]] = number;
}

ListedDomain::ListedDomain(const GridSource& source, Index reach) : Domain(source) {
    const Communicator& ranks = source.ranks;
    const Index vertices = counts()[Location::vertex] / source.parts;
    const int on_node = ranks.split_by_node().size();
    ranks.together([&] {
        require_memory(on_node * memory_of_part(vertices), "list the points of " + name());
        if (vertices > limits::table_entries / 4)
            throw bad_input("a rank has more points of {} than 32-bit lists can number; use more ranks", name());
    });
    if (source.has_tables) own_ = hand_out_parts(source, reach);
    ranks.together([&] {
        if (!source.has_tables) own_ = cut_out(source.partition.value(), part_, reach);
        rows_ = find_rows(own_);
    });
    for (const Location location : locations) owned_[location] = std::ranges::count(own_.points[location].depths, 0);
    for (Local edge = 0; edge < own_.count(Location::edge); ++edge)
        if (own_.points[Location::edge].depths[edge] == 0 && own_.on_boundary(edge)) ++boundary_edges_;
}

Index ListedDomain::halo_points(Location location, Index depth) const {
    return std::ranges::count_if(own_.points[location].depths, [&](Index own) { return 0 < own && own <= depth; });
}

NeighbourIds ListedDomain::neighbours(Location location, Index id) const {
    const Local point = own_.points[location].ids.find(id);
    if (point == SortedIds::absent) throw failure("point {} is out of this rank's reach", id);
    const SortedIds& around = own_.points[neighbourhoods[location].location].ids;
    NeighbourIds ids{};
    std::ranges::transform(own_.neighbours(location, point), ids.begin(),
                           [&](Local other) { return other == no_neighbour ? no_neighbour : around[other]; });
    return ids;
}

Locals ListedDomain::at_depths(Location location, Locals points, Range depths) const {
    std::erase_if(points, [&](Local point) { return !depths.contains(own_.points[location].depths[point]); });
    return points;
}

PointList ListedDomain::own_then_halo(Location location, Index depth, const Ordering& ordering) const {
    Locals points = at_depths(location, in_order(own_, rows_, location, ordering), {0, depth + 1});
    std::stable_partition(points.begin(), points.end(),
                          [&](Local point) { return own_.points[location].depths[point] == 0; });
    return {std::move(points), own_.count(location)};
}

Batch ListedDomain::batch(Location location, std::span<const Local> points, const PointList& list) const {
    std::vector<Index> sorted(points.begin(), points.end());
    sort_unique(sorted);
    Batch batch;
    for (const Index point : sorted) {
        batch.ids.push_back(own_.points[location].ids[point]);
        batch.numbers.push_back(list.numbers[point]);
    }
    return batch;
}

Border ListedDomain::border(Location location, Index depth, const PointList& list) const {
    const PartPoints& points = own_.points[location];
    std::map<int, HaloNeighbour> by_rank;
    const PartPoints& vertices = own_.points[Location::vertex];
    for (Local vertex = 0; vertex < own_.count(Location::vertex); ++vertex)
        if (vertices.owners[vertex] != part_ && vertices.depths[vertex] <= depth) by_rank[vertices.owners[vertex]];

    // Both sides go by ascending id, and work out the other's halo themselves.
    Locals halo;
    Locals rim;
    HaloPattern pattern;
    for (auto& [rank, neighbour] : by_rank) {
        const auto their_depths = depths_from(own_, rank, location, depth);
        for (Local point = 0; point < own_.count(location); ++point) {
            if (points.owners[point] == rank && points.depths[point] <= depth)
                neighbour.receive.push_back(list.numbers[halo.emplace_back(point)]);
            if (points.owners[point] == part_ && their_depths[point] <= depth)
                neighbour.send.push_back(list.numbers[rim.emplace_back(point)]);
        }
        neighbour.rank = rank;
        if (!neighbour.send.empty() || !neighbour.receive.empty()) pattern.push_back(std::move(neighbour));
    }
    return {std::move(pattern), batch(location, halo, list), batch(location, rim, list)};
}

} // namespace torusbench
