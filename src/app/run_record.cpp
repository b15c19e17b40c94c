#include "app/run_record.hpp"

#include "app/build_info.hpp"
#include "measure/events.hpp"
#include "measure/stream_check.hpp"
#include "parallel/memory.hpp"
#include "workloads/stream/background.hpp"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <ctime>

namespace torusbench {

RunRecord describe_run(const Job& job, const Names& command, const Names& counters) {
    auto events = choose_events(job.world, job.places, counters);
    check_against_streams(job, plan_known_streams(job), events);
    utsname system{};
    uname(&system);
    return {.command = command,
            .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
            .threads = job.threads,
            .build = build_info(),
            .system = {{"cpu", job.cpu_model},
                       {"architecture", system.machine},
                       {"kernel", system.release},
                       {"huge_pages", huge_page_policy()},
                       {"available_memory_bytes", available_memory()}},
            .places = job.places,
            .events = events,
            .warnings = placement_warnings(job.places, job.threads)};
}

} // namespace torusbench
