#include "app/run_record.hpp"

#include "app/build_info.hpp"
#include "measure/events.hpp"
#include "parallel/memory.hpp"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <ctime>

namespace torusbench {

RunRecord describe_run(const Job& job, const Names& command, const Names& counters) {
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
            .events = choose_events(job.world, job.places, counters),
            .warnings = placement_warnings(job.places, job.threads)};
}

} // namespace torusbench
