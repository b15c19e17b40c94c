#pragma once

#include "core/contains.hpp"
#include "core/sorted_ids.hpp"
#include "grid/connectivity.hpp"
#include "grid/partition.hpp"

#include <span>
#include <vector>

namespace torusbench {

/// A position among the points that a part knows at one location, or `no_neighbour`.
using Local = std::int32_t;
using Locals = std::vector<Local>;

/// The points that a part knows at one location, by ascending id.
struct PartPoints {
    SortedIds ids;
    std::vector<std::int32_t> owners;
    /// 0 for its own. A halo of depth d has the vertices up to d edges away, and the edges and cells that touch those
    /// up to d - 1 away.
    std::vector<std::uint8_t> depths;
    Locals neighbourhoods; ///< slot by slot; only the outermost vertices lack some that the grid has
};

/// What one rank owns of any grid, with the points around that. An edge or a cell goes with its first vertex.
struct GridPart {
    ByLocation<PartPoints> points;

    [[nodiscard]] Local count(Location location) const { return static_cast<Local>(points[location].ids.size()); }
    [[nodiscard]] std::span<const Local> neighbours(Location location, Local point) const {
        const Index slots = neighbourhoods[location].slots;
        return std::span(points[location].neighbourhoods).subspan(point * slots, slots);
    }
    /// The vertices of an edge or a cell.
    [[nodiscard]] std::span<const Local> corners(Location location, Local point) const {
        return neighbours(location, point).first(location == Location::edge ? 2 : 3);
    }
    [[nodiscard]] Local other_end(Local edge, Local vertex) const {
        const auto ends = corners(Location::edge, edge);
        return ends[0] == vertex ? ends[1] : ends[0];
    }
    [[nodiscard]] bool on_boundary(Local edge) const {
        return contains(neighbours(Location::edge, edge), no_neighbour);
    }
};

/// The vertices of each part, from the owner of each vertex.
std::vector<std::vector<Index>> vertices_by_part(std::span<const std::int32_t> owners, int parts);

/// The part that has these vertices, with a halo of depth `reach`. Time and memory go by the part's size.
GridPart cut_out(const Connectivity& grid, std::span<const std::int32_t> owners, std::vector<Index> vertices,
                 Index reach);
GridPart cut_out(const Partition& partition, int part, Index reach);

/// What making and holding a part takes at most, with one instance's numbering.
constexpr Bytes memory_of_part(Index vertices) { return 400 * vertices; }

/// The `depths` that the part `owner` gives to these points, up to `limit`, and a larger number beyond.
/// They are right for this part's own points if `limit` is within its reach.
std::vector<std::uint8_t> depths_from(const GridPart& part, int owner, Location location, Index limit);

} // namespace torusbench
