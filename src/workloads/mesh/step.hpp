#pragma once

#include "workloads/halo/tile_exchange.hpp"
#include "workloads/mesh/work.hpp"

#include <memory>
#include <string>
#include <vector>

namespace torusbench {

/// Some computing, and the exchange that goes before or after it, if any.
struct Step {
    std::string name;
    int threads = 1;
    Work whole;
    Work rim = {};      ///< what needs the exchange, or what the exchange needs
    Work interior = {}; ///< the rest
    std::unique_ptr<TileExchange> exchange = {};
    bool exchanges_first = false;

    /// With `overlap`, the interior is computed while the messages travel. Adds to the seconds that are given.
    void run(bool overlap, double* computing = nullptr, double* exchanging = nullptr) const;

    /// Runs, and appends the times of its parts.
    void run_in_phases(bool overlap, Phases& phases) const;
};

/// The steps of a call, with their exchanges through `strategy`. Collective.
std::vector<Step> make_steps(const Job& job, const Setup& setup, const Fields& fields, const NamedStrategy& strategy);

/// Collective.
std::unique_ptr<TileExchange> make_exchange(const Job& job, const Setup& setup, const Fields& fields,
                                            const HaloNeed& need, const NamedStrategy& strategy);

} // namespace torusbench
