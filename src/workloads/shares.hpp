#pragma once

#include "core/field.hpp"
#include "core/region.hpp"

#include <vector>

namespace torusbench {

/// The points of each thread. It writes them first, which puts their pages near it.
using Shares = std::vector<std::vector<Range>>;

Shares shares_of(Extent tile, const Numbering& numbering, int threads);
Shares shares_of(Index points, int threads);

/// Each thread rewrites its part of a field.
void rewrite(const FieldView& field, const Shares& shares);

} // namespace torusbench
