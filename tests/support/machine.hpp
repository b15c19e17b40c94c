#pragma once

#include "core/text.hpp"
#include "support/catch.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

// What some tests need of the machine. Without it, these announce the skip.

namespace torusbench::testing {

/// The folder with real ICON grids and GT4Py's results.
inline std::optional<std::string> real_data() {
    auto folder = environment("TORUSBENCH_DATA");
    if (!folder) skip("TORUSBENCH_DATA is not set");
    return folder;
}

/// Asks the kernel itself, so that a fault in our PAPI code cannot pass for a reason to skip.
inline bool has_software_events() {
    perf_event_attr event{};
    event.type = PERF_TYPE_SOFTWARE;
    event.size = sizeof event;
    event.config = PERF_COUNT_SW_TASK_CLOCK;
    event.exclude_kernel = 1;
    const auto descriptor = static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, 0));
    if (descriptor < 0) skip("the kernel refuses perf events: " + system_error_text());
    return descriptor >= 0 && close(descriptor) == 0;
}

} // namespace torusbench::testing
