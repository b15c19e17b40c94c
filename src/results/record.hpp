#pragma once

#include "base/case.hpp"
#include "base/counter.hpp"
#include "base/phase.hpp"
#include "base/placement.hpp"
#include "base/statistics.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace torusbench::results {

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
        return {saved.value / exchange, saved.low / exchange, saved.high / exchange, saved.rounds};
    }
};

/// The slowest rank's times under load.
struct LoadedSamples {
    Series shared; ///< from the rounds that all cases of the group were in, so that their times compare
    Series extra;  ///< from rounds for the comparisons that were still open

    [[nodiscard]] Series all() const;
};

struct LimitRecord {
    Values parameters;
    Bytes bytes = 0;
    Series samples;

    [[nodiscard]] bool measured() const { return !samples.empty(); }
    [[nodiscard]] Estimate seconds() const { return time_of(samples); }
    [[nodiscard]] double bytes_per_second() const { return static_cast<double>(bytes) / seconds().value; }
};

/// A case's speed under load over that of another case.
struct Comparison : Ratio {
    std::size_t against = 0; ///< its position in the group
};

struct Ratios {
    std::optional<Comparison> speedup; ///< over the baseline
    std::optional<Comparison> versus_parent;
    std::optional<Comparison> versus_production;
    std::optional<Comparison> versus_fastest;
    // Over the case that differs only in having ICON's exchange, or in not recomputing.
    std::optional<Comparison> versus_icon_halo;
    std::optional<Comparison> versus_exchanging;
    std::optional<Ratio> solo_speedup;
    std::optional<Ratio> slowdown; ///< rank 0's time under load over its time alone; none if it is always alone
    std::optional<Ratio> limit_fraction;

    [[nodiscard]] std::vector<Ratio> all() const;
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
    /// Over the leader, and in the final over the default.
    std::optional<Ratio> gain = {};
    std::optional<SearchCounts> counts = {}; ///< only in the final
};

/// A verified case, measured or simulated. Times are seconds per call.
struct CaseRecord {
    Case measured;
    Names automatic; ///< the parameters that were left to `auto`
    std::string grid;
    Digests digests;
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
    LoadedSamples loaded;
    Series rank0;      ///< its times in the shared samples
    Series solo;       ///< rank 0's; none if the case communicates
    LimitRecord limit; ///< without samples if it was not measured beside the case
    Ratios ratios;
    std::vector<CounterRecord> counters;
    Series exchanging; ///< the ranks' mean time in exchanges
    std::optional<OverlapRecord> overlap;
    std::optional<SearchStep> search;
    bool is_stored = false; ///< by the run that this one resumes

    /// A simulated case has counts, and neither times nor anything that follows from them.
    [[nodiscard]] bool timed() const { return !loaded.shared.empty(); }

    [[nodiscard]] Estimate seconds() const { return time_of(loaded.shared); }
    /// Whether its time under load is not known to within 5%, or most of its samples were preempted.
    [[nodiscard]] bool noisy() const;

    /// Of changing ICON, or nothing.
    [[nodiscard]] std::string way() const { return details.contains("way") ? to_text(details.at("way")) : ""; }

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
};

using GroupRecords = std::span<const CaseRecord>;

/// A cache of `cache_line` bytes a line, which evicts the least recently used.
struct CacheGeometry {
    Bytes bytes = 0;
    int ways = 0;

    [[nodiscard]] Index sets() const { return bytes / cache_line / ways; }
};

/// The machine that simulated counts are for. Each rank has an L1 and an L2, and all share the L3.
struct SocketModel {
    std::string machine;
    int ranks_per_l3 = 1;
    CacheGeometry l1;
    CacheGeometry l2;
    CacheGeometry l3;
    bool l3_is_inclusive = false; ///< else it holds what the L2s drop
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
    Digests inputs = {}; ///< by their spellings among the options
    std::optional<SocketModel> model = {};
    std::vector<Event> tried = {}; ///< the candidates for the events that count traffic, with those chosen
};

} // namespace torusbench::results
