#include "app/option_table.hpp"

#include <array>

namespace torusbench {

std::span<const OptionSpec> measure_options() {
    using Takes = OptionSpec::Takes;
    // clang-format off
    static constexpr auto options = std::to_array<OptionSpec>({
        {"workload", Takes::one, "NAME", "nabla4, interpolate, verts2cells, diffusion or halo (nabla4)"},
        {"variant", Takes::list, "NAME,...", "names or globs from `bench_mpi list` (all)"},
        {"grid", Takes::repeated, "GRID", "torus:NXxNY or an ICON torus file; may be repeated"},
        {"tile", Takes::list, "NXxNY,...", "vertices per rank of a generated torus (24x24,120x120)"},
        {"mode", Takes::one, "MODE", "partition one grid, or replicate it on each rank (partition)"},
        {"levels", Takes::list, "N,...", "vertical levels (80)"},
        {"precision", Takes::list, "NAME,...", "double, mixed or single (double)"},
        {"threads", Takes::one, "N", "OpenMP threads per rank (OMP_NUM_THREADS, else 1)"},
        {"halo", Takes::list, "NAME,...", "strategies or globs to time, or none (isend for diffusion, else none)"},
        {"cache", Takes::list, "STATE,...", "warm: calls repeat on the same data (warm)"},
        {"set", Takes::repeated, "NAME=VALUE,...", "a parameter from `bench_mpi list`; may be repeated"},
        {"counters", Takes::list, "EVENT,...", "PAPI events, cache for this CPU's cache misses, or none (cache)"},
        {"require-counters", Takes::nothing, "", "fail before measuring unless every event works"},
        {"samples", Takes::one, "N", "a fixed number of samples (until precise)"},
        {"seed", Takes::one, "N", "for the inputs and the order of cases (1)"},
        {"fields", Takes::one, "FILE", "read the inputs, and any expected outputs, from a field file"},
        {"write-fields", Takes::one, "FILE", "write one case's inputs and outputs to a field file"},
        {"output", Takes::one, "FILE", "the result file (bench_mpi-DATE-TIME.jsonl)"},
        {"csv", Takes::one, "FILE", "also write a row per case"},
        {"overwrite", Takes::nothing, "", "replace output files that exist"},
        {"config", Takes::one, "FILE", "a TOML study file of these options; the command line overrides it"},
        {"dry-run", Takes::nothing, "", "list the cases with their memory, and measure nothing"}});
    // clang-format on
    return options;
}

} // namespace torusbench
