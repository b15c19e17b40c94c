#pragma once

#include "core/case.hpp"

#include <string>

namespace torusbench {

/// `torus:NXxNY`, or else the path of a file.
GridChoice parse_grid(const std::string& text);

/// `NXxNY`.
GridChoice parse_tile(const std::string& text);

} // namespace torusbench
