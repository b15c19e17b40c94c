#include "mesh/partition.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace torusbench::mesh {
namespace {

template <class Visit>
void for_each_halo_vertex(const Patch& tile, Index depth, Visit visit) {
    for (Index i = tile.i.begin - depth; i < tile.i.end + depth; ++i)
        for (Index j = tile.j.begin - depth; j < tile.j.end + depth; ++j) {
            if (tile.contains({i, j})) j = tile.j.end;
            if (j < tile.j.end + depth) visit(Site{i, j});
        }
}

} // namespace

void check_can_share(Index vertices, int parts) {
    if (parts > vertices)
        throw bad_input("{} ranks cannot share a grid of {} vertices. Use fewer ranks, a larger grid or "
                        "--mode replicate",
                        parts, vertices);
}

Partition::Partition(const Lattice& lattice, int parts, int strips) : lattice_(lattice), parts_(parts) {
    // Each strip has one row, and the other rows go by the strips' numbers of tiles.
    for (int strip = 0; strip <= strips; ++strip)
        strip_starts_.push_back(strip + (lattice.nx - strips) * even_share(parts, strips, strip).begin / parts);
}

Partition::Partition(const Lattice& lattice, int parts) : lattice_(lattice), parts_(parts) {
    check_can_share(lattice.count(Location::vertex), parts);
    const double square = std::sqrt(parts * static_cast<double>(lattice.nx) / static_cast<double>(lattice.ny));
    const auto possible = [&](double strips) {
        return static_cast<int>(
            std::clamp(static_cast<Index>(strips), ceil_div(parts, lattice.ny), std::min<Index>(parts, lattice.nx)));
    };
    for (int strips = possible(2 * square + 1); strips >= possible(square / 2); --strips) {
        const Partition candidate(lattice, parts, strips);
        if (strip_starts_.empty() || candidate.largest_tile_with_halo() < largest_tile_with_halo())
            strip_starts_ = candidate.strip_starts_;
    }
}

Index Partition::largest_tile_with_halo() const {
    Index largest = 0;
    for (Index strip = 0; strip < strips(); ++strip) {
        const Extent first = tile(static_cast<int>(even_share(parts_, strips(), strip).begin)).extent();
        largest = std::max(largest, (first.nx + 2) * (first.ny + 2));
    }
    return largest;
}

Patch Partition::tile(int part) const {
    const Index strip = even_share_of(parts_, strips(), part);
    const Range parts = even_share(parts_, strips(), strip);
    return {{strip_starts_[strip], strip_starts_[strip + 1]},
            even_share(lattice_.ny, parts.size(), part - parts.begin)};
}

int Partition::owner(const Site& site) const {
    const Site inside = lattice_.wrap(site);
    const Index strip = std::ranges::upper_bound(strip_starts_, inside.i) - strip_starts_.begin() - 1;
    const Range parts = even_share(parts_, strips(), strip);
    return static_cast<int>(parts.begin + even_share_of(lattice_.ny, parts.size(), inside.j));
}

std::map<int, Index> Partition::halo_owners(int part, Index depth) const {
    std::map<int, Index> counts;
    for_each_halo_vertex(tile(part), depth, [&](const Site& vertex) { ++counts[owner(vertex)]; });
    return counts;
}

HaloPattern Partition::halo_pattern(int part, Index depth, const Numbering& numbering) const {
    const Patch own = tile(part);
    // In the order of memory, so that neighbouring values are copied together.
    const auto points_of = [&](const std::vector<Site>& vertices) {
        const Index together = numbering.j_stride;
        std::vector<Index> points;
        for (Index first = 0; first < numbering.kinds; first += together)
            for (const Site& vertex : vertices)
                for (Index kind = first; kind < first + together; ++kind)
                    points.push_back(
                        numbering.at({vertex.i - own.i.begin, vertex.j - own.j.begin, static_cast<int>(kind)}));
        return points;
    };
    std::map<int, std::vector<Site>> received;
    for_each_halo_vertex(own, depth, [&](const Site& vertex) { received[owner(vertex)].push_back(vertex); });

    // Whoever owns part of this halo has part of this tile in theirs, so no messages are needed.
    HaloPattern pattern;
    for (const auto& [rank, vertices] : received) {
        std::vector<Site> sent;
        for_each_halo_vertex(tile(rank), depth, [&](const Site& vertex) {
            if (const Site inside = lattice_.wrap(vertex); own.contains(inside)) sent.push_back(inside);
        });
        pattern.push_back({rank, points_of(sent), points_of(vertices)});
    }
    return pattern;
}

Partition tiled_torus(Extent tile, int parts) {
    const auto longest_side = [&](int strips) { return std::max(tile.nx * strips, tile.ny * (parts / strips)); };
    int best = parts;
    for (int strips = parts; strips >= 1; --strips)
        if (parts % strips == 0 && longest_side(strips) < longest_side(best)) best = strips;
    return {icon_torus({tile.nx * best, tile.ny * (parts / best)}), parts, best};
}

} // namespace torusbench::mesh
