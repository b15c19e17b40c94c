#pragma once

#include "core/index.hpp"

/// Input past these is refused at once. docs/usage.md lists them.
namespace torusbench::limits {

inline constexpr Index levels = 4096;
inline constexpr Index generated_edges = Index{1} << 40;
inline constexpr Index table_entries = (Index{1} << 31) - 1;
inline constexpr Index cases = 100'000;
inline constexpr Index samples = 100'000;
inline constexpr Index threads = 1024;

} // namespace torusbench::limits
