#pragma once

#include "core/record.hpp"
#include "parallel/communicator.hpp"

#include <optional>
#include <span>
#include <vector>

namespace torusbench {

/// The events behind the names of `--counters`, each tried on every rank. `cache` gives the first event
/// that works for each cache level, unless `L3=EVENT` or the like names one. `vector` gives this CPU's counts of
/// instructions, and `none` gives nothing.
std::vector<Event> choose_events(const Communicator& world, std::span<const Place> places, const Names& wanted);

/// Whether `rank` is the one that reads the event: every rank, or the lowest of its L3 or socket.
bool reads_event(EventScope scope, std::span<const Place> places, int rank);

/// The name under which a rank at this place opens the event.
std::string name_to_open(const Event& event, const Place& place);

/// The events that do not work, with each reason said once.
std::optional<std::string> describe_unavailable(std::span<const Event> events);

} // namespace torusbench
