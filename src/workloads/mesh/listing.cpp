#include "workloads/mesh/listing.hpp"

#include "core/contains.hpp"

#include <utility>

namespace torusbench {
namespace {

bool is_target(const Setup& setup, Location location) {
    return contains(setup.recipe.stages, location, &Stage::target);
}

bool is_source(const Setup& setup, Location location) {
    return contains(setup.recipe.stages, location, &Stage::source);
}

} // namespace

Index Listing::granule(const Setup& setup) {
    const bool whole_lines = setup.storage.lanes > 1 && setup.choice.stores == Stores::streaming;
    return std::max(setup.storage.lanes, whole_lines ? cache_line / bytes_of(setup.recipe.outputs().front().type) : 1);
}

Index Listing::room(const Setup& setup, Location location) {
    const Index step = is_target(setup, location) ? granule(setup) : 1;
    const Index halo = is_source(setup, location) ? setup.domain->halo_points(location, 1) : 0;
    return round_up(setup.computed()[location], step) + round_up(halo, step) + 1;
}

Listing::Listing(const Setup& setup) : setup_(setup), domain_(dynamic_cast<const ListedDomain&>(*setup.domain)) {
    const Stage& first = setup.recipe.stages.front();
    const PointOrder order = setup.storage.order;
    for (const Location location : {first.source(), first.target()}) {
        Locals points = listed(location);
        if (is_target(setup, location) || !has_rows(order)) {
            const Locals halo = domain_.at_depths(location, points, {1, 2});
            points = domain_.at_depths(location, std::move(points), {0, 1});
            const bool can_stride = setup.choice.simd && setup.recipe.stages.size() == 1 &&
                                    order == usual_order(setup.storage.arrangement, true);
            if (can_stride && is_target(setup, location)) pack(first, points);
            own_ends_[location] = round_up(std::ssize(points), is_target(setup, location) ? granule(setup) : 1);
            points.resize(own_ends_[location], no_neighbour);
            points.insert(points.end(), halo.begin(), halo.end());
        }
        points.resize(setup.room.points[location], no_neighbour);
        lists_[location] = PointList(std::move(points), domain_.part().count(location));
    }
}

bool Listing::skips(Location location, Local point) const {
    return location == Location::edge && setup_.recipe.skips_boundary_edges && domain_.part().on_boundary(point);
}

Locals Listing::listed(Location location) const {
    // Rows that are only read stay whole, so that strides hold from one strip into the next.
    const Ordering ordering{setup_.storage.order, is_target(setup_, location) ? setup_.block.ny : 0,
                            setup_.wanted.problem.seed};
    Locals points = domain_.at_depths(location, in_order(domain_.part(), domain_.rows(), location, ordering),
                                      {0, is_source(setup_, location) ? 2 : 1});
    std::erase_if(points, [&](Local point) { return skips(location, point); });
    return points;
}

void Listing::pack(const Stage& stage, Locals& points) {
    std::vector<LinkedPoint> with_neighbours(points.size());
    std::ranges::transform(points, with_neighbours.begin(), [&](Local point) { return linked(stage, point); });
    const bool per_vertex = setup_.storage.order == PointOrder::per_vertex;
    runs_ = pack_runs(with_neighbours, {neighbourhoods[stage.target()].slots, per_vertex ? kinds_of(stage.target()) : 1,
                                        per_vertex ? kinds_of(stage.source()) : 1, granule(setup_)});
    std::ranges::transform(with_neighbours, points.begin(), &LinkedPoint::point);
}

Index Listing::end_of(const Stage& stage) const {
    return stage.into_halo > 0 ? setup_.room.points[stage.target()] - 1 : own_ends_[stage.target()];
}

LinkedPoint Listing::linked(const Stage& stage, Local point) const {
    LinkedPoint with_neighbours{point, {}};
    auto& numbers = with_neighbours.neighbours;
    numbers.fill(static_cast<std::int32_t>(setup_.room.points[stage.source()] - 1));
    if (point == no_neighbour) return with_neighbours;
    const auto neighbours = domain_.part().neighbours(stage.target(), point);
    for (std::size_t slot = 0; slot < neighbours.size(); ++slot)
        if (neighbours[slot] != no_neighbour) numbers[slot] = lists_[stage.source()].numbers[neighbours[slot]];
    if (setup_.storage.order == PointOrder::file) return with_neighbours;

    // Sorted slots agree along a row. A diamond's ends stay before its far vertices.
    const std::size_t together = stage.target() == Location::edge ? 2 : neighbours.size();
    for (std::size_t slot = 0; slot < neighbours.size(); slot += together)
        std::ranges::sort(std::span(numbers).subspan(slot, together));
    return with_neighbours;
}

NeighbourIds Listing::neighbours(const Stage& stage, Index number) const {
    NeighbourIds numbers{};
    std::ranges::copy(linked(stage, lists_[stage.target()].points[number]).neighbours, numbers.begin());
    return numbers;
}

} // namespace torusbench
