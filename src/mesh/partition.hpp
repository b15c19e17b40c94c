#pragma once

#include "base/numbering.hpp"
#include "mesh/lattice.hpp"
#include "mesh/patch.hpp"

#include <map>
#include <vector>

namespace torusbench::mesh {

/// Throws unless each part can have a vertex.
void check_can_share(Index vertices, int parts);

/// A lattice cut along i into strips, and each strip along j into tiles. Strips may hold different
/// numbers of tiles, with widths to match, which keeps tiles near square for a prime rank count too.
class Partition {
public:
    /// Chooses the strips that give the smallest largest tile, halo included.
    Partition(const Lattice& lattice, int parts);
    Partition(const Lattice& lattice, int parts, int strips);

    [[nodiscard]] const Lattice& lattice() const { return lattice_; }
    [[nodiscard]] int parts() const { return parts_; }
    [[nodiscard]] Patch tile(int part) const;
    [[nodiscard]] int owner(const Site& site) const;

    /// How many vertices of a halo `depth` deep all round each part owns, which may be `part` itself.
    [[nodiscard]] std::map<int, Index> halo_owners(int part, Index depth) const;
    /// What `part` swaps to fill a halo `depth` vertices deep all round, in its own `numbering`.
    [[nodiscard]] HaloPattern halo_pattern(int part, Index depth, const Numbering& numbering) const;

private:
    [[nodiscard]] Index strips() const { return std::ssize(strip_starts_) - 1; }
    [[nodiscard]] Index largest_tile_with_halo() const;

    Lattice lattice_;
    int parts_;
    std::vector<Index> strip_starts_;
};

/// A near-square torus in which each of `parts` has exactly `tile`.
Partition tiled_torus(Extent tile, int parts);

} // namespace torusbench::mesh
