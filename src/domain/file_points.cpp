#include "domain/file_points.hpp"

#include "core/error.hpp"

#include <numeric>
#include <utility>

namespace torusbench {
namespace {

Index width_of(Location location) { return 1 + neighbourhoods[location].slots; }

} // namespace

Index FilePoints::size_of_rows(Location location, const Patch& patch) {
    return patch.extent().vertices() * kinds_of(location) * width_of(location);
}

FilePoints::Rows FilePoints::rows_of(const GridFile& file, Location location, const Patch& patch) {
    Rows rows;
    rows.reserve(size_of_rows(location, patch));
    for (const Patch& line : cut_into_blocks(patch, {1, 0}))
        for (const Site& site : sites_in({&line, 1}, location)) {
            const Index id = file.lattice_map->id(file.tables, location, site);
            const NeighbourIds neighbours = file.tables.neighbours(location, id);
            rows.push_back(static_cast<std::int32_t>(id));
            for (int slot = 0; slot < neighbourhoods[location].slots; ++slot)
                rows.push_back(static_cast<std::int32_t>(neighbours[slot]));
        }
    return rows;
}

FilePoints::FilePoints(Location location, const Patch& patch, Rows rows)
    : patch_(patch), kinds_(kinds_of(location)), width_(width_of(location)), rows_(std::move(rows)),
      rows_by_id_(rows_.size() / width_) {
    std::iota(rows_by_id_.begin(), rows_by_id_.end(), 0);
    std::ranges::sort(rows_by_id_, {}, [&](Index row) { return id_in_row(row); });
}

Index FilePoints::id(const Site& site) const {
    return id_in_row(((site.i - patch_.i.begin) * patch_.j.size() + site.j - patch_.j.begin) * kinds_ + site.kind);
}

NeighbourIds FilePoints::neighbours(Index id) const {
    const auto found = std::ranges::lower_bound(rows_by_id_, id, {}, [&](Index row) { return id_in_row(row); });
    if (found == rows_by_id_.end() || id_in_row(*found) != id)
        throw failure("point {} is out of this rank's reach", id);
    NeighbourIds ids{};
    std::copy_n(&rows_[*found * width_ + 1], width_ - 1, ids.begin());
    return ids;
}

} // namespace torusbench
