#pragma once

#include "core/text.hpp"
#include "grid/rows.hpp"

namespace torusbench {

/// In the order of the enumerators.
inline Names point_order_names() { return {"per-vertex", "per-orientation", "file", "z-curve", "random"}; }
inline std::string name_of(PointOrder order) { return point_order_names()[static_cast<std::size_t>(order)]; }

struct Ordering {
    PointOrder order = PointOrder::file;
    Index strip = 0; ///< unless 0, this many vertices of every row come before the next ones of any
    std::uint64_t seed = 0;
};

/// All that a part knows at a location. In the orders that go by vertices, an edge or a cell goes with the earliest
/// of its own.
Locals in_order(const GridPart& part, const VertexRows& rows, Location location, const Ordering& ordering);

} // namespace torusbench
