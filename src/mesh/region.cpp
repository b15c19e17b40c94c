#include "mesh/region.hpp"

#include "base/index.hpp"

namespace torusbench::mesh {

std::vector<const Connectivity*> connectivities_from(const Regions& regions, std::size_t region) {
    std::vector<const Connectivity*> used;
    for (const Region& read : regions)
        for (const auto& [reader, through] : read.readers)
            if (reader == region && through != nullptr && !contains(used, through)) used.push_back(through);
    return used;
}

std::vector<Patch> margins_of(const Regions& regions) {
    // By kind, since the edges beside a tile that are really read reach less far than all of them would.
    std::vector<std::array<Patch, 3>> by_kind(regions.size());
    std::vector<Patch> margins;
    for (const Region& region : regions) {
        auto& own = by_kind[margins.size()];
        Patch all = whole({1, 1}).grown(region.depth, region.depth);
        own.fill(all);
        const auto add = [&](const Patch& read, const Site& step) {
            const Patch moved{{read.i.begin + step.i, read.i.end + step.i},
                              {read.j.begin + step.j, read.j.end + step.j}};
            own[step.kind] = own[step.kind].joined(moved);
            all = all.joined(moved);
        };
        for (const auto& [reader, through] : region.readers)
            for (int kind = 0; kind < kinds_of(regions[reader].location); ++kind)
                for (int slot = 0; slot < (through == nullptr ? 1 : through->slots); ++slot)
                    add(by_kind[reader][kind], through == nullptr ? Site{0, 0, kind} : steps_of(*through, kind)[slot]);
        if (region.is_exact) own.fill(all);
        margins.push_back(all);
    }
    return margins;
}

std::vector<Index> depths_of(const Regions& regions, Location basis) {
    const auto depth_read = [&](const Connectivity& through, Index depth) {
        if (through.from == Location::vertex) return depth + 1;
        // A row of cells has all their edges and vertices.
        if (basis == Location::cell) return through.has_gaps(Gaps::at_boundary) ? depth + 1 : std::max<Index>(depth, 1);
        // An edge or a cell has a corner that lies one less deep. Its neighbours have that corner, or one beside it.
        return std::max<Index>(depth - 1, 0) + (through.to == Location::vertex || through == e2c ? 1 : 2);
    };
    std::vector<Index> depths;
    for (const Region& region : regions) {
        Index depth = region.depth;
        for (const auto& [reader, through] : region.readers)
            depth = std::max(depth, through == nullptr ? depths[reader] : depth_read(*through, depths[reader]));
        depths.push_back(depth);
    }
    return depths;
}

} // namespace torusbench::mesh
