#pragma once

#include "harness/sampler.hpp"
#include "results/record.hpp"

#include <cstdint>
#include <vector>

namespace torusbench::harness {

/// What passes a rank's L1 in one cycle, which is a call with all that prepares the caches for it. Other ranks cannot
/// change that, so it is recorded once for all of them.
struct Trace {
    struct Miss {
        std::uint32_t line;  ///< pages are numbered as they are first met, so that runs agree
        std::uint16_t array; ///< its name's position
        bool is_counted : 1; ///< it is of the call itself
        bool is_first : 1;   ///< no cache can hold the line
        bool is_streamed : 1;
    };

    Names arrays;
    std::vector<Miss> misses;
    bool is_flushed = false; ///< before each cycle
};

/// Runs the instance, whose kernels must be instrumented.
Trace trace_of(Instance& instance, const Plan& plan, const CacheKeeper& caches, const results::CacheGeometry& l1);

} // namespace torusbench::harness
