#pragma once

#include "app/options.hpp"
#include "bench/workload.hpp"
#include "core/footprint.hpp"

#include <vector>

namespace torusbench {

/// A variant with one value for each of its parameters, and a halo strategy.
struct Candidate {
    const Variant* variant = nullptr;
    Values parameters;
    bool named = false; ///< asked for by its full name, so that passing over it is an error
    std::string halo = {};
    // Where it runs. The main set differs with the grid.
    bool on_lattices = true;
    bool elsewhere = true;
};

/// The run's cases are every candidate on every problem where it runs.
struct CaseList {
    std::vector<Problem> problems;
    std::vector<Candidate> candidates;
    const Workload* workload = nullptr;
};

/// Expands the lists, the globs and `--set`. The result points into `workload`.
CaseList list_cases(const Options& options, const Workload& workload, const CacheSizes& caches);

} // namespace torusbench
