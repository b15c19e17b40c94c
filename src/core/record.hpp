#pragma once

#include "core/case.hpp"
#include "core/phase.hpp"
#include "core/placement.hpp"
#include "core/statistics.hpp"

#include <optional>
#include <string>
#include <vector>

namespace torusbench {

/// What an event counts for: it is read once per thread, per L3 or per socket.
enum class EventScope { thread, l3, socket };

struct Event {
    std::string name;
    std::string level = {};       ///< "L1", "L2" or "L3" if it stands for that cache's misses
    std::string unavailable = {}; ///< the reason, or empty if it works
    EventScope scope = EventScope::thread;
};

struct CounterRecord {
    Event event;
    /// Per call, by rank and thread. A rank that did not read the event has no entries.
    std::vector<std::vector<double>> counts;

    [[nodiscard]] bool available() const { return event.unavailable.empty(); }
    [[nodiscard]] std::optional<double> of_rank(std::size_t rank) const;
    [[nodiscard]] double total() const;
    /// The least and the most over the ranks that read the event.
    [[nodiscard]] std::pair<double, double> extremes() const;
};

struct RankRecord {
    Traffic traffic;
    std::vector<double> samples;
    Phases phases = {};
};

/// Calls with overlap against calls without it, taken in turn.
struct OverlapRecord {
    Estimate saved;
    double exchange = 0; ///< the time in exchanges without overlap

    /// The share of the exchanges that was hidden. Below 0, splitting the stages cost more than it hid.
    [[nodiscard]] Estimate hidden() const {
        return {saved.value / exchange, saved.low / exchange, saved.high / exchange, saved.samples};
    }
};

struct LimitRecord {
    Values parameters;
    Bytes bytes = 0;
    Estimate seconds;

    [[nodiscard]] double bytes_per_second() const { return static_cast<double>(bytes) / seconds.value; }
};

/// A verified and measured case. Times are seconds per call.
struct CaseRecord {
    Case measured;
    Names automatic; ///< the parameters that were left to `auto`
    std::string grid;
    Lineage lineage;
    Values details;
    Bytes intermediates = 0; ///< of rank 0
    double max_error = 0;
    double checksum = 0;
    Index met_in_file = 0; ///< expected values of the field file
    int calls_per_sample = 0;
    std::vector<RankRecord> ranks;
    std::vector<double> solo_samples; ///< rank 0's; none if the case communicates
    LimitRecord limit;
    std::vector<CounterRecord> counters;
    std::optional<OverlapRecord> overlap;

    /// The slowest rank's time in each sample.
    [[nodiscard]] std::vector<double> samples() const;
    [[nodiscard]] Estimate seconds() const { return median_of(samples()); }
    [[nodiscard]] Estimate rank0_seconds() const { return median_of(ranks.front().samples); }
    [[nodiscard]] std::optional<Estimate> solo_seconds() const;
    /// None for a single rank, which has no load to compare with.
    [[nodiscard]] std::optional<Estimate> slowdown() const;
    /// Whether its time under load, its time alone or its limit is not known to within 5%.
    [[nodiscard]] bool noisy() const;

    /// With the ranks' mean seconds, and the sum of their volumes.
    [[nodiscard]] Phases phases() const;
    /// All exchanges of a call as one.
    [[nodiscard]] Phase exchanges() const;
    /// Of the time of all phases.
    [[nodiscard]] double share_of(const Phase& phase) const;

    /// Summed over the ranks.
    [[nodiscard]] Traffic traffic() const;
    [[nodiscard]] double per_point(double count) const { return count / static_cast<double>(traffic().points); }
    /// Of the rank with the most points, which sets the time.
    [[nodiscard]] double nanoseconds_per_point() const;
    [[nodiscard]] double bytes_per_second() const;
    [[nodiscard]] double limit_fraction() const { return bytes_per_second() / limit.bytes_per_second(); }
};

struct RunRecord {
    Names command;
    std::string started;
    int threads = 1;
    Values build;
    Values system;
    std::vector<Place> places;
    std::vector<Event> events;
    std::vector<Warning> warnings;
};

} // namespace torusbench
