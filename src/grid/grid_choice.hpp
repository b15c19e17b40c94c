#pragma once

#include "core/case.hpp"

#include <string>

namespace torusbench {

/// `torus:NXxNY`, `plane:NXxNY`, `sphere:RnBk`, or else the path of a file.
GridChoice parse_grid(const std::string& text);

/// `NXxNY`.
GridChoice parse_tile(const std::string& text);

/// As `parse_grid` takes it, or "tile NXxNY".
std::string name_of(const GridChoice& grid);

} // namespace torusbench
