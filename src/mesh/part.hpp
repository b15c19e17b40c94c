#pragma once

#include "base/index.hpp"
#include "base/sorted_ids.hpp"
#include "mesh/decomposition.hpp"

#include <span>
#include <vector>

namespace torusbench::mesh {

/// A position among the points that a part knows at one location, or `no_neighbour`.
using Local = std::int32_t;
using Locals = std::vector<Local>;

/// The depth of a vertex that only vertices_of_vertex leads to, across land.
inline constexpr std::uint8_t far_away = 254;

/// The points that a part knows at one location, by ascending id.
struct PartPoints {
    SortedIds ids;
    std::vector<std::int32_t> owners;
    /// 0 for its own. Around vertices, a halo of depth d has the vertices up to d edges away, and the edges and cells
    /// that touch those up to d - 1 away. Around cells it has d rows of them, with all their edges and vertices.
    std::vector<std::uint8_t> depths;
    /// Only around cells: ICON's halo levels, which split each row further.
    std::vector<std::int16_t> levels;
};

/// Some points of any grid, such as what one rank owns and the points around that.
struct GridPart {
    ByLocation<PartPoints> points;
    Grid tables; ///< of positions; only the outermost points lack neighbours that the grid has
    Location basis = Location::vertex;

    [[nodiscard]] Local count(Location location) const { return static_cast<Local>(points[location].ids.size()); }
    /// By the grid's ids.
    [[nodiscard]] Neighbours neighbours(const Connectivity& connectivity, Index id) const;
    /// The vertices of an edge or a cell.
    [[nodiscard]] std::span<const Local> corners(Location location, Local point) const {
        return tables.table(location == Location::edge ? e2v : c2v)[point];
    }
};

/// Parts reach at least so far, so that most workloads share them and have the same rows.
inline constexpr Index least_reach = 3;

/// The part that owns these points, with a halo of depth `reach`. Time and memory go by the part's size.
GridPart cut_out(const Grid& grid, const Decomposition& decomposition, const PointIds& own, Index reach);
GridPart cut_out(const Partition& partition, int part, Index reach);
/// Just these points, without owners and depths.
GridPart cut_out(const Grid& grid, const PointIds& ids);

/// What making and holding a part takes at most, with one instance's numbering.
constexpr Bytes memory_of_part(Index vertices) { return 600 * vertices; }

} // namespace torusbench::mesh
