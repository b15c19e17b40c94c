#pragma once

#include "mesh/connectivity.hpp"
#include "mesh/patch.hpp"

#include <vector>

namespace torusbench::mesh {

/// The points at one location that a loop computes or a field must have, on any grid: a rank's own, and all that other
/// regions read.
struct Region {
    struct Reader {
        std::size_t region;                    ///< an earlier one
        const Connectivity* through = nullptr; ///< none if it reads at its own points
    };

    Location location = Location::vertex;
    std::vector<Reader> readers = {};
    Index depth = 0; ///< of a halo that it has in any case
    bool is_computed = false;
    /// Its loop may write no other points of the halo, not even to fill a vector. On a tile it is then a rectangle.
    bool is_exact = false;
};

using Regions = std::vector<Region>;

/// The connectivities through which a region reads others, each once.
std::vector<const Connectivity*> connectivities_from(const Regions& regions, std::size_t region);

/// For each region, the smallest patch that holds it if a rank has only the vertex (0, 0).
std::vector<Patch> margins_of(const Regions& regions);

/// How far a margin reaches on its widest side.
constexpr Index depth_of(const Patch& margin) {
    return std::max({-margin.i.begin, -margin.j.begin, margin.i.end - 1, margin.j.end - 1});
}

/// For each region, a depth of a grid part's halo that holds it. Only a rank's own points have the depth 0.
/// `basis` is what the halo grows around.
std::vector<Index> depths_of(const Regions& regions, Location basis = Location::vertex);

} // namespace torusbench::mesh
