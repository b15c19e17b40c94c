#pragma once

#include "domain/domain.hpp"
#include "domain/file_points.hpp"
#include "grid/partition.hpp"

#include <optional>

namespace torusbench {

/// A rank's tile of a lattice. Sites count from the tile's corner. A generated lattice takes no memory, whatever
/// its size.
class TileDomain final : public Domain {
public:
    /// Collective. Points are known up to `reach` vertices beyond the tile.
    TileDomain(const GridSource& source, Index reach);

    [[nodiscard]] const Lattice& lattice() const { return partition_.lattice(); }
    [[nodiscard]] Extent extent() const { return tile_.extent(); }

    [[nodiscard]] Counts owned() const override { return lattice_counts(extent().vertices()); }
    [[nodiscard]] Index owned_boundary_edges() const override { return 0; }
    [[nodiscard]] Index halo_points(Location location, Index depth) const override;
    [[nodiscard]] Index longest_row() const override { return extent().ny; }
    [[nodiscard]] NeighbourIds neighbours(Location location, Index id) const override;

    [[nodiscard]] Index id(Location location, const Site& site) const;
    [[nodiscard]] Batch batch(Location location, std::span<const Site> sites, const Numbering& numbering) const;
    [[nodiscard]] Border border(Location location, Index depth, const Numbering& numbering) const;

private:
    [[nodiscard]] Site on_lattice(const Site& site) const { return Site{tile_.i.begin, tile_.j.begin}.moved(site); }

    Partition partition_;
    Patch tile_;
    std::optional<ByLocation<FilePoints>> file_;
};

} // namespace torusbench
