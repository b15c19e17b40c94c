#pragma once

#include "workloads/halo/field_exchange.hpp"

#include <functional>
#include <memory>
#include <string>

namespace torusbench {

/// Computes one thread's share of some points.
using Work = std::function<void(int thread)>;

/// Some computing, and the exchange that goes before or after it, if any.
struct Step {
    std::string name;
    int threads = 1;
    Work whole;
    Work rim = {};
    Work interior = {};
    std::unique_ptr<FieldExchange> exchange = {};
    bool exchanges_first = false;

    /// With `overlap`, the interior is computed while the messages travel. Adds to the seconds that are given.
    void run(bool overlap, double* computing = nullptr, double* exchanging = nullptr) const;

    /// Runs, and appends the times of its parts.
    void run_in_phases(bool overlap, Phases& phases) const;
};

} // namespace torusbench
