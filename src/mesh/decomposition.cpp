#include "mesh/decomposition.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace torusbench::mesh {
namespace {

constexpr std::int32_t nobody = -1;

/// ICON's rule, which gives either rank about half of a border.
std::int32_t winner_of(std::int32_t one, std::int32_t other) {
    if (one == nobody) return other;
    return one % 2 == other % 2 ? std::max(one, other) : std::min(one, other);
}

/// By the other part.
using BorderLengths = std::map<int, Index>;

/// Adds the part that shares the most border with those so far, which keeps them compact.
template <class BordersOf>
std::vector<int> grown_from(int first, int count, const BordersOf& borders_of) {
    std::set<int> chosen;
    BorderLengths shared{{first, 0}};
    for (int unreached = 0; std::ssize(chosen) < count;) {
        while (chosen.contains(unreached)) ++unreached;
        if (shared.empty()) shared[unreached] = 0; // beyond land
        const int next = std::ranges::max_element(shared, {}, &BorderLengths::value_type::second)->first;
        shared.erase(next);
        chosen.insert(next);
        for (const auto& [other, length] : borders_of(next))
            if (!chosen.contains(other)) shared[other] += length;
    }
    return {chosen.begin(), chosen.end()};
}

/// In fixed point, as in ICON, so that a file's rounding breaks no tie.
struct PlacedCell {
    static constexpr double per_radian = 1 << 27;

    std::int32_t longitude;
    std::int32_t latitude;
    std::int32_t cell;
};

/// By its outermost corner, since cuts along the centres would be serrated.
PlacedCell placed(const Grid& grid, const CellPlaces& places, Index cell) {
    double longitude = places.centres.longitudes[cell];
    double latitude = places.centres.latitudes[cell];
    const bool is_north = latitude >= 0;
    for (const Index vertex : grid.table(c2v)[cell]) {
        const double own = places.vertices.latitudes[vertex];
        longitude = std::max(longitude, places.vertices.longitudes[vertex]);
        latitude = is_north ? std::max(latitude, own) : std::min(latitude, own);
    }
    const auto fixed = [](double angle) {
        return static_cast<std::int32_t>(std::lround(angle * PlacedCell::per_radian));
    };
    return {fixed(longitude), fixed(latitude), static_cast<std::int32_t>(cell)};
}

bool is_wider_than_high(std::span<const PlacedCell> cells) {
    const auto [west, east] = std::ranges::minmax(cells, {}, &PlacedCell::longitude);
    const auto [south, north] = std::ranges::minmax(cells, {}, &PlacedCell::latitude);
    Index sum = 0;
    for (const PlacedCell& cell : cells) sum += cell.latitude;
    const double mean = static_cast<double>(sum) / static_cast<double>(cells.size()) / PlacedCell::per_radian;
    const double poleward = std::max(std::abs(south.latitude), std::abs(north.latitude)) / PlacedCell::per_radian;
    const double scale = std::pow(std::max(std::cos(mean), 0.0), 1 - std::max(0.0, poleward - 1));
    return scale * static_cast<double>(Index{east.longitude} - west.longitude) > north.latitude - south.latitude;
}

void bisect(std::span<PlacedCell> cells, Range parts, Owners& owners) {
    if (parts.size() == 1) {
        for (const PlacedCell& own : cells) owners[own.cell] = static_cast<std::int32_t>(parts.begin);
        return;
    }
    const auto along = is_wider_than_high(cells) ? &PlacedCell::longitude : &PlacedCell::latitude;
    const Index lower = parts.size() / 2;
    const Index cut = std::ssize(cells) * lower / parts.size();
    std::ranges::nth_element(cells, cells.begin() + cut, {},
                             [&](const PlacedCell& own) { return std::pair(own.*along, own.cell); });
    bisect(cells.first(cut), {parts.begin, parts.begin + lower}, owners);
    bisect(cells.subspan(cut), {parts.begin + lower, parts.end}, owners);
}

/// From the inside outwards, each cell joins its first neighbour that has an owner.
void give_to_neighbours(const Grid& grid, std::vector<Index> cells, Owners& owners) {
    while (!cells.empty()) {
        std::vector<std::pair<Index, std::int32_t>> joining;
        for (const Index cell : cells) {
            const auto beside = grid.table(c2e2c)[cell];
            const auto owned = std::ranges::find_if(
                beside, [&](Index other) { return other != no_neighbour && owners[other] != nobody; });
            if (owned != beside.end()) joining.emplace_back(cell, owners[*owned]);
        }
        if (joining.empty()) joining.emplace_back(cells.front(), 0); // an island
        for (const auto& [cell, owner] : joining) owners[cell] = owner;
        std::erase_if(cells, [&](Index cell) { return owners[cell] != nobody; });
    }
}

} // namespace

