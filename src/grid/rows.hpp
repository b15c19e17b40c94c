#pragma once

#include "grid/part.hpp"

#include <vector>

namespace torusbench {

/// A part's vertices as straight lines, each laid beside the one before for as long as the grid is regular.
struct VertexRows {
    struct Row {
        Range positions; ///< in `vertices`
        Index column;    ///< of its first vertex; those of one column in consecutive rows are mostly neighbours
    };

    Locals vertices;
    std::vector<Row> rows;

    [[nodiscard]] Index longest() const;
};

/// Goes by the connectivity alone, and takes the direction that gives the fewest rows. Nothing rests on their
/// being regular: that is checked where strides are used.
VertexRows find_rows(const GridPart& part);

} // namespace torusbench
