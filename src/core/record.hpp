#pragma once

#include "core/case.hpp"
#include "core/counter.hpp"
#include "core/phase.hpp"
#include "core/placement.hpp"
#include "core/statistics.hpp"

#include <optional>
#include <string>
#include <vector>

namespace torusbench {

struct RankRecord {
    int rank = 0;
    Traffic traffic;
    std::vector<double> samples;
    Phases phases = {};
};

struct CorunnerRecord {
    int rank = 0;
    Bytes bytes = 0; ///< that one of its calls moves
    double bytes_per_second = 0;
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

    [[nodiscard]] bool measured() const { return seconds.samples > 0; }
    [[nodiscard]] double bytes_per_second() const { return static_cast<double>(bytes) / seconds.value; }
};

/// What became of the candidates of a search.
struct SearchCounts {
    Index tried = 0;   ///< with the default
    Index dropped = 0; ///< of those tried
    Index illegal = 0;
    Index pruned = 0;
    bool complete = false; ///< whether no combination was left
};

/// A measurement's place in a search of `tune`.
struct SearchStep {
    enum class Stage { trial, recheck, final };
    enum class Outcome { dropped, behind, ahead, leads };

    Stage stage = Stage::trial;
    Outcome outcome = Outcome::leads;
    Index candidate = 0; ///< in the order of their trials; 0 is the default
    double seconds = 0;  ///< since the search began
    // Only in the final.
    std::optional<Estimate> gain = {}; ///< over the default
    std::optional<SearchCounts> counts = {};
};

/// A verified case, measured or simulated. Times are seconds per call.
struct CaseRecord {
    Case measured;
    Names automatic; ///< the parameters that were left to `auto`
    std::string grid;
    Lineage lineage;
    Values details;
    Bytes intermediates = 0; ///< of rank 0
    std::vector<Move> moves;
    double max_error = 0;
    double checksum = 0;
    Index met_in_file = 0; ///< expected values of the field file
    int calls_per_sample = 0;
    int active = 1;                ///< the ranks that compute on rank 0's node
    std::vector<RankRecord> ranks; ///< those that are measured, of which rank 0 is the first
    std::vector<CorunnerRecord> corunners;
    Values corunner_parameters;
    std::vector<double> solo_samples; ///< rank 0's; none if the case communicates
    LimitRecord limit;                ///< without samples if it was not measured beside the case
    std::vector<CounterRecord> counters;
    std::optional<OverlapRecord> overlap;
    std::optional<SearchStep> search;

    /// A simulated case has counts, and neither times nor anything that follows from them.
    [[nodiscard]] bool timed() const { return !ranks.front().samples.empty(); }

    /// The slowest rank's time in each sample.
    [[nodiscard]] std::vector<double> samples() const;
    [[nodiscard]] Estimate seconds() const { return median_of(samples()); }
    [[nodiscard]] Estimate rank0_seconds() const { return median_of(ranks.front().samples); }
    [[nodiscard]] std::optional<Estimate> solo_seconds() const;
    /// None if rank 0 is the only active rank of its node.
    [[nodiscard]] std::optional<Estimate> slowdown() const;
    /// Whether its time under load, its time alone or its limit is not known to within 5%.
    [[nodiscard]] bool noisy() const;

    [[nodiscard]] double corunner_bytes_per_second() const;

    /// With the ranks' mean seconds, and the sum of their volumes.
    [[nodiscard]] Phases phases() const;
    /// All exchanges of a call as one.
    [[nodiscard]] Phase exchanges() const;
    /// Of the time of all phases.
    [[nodiscard]] double share_of(const Phase& phase) const;

    /// Summed over the ranks.
    [[nodiscard]] Traffic traffic() const;
    [[nodiscard]] double per_point(double count) const { return count / static_cast<double>(traffic().points); }
    [[nodiscard]] double per_point_of(std::size_t rank, double count) const {
        return count / static_cast<double>(ranks[rank].traffic.points);
    }
    /// Of the rank with the most points, which sets the time.
    [[nodiscard]] double nanoseconds_per_point() const;
    [[nodiscard]] double bytes_per_second() const;
    [[nodiscard]] double flops_per_second() const { return static_cast<double>(traffic().flops) / seconds().value; }
    [[nodiscard]] double limit_fraction() const { return bytes_per_second() / limit.bytes_per_second(); }
};

/// A cache of `cache_line` bytes a line, which evicts the least recently used.
struct CacheGeometry {
    Bytes bytes = 0;
    int ways = 0;
};

/// The machine that simulated counts are for.
struct CapacityModel {
    std::string machine;
    int ranks_per_l3 = 1;
    CacheGeometry l1;
    CacheGeometry whole_l3;
    CacheGeometry l3_share;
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
    Values options = {}; ///< those that decide the cases and their figures, each in one spelling
    std::optional<CapacityModel> model = {};
};

} // namespace torusbench
