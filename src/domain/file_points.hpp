#pragma once

#include "core/region.hpp"
#include "io/grid_file.hpp"

#include <cstdint>
#include <vector>

namespace torusbench {

/// A grid file's ids and neighbours for the points at one location of a patch.
class FilePoints {
public:
    /// Each point's id and then its neighbours', in ICON's order of sites.
    using Rows = std::vector<std::int32_t>;

    static Rows rows_of(const GridFile& file, Location location, const Patch& patch);
    static Index size_of_rows(Location location, const Patch& patch);

    FilePoints() = default;
    /// `patch` is where the rows' points lie in this rank's sites.
    FilePoints(Location location, const Patch& patch, Rows rows);

    [[nodiscard]] Index id(const Site& site) const;
    [[nodiscard]] NeighbourIds neighbours(Index id) const;

private:
    [[nodiscard]] Index id_in_row(Index row) const { return rows_[row * width_]; }

    Patch patch_;
    Index kinds_ = 0;
    Index width_ = 0;
    Rows rows_;
    std::vector<std::uint32_t> rows_by_id_;
};

} // namespace torusbench
