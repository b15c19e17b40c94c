#pragma once

#include "core/record.hpp"

#include <optional>
#include <span>
#include <string>

namespace torusbench::papi {

/// Starts PAPI on first use. Gives the reason if it cannot.
std::optional<std::string> start_library();

std::string version();

/// Events that one thread counts at once. Only the thread that made it may use it.
class EventSet {
public:
    EventSet();
    EventSet(const EventSet&) = delete;
    EventSet& operator=(const EventSet&) = delete;
    ~EventSet();

    /// These give PAPI's status, which is 0 for success, since threads cannot throw.
    [[nodiscard]] int add(const std::string& event);
    [[nodiscard]] int start();
    [[nodiscard]] int stop(std::span<long long> counts);

private:
    int handle_ = -1;
};

/// Whether the events really count together here. PAPI accepts many that it cannot add or start.
int try_counting(std::span<const std::string> events);

/// Why `try_counting` gave this status for this event, with the remedy where there is one.
std::string explain(const std::string& event, int status);

/// Why this machine counts no hardware event at all, or nothing if it does.
std::optional<std::string> why_no_hardware_counters();

EventScope scope_of(const std::string& event);

} // namespace torusbench::papi
