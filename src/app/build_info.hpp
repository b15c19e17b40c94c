#pragma once

#include "core/parameters.hpp"

namespace torusbench {

/// What a figure depends on in this binary: version, compiler, flags, vector target and libraries.
Values build_info();

} // namespace torusbench
