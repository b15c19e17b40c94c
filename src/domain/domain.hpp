#pragma once

#include "core/case.hpp"
#include "domain/file_points.hpp"
#include "grid/partition.hpp"
#include "parallel/communicator.hpp"

#include <optional>
#include <string>

namespace torusbench {

/// A rank's tile of a lattice. Sites count from the tile's corner. Ids and slots are the grid's own: the
/// file's, if it came from one. A generated lattice takes no memory, whatever its size.
class Domain {
public:
    /// Collective. Rank 0 reads a file, hands each rank its share and frees the tables.
    /// Points are known up to `reach` vertices beyond the tile.
    Domain(const Communicator& ranks, const GridChoice& grid, Mode mode, Index reach);

    /// "torus:NXxNY" or the file's path.
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const Lattice& lattice() const { return partition_.lattice(); }
    [[nodiscard]] Extent extent() const { return tile_.extent(); }

    /// False on the ranks that only repeat rank 0's points.
    [[nodiscard]] bool is_original() const { return rank_ == part_; }

    [[nodiscard]] Index owned(Location location) const { return extent().vertices() * kinds_of(location); }

    [[nodiscard]] Index id(Location location, const Site& site) const;
    /// As the grid's own tables give them.
    [[nodiscard]] NeighbourIds neighbours(Location location, Index id) const;

    [[nodiscard]] HaloPattern halo_pattern(Index depth, const Numbering& numbering) const;

private:
    struct Source;

    Domain(const Communicator& ranks, Mode mode, Index reach, const Source& source);

    [[nodiscard]] Site on_lattice(const Site& site) const { return Site{tile_.i.begin, tile_.j.begin}.moved(site); }

    std::string name_;
    Partition partition_;
    int rank_;
    int part_;
    Patch tile_;
    std::optional<ByLocation<FilePoints>> file_;
};

} // namespace torusbench
