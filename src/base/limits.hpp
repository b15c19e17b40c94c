#pragma once

#include "base/index.hpp"

/// Input past these is refused at once. docs/usage.md lists them.
namespace torusbench::limits {

inline constexpr Index levels = 4096;
inline constexpr Index generated_edges = Index{1} << 40;
inline constexpr Index table_entries = (Index{1} << 31) - 1;
inline constexpr Index cases = 100'000;
inline constexpr Index samples = 100'000;
inline constexpr Index threads = 1024;
inline constexpr Bytes bytes_per_rank = Bytes{1} << 40; ///< of --footprint and --state
inline constexpr Index ranks = 1'000'000;               ///< in --active and --ranks-per-l3
inline constexpr Bytes least_simulated_cache = 4096;
inline constexpr Bytes simulated_cache = Bytes{1} << 30;
inline constexpr Bytes simulated_l2s = Bytes{4} << 30; ///< of all ranks
inline constexpr Index simulated_ranks = 4096;
inline constexpr Index halo_depth = 64;
inline constexpr Index halo_fields = 256;
inline constexpr Bytes halo_bytes = Bytes{1000} << 20; ///< of a rank in one exchange, so that twice as many fit an int
inline constexpr Index box_points = Index{1} << 40;
inline constexpr Bytes stencil_text = Bytes{1} << 20;
inline constexpr Bytes kernel_file = Bytes{16} << 20;
inline constexpr Index stencil_depth = 256;
inline constexpr Index stencil_name = 128;
inline constexpr Index stencil_nodes = 8192; ///< a compiler's time grows faster than their number
inline constexpr Index stencil_statements = 1024;
inline constexpr Index loop_terms = 8192;             ///< of a mesh program's loop, with its slots written out
inline constexpr Index whole_number = Index{1} << 24; ///< in a field, so that a float holds it
inline constexpr Index advection_side = 65'536;
inline constexpr Index sweep_sides = 1536; ///< in sum. Random input grows by up to 1.5 a cell, and must not overflow
inline constexpr Index budget_seconds = 604'800;

} // namespace torusbench::limits
