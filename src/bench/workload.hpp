#pragma once

#include "bench/plan.hpp"
#include "parallel/job.hpp"

#include <functional>
#include <string>
#include <vector>

namespace torusbench {

struct Variant {
    std::string name;
    std::string summary;
    Lineage lineage;
    std::vector<Parameter> parameters;
    /// Collective. Bad input is an error, and what only this variant cannot do is a refusal.
    std::function<Planned(const Case&, const Job&)> plan;
};

struct Workload {
    std::string name;
    std::string summary;
    std::vector<Variant> variants;
    /// How many levels a field file for this workload has.
    std::function<Index(const std::string& path)> levels_in;
};

} // namespace torusbench
