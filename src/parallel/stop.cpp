#include "parallel/stop.hpp"

#include <atomic>
#include <csignal>

namespace torusbench {
namespace {

std::atomic<int> noted_signal = 0;

} // namespace

void note_stop_signals() {
    for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, [](int number) { noted_signal = number; });
}

bool stop_signalled() { return noted_signal != 0; }

void stop_if_signalled(const Communicator& ranks) {
    const auto signal = static_cast<int>(ranks.max(noted_signal));
    if (signal != 0)
        throw Stopped(static_cast<ExitCode>(128 + signal),
                      signal == SIGINT ? "stopped by SIGINT" : "stopped by SIGTERM");
}

} // namespace torusbench
