#pragma once

#include "base/case.hpp"
#include "base/statistics.hpp"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace torusbench {

/// What an event counts for: it is read once per thread, per L3 or per socket.
enum class EventScope { thread, l3, socket };

enum class EventSource { papi, kernel, simulated };

/// An event of the hardware, or a sum of them.
struct Event {
    std::string name;
    std::string level = {};       ///< "L1", "L2" or "L3" if it stands for that cache's misses
    std::string unavailable = {}; ///< the reason, or empty if it works
    EventScope scope = EventScope::thread;
    std::string instructions = {}; ///< which ones it counts, if it is of the vector set
    std::string memory = {};       ///< "reads" or "writes" if it stands for a socket's memory traffic
    Bytes bytes_per_count = cache_line;
    Names terms = {}; ///< what is added up, spelt as it is opened
    EventSource source = EventSource::papi;

    // What trials have shown of an event that counts traffic. Shares are of a stream's bytes.
    std::map<Move, double> seen = {};             ///< of streams from and to memory
    std::map<std::string, double> seen_warm = {}; ///< of loads that hit, by the level that they hit
    std::string flaw = {};                        ///< what shows that it counts something else

    [[nodiscard]] bool stands_for_traffic() const { return !level.empty() || !memory.empty(); }
    [[nodiscard]] bool counts_traffic() const { return stands_for_traffic() && unavailable.empty(); }
    /// "L3 misses" or "memory reads".
    [[nodiscard]] std::string role() const { return memory.empty() ? level + " misses" : "memory " + memory; }
    /// The last level whose hits it must not count.
    [[nodiscard]] std::string last_level_hit() const { return memory.empty() ? level : "L3"; }
};

/// Whether an event that sees this share of a stream can be said to count it.
constexpr bool is_whole(double share) { return share >= 0.8 && share <= 1.25; }

/// The simulated misses of one array in a call, by their cause.
struct ArrayMisses {
    std::string name;
    double lines = 0;       ///< that the call moves into the L1, each counted once
    double first_touch = 0; ///< of a line that was flushed or streamed, so that no cache could hold it
    double own_rank = 0;    ///< the others that the rank has when it is alone
    double other_ranks = 0;

    [[nodiscard]] double total() const { return first_touch + own_rank + other_ranks; }
};

/// Counts are per call.
struct CounterRecord {
    Event event;
    /// By measured rank and thread. A rank that did not read the event has no entries.
    std::vector<std::vector<double>> counts;
    // Rank 0's, by sample.
    Series loaded_samples = {};
    Series solo_samples = {};
    std::vector<ArrayMisses> by_array = {}; ///< if simulated

    [[nodiscard]] bool available() const { return event.unavailable.empty(); }
    [[nodiscard]] std::optional<double> of_rank(std::size_t rank) const;
    [[nodiscard]] double total() const;
    /// The least and the most over the ranks that read the event.
    [[nodiscard]] std::pair<double, double> extremes() const;
    /// Rank 0's mean.
    [[nodiscard]] std::optional<double> solo() const;
};

} // namespace torusbench