Decomposition by_vertices(const Grid& grid, Owners owners, int parts) {
    Decomposition all{Location::vertex, parts, {{std::move(owners)}}};
    for (const Connectivity* corners : {&e2v, &c2v})
        for (Index point = 0; point < grid.count(corners->from); ++point)
            all.owners[corners->from].push_back(all.owners[Location::vertex][grid.table(*corners)[point].front()]);
    return all;
}

Decomposition by_cells(const Grid& grid, Owners owners, int parts) {
    Decomposition all{Location::cell, parts, {}};
    for (const Connectivity* around : {&c2v, &c2e}) {
        Owners& own = all.owners[around->to];
        own.assign(grid.count(around->to), nobody);
        for (Index cell = 0; cell < std::ssize(owners); ++cell)
            for (const Index point : grid.table(*around)[cell]) own[point] = winner_of(own[point], owners[cell]);
        std::ranges::replace(own, nobody, 0); // a file may have points without a cell
    }
    all.owners[Location::cell] = std::move(owners);
    return all;
}

std::vector<PointIds> points_by_part(const Decomposition& decomposition) {
    std::vector<PointIds> points(decomposition.parts);
    for (const Location location : locations)
        for (Index id = 0; const std::int32_t owner : decomposition.owners[location])
            points[owner][location].push_back(id++);
    return points;
}

std::vector<int> neighbouring_parts(const Grid& grid, const Decomposition& decomposition, int count) {
    std::vector<BorderLengths> borders(decomposition.parts);
    std::vector<std::pair<Index, int>> lengths;
    const Owners& owners = decomposition.owners[decomposition.basis];
    for (Index edge = 0; edge < grid.count(Location::edge); ++edge) {
        const auto sides = grid.table(decomposition.basis == Location::cell ? e2c : e2v)[edge];
        if (contains(sides, no_neighbour) || owners[sides[0]] == owners[sides[1]]) continue;
        for (const int side : {0, 1}) ++borders[owners[sides[side]]][owners[sides[1 - side]]];
    }
    for (int part = 0; part < decomposition.parts; ++part) {
        lengths.emplace_back(0, part);
        for (const auto& border : borders[part]) lengths.back().first += border.second;
    }
    std::ranges::sort(lengths);
    return grown_from(lengths[lengths.size() / 2].second, count, [&](int part) { return borders[part]; });
}

std::vector<int> neighbouring_parts(const Partition& partition, int count) {
    return grown_from(0, count, [&](int part) { return partition.halo_owners(part, 1); });
}

Owners bisected(const Grid& grid, const CellPlaces& places, int parts) {
    std::vector<PlacedCell> inner;
    std::vector<Index> outer;
    for (Index cell = 0; cell < grid.count(Location::cell); ++cell)
        if (parts > 1 && !places.in_outer_rows.empty() && places.in_outer_rows[cell])
            outer.push_back(cell);
        else
            inner.push_back(placed(grid, places, cell));
    if (std::ssize(inner) < parts)
        throw bad_input("the grid has {}{}, so some of {} ranks would have none. Use fewer ranks or a larger grid",
                        counted(std::ssize(inner), "cell"), outer.empty() ? "" : " inside its three outer rows", parts);
    Owners owners(grid.count(Location::cell), nobody);
    bisect(inner, {0, parts}, owners);
    give_to_neighbours(grid, std::move(outer), owners);
    return owners;
}

} // namespace torusbench::mesh
