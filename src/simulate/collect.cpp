#include "simulate/collect.hpp"

#include "measure/cache_state.hpp"

#ifdef TORUSBENCH_HAS_CALLGRIND
#include <valgrind/callgrind.h>
#endif

namespace torusbench {

#ifdef TORUSBENCH_HAS_CALLGRIND

bool can_collect() { return true; }

void collect_misses(const Group& group) {
    const CacheKeeper caches(group.problem().cache, group.state);
    for (const PlannedCase& planned : group.cases) {
        const auto instance = planned.plan.build();
        // This empties the simulated caches, which ignore the instructions that flush real ones.
        CALLGRIND_START_INSTRUMENTATION;
        if (group.problem().cache != CacheState::cold) {
            instance->run(1);
            (*instance).reset();
            caches.prepare(*instance);
        }
        CALLGRIND_TOGGLE_COLLECT;
        instance->run(1);
        CALLGRIND_TOGGLE_COLLECT;
        CALLGRIND_DUMP_STATS;
        CALLGRIND_STOP_INSTRUMENTATION;
    }
}

#else

bool can_collect() { return false; }

void collect_misses(const Group&) { throw failure("this bench_mpi was built without Valgrind's headers"); }

#endif

} // namespace torusbench
