#include "harness/cache_model.hpp"

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/seeded.hpp"
#include "harness/lru_cache.hpp"

#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

namespace torusbench::harness {
namespace {

using Misses = std::vector<Trace::Miss>;

/// Of one array, in the calls that are counted.
struct Outcomes {
    double accesses = 0;
    std::array<double, 2> misses = {}; ///< in the L2 and the L3
};

/// The L2s and the L3, or one in `every` of their sets. Each rank takes another choice of sets from its trace, so that
/// together they miss no small array.
class Socket {
public:
    Socket(const results::SocketModel& model, Index every)
        : model_(model), every_(every), l2_sets_(model.l2.sets() / every),
          l3_sets_((model.l3.sets() + every / 2) / every), l3_(l3_sets_, model.l3.ways) {
        while (std::gcd(l3_stride_, l3_sets_) != 1) ++l3_stride_;
    }

    /// The first crowd is the measured one.
    std::vector<Outcomes> run(const std::array<Crowd, 2>& crowds) {
        std::array<std::vector<Misses>, 2> samples;
        Index longest = 0;
        for (std::size_t crowd = 0; crowd < crowds.size(); ++crowd) {
            const auto [trace, count] = crowds[crowd];
            if (count > 0 && every_ > 1) samples[crowd] = samples_of(*trace, count);
            for (int n = 0; n < count; ++n) {
                const Misses& own = every_ > 1 ? samples[crowd][n % every_] : trace->misses;
                if (own.empty()) continue;
                const auto place = static_cast<Index>(Seeded(1).bits(std::ssize(ranks_)) % l3_sets_);
                ranks_.push_back(
                    {own, own.size() * n / count, trace->is_flushed, crowd == 0, place, {l2_sets_, model_.l2.ways}});
                longest = std::max(longest, std::ssize(own));
            }
        }

        // After one cycle, the caches hold what they will after each. Whole cycles then cover one of the co-runners'.
        std::vector<Outcomes> outcomes(crowds.front().trace->arrays.size());
        Index end = longest;
        for (Rank& rank : ranks_)
            if (rank.is_measured) {
                const Index own = std::ssize(rank.misses);
                end = std::max(end, rank.counts_until = longest + (longest + own / 2) / own * own);
            }
        for (Index tick = 0; tick < end; ++tick)
            for (std::size_t n = 0; n < ranks_.size(); ++n) {
                Rank& rank = ranks_[n];
                if (rank.next == 0 && rank.is_flushed) flush(n);
                const Trace::Miss miss = rank.misses[rank.next];
                if (++rank.next == rank.misses.size()) rank.next = 0;
                const int missed = levels_missed(n, miss);
                if (!miss.is_counted || tick < longest || tick >= rank.counts_until) continue;
                ++outcomes[miss.array].accesses;
                for (int level = 0; level < missed; ++level) ++outcomes[miss.array].misses[level];
            }
        return outcomes;
    }

private:
    using Tag = LruCache::Tag;

    struct Rank {
        std::span<const Trace::Miss> misses;
        std::size_t next;
        bool is_flushed;
        bool is_measured;
        Index first_l3_set;
        LruCache l2;
        Index counts_until = 0;
    };

    /// Each sample has one line of any `every` consecutive ones, and whole sets of the L2.
    [[nodiscard]] std::vector<Misses> samples_of(const Trace& trace, Index count) const {
        std::vector<Misses> samples(std::min(count, every_));
        std::vector<Index> turns(l2_sets_);
        for (Index set = 0; set < l2_sets_; ++set) turns[set] = static_cast<Index>(Seeded(0).bits(set) % every_);
        for (Trace::Miss miss : trace.misses) {
            const Index line = miss.line / every_;
            const Index sample = (miss.line + turns[line % l2_sets_]) % every_;
            miss.line = static_cast<std::uint32_t>(line);
            if (sample < count) samples[sample].push_back(miss);
        }
        return samples;
    }

    static std::size_t rank_of(Tag tag) { return tag >> 32U; }
    [[nodiscard]] Index l2_set(Tag tag) const { return static_cast<Index>(tag & (l2_sets_ - 1)); }
    /// As a real L3's hash does, this spreads any stretch of lines evenly over all sets.
    [[nodiscard]] Index l3_set(Tag tag) const {
        return (static_cast<std::uint32_t>(tag) * l3_stride_ + ranks_[rank_of(tag)].first_l3_set) % l3_sets_;
    }

    void flush(std::size_t rank) {
        for (LruCache* cache : {&ranks_[rank].l2, &l3_})
            cache->remove_if([=](Tag tag) { return rank_of(tag) == rank; });
    }

    /// How many of the L2 and the L3 an access misses.
    int levels_missed(std::size_t rank, Trace::Miss miss) {
        const Tag tag = Tag{rank} << 32U | miss.line;
        LruCache& l2 = ranks_[rank].l2;
        if (miss.is_streamed) {
            l2.remove(l2_set(tag), tag);
            l3_.remove(l3_set(tag), tag);
            return 2;
        }
        const Tag dropped = l2.use(l2_set(tag), tag);
        if (dropped == tag) return 0;
        if (model_.l3_is_inclusive) {
            const Tag evicted = l3_.use(l3_set(tag), tag);
            if (evicted == tag) return 1;
            if (evicted != LruCache::empty) ranks_[rank_of(evicted)].l2.remove(l2_set(evicted), evicted);
            return 2;
        }
        const bool hits = l3_.remove(l3_set(tag), tag);
        if (dropped != LruCache::empty) l3_.use(l3_set(dropped), dropped);
        return hits ? 1 : 2;
    }

    const results::SocketModel& model_;
    Index every_;
    Index l2_sets_;
    Index l3_sets_;
    Index l3_stride_ = std::llround(static_cast<double>(l3_sets_) / std::numbers::phi);
    LruCache l3_;
    std::vector<Rank> ranks_;
};

std::vector<Outcomes> outcomes_of(const results::SocketModel& model, const std::array<Crowd, 2>& crowds,
                                  Index most_work) {
    Index work = 0;
    for (const auto& [trace, ranks] : crowds) work += ranks > 0 ? ranks * std::ssize(trace->misses) : 0;
    // The measured ranks together still follow one line in 16, and the L3's sets can be divided to within 1%.
    const Index sparsest = std::min({Index{16} * crowds.front().ranks, model.l2.sets(), model.l3.sets() / 64});
    Index every = 1;
    while (work / every > most_work && 2 * every <= sparsest) every *= 2;
    return Socket(model, every).run(crowds);
}

std::vector<ArrayMisses> misses_of_l1(const Trace& trace) {
    std::vector<ArrayMisses> arrays;
    for (const std::string& name : trace.arrays) arrays.push_back({name});
    std::vector<bool> is_seen;
    for (const Trace::Miss miss : trace.misses) {
        if (!miss.is_counted) continue;
        if (miss.line >= is_seen.size()) is_seen.resize(2 * std::size_t{miss.line} + 1);
        ArrayMisses& own = arrays[miss.array];
        own.lines += is_seen[miss.line] ? 0 : 1;
        is_seen[miss.line] = true;
        ++(miss.is_first ? own.first_touch : own.own_rank);
    }
    return arrays;
}

} // namespace

Hardware described_hardware(const MachineChoice& choice, const Hardware& here) {
    constexpr Hardware grace{
        .cores_per_l3 = 72, .l1_bytes = 64 << 10, .l2_bytes = 1 << 20, .l3_bytes = 114 << 20, .ways = {4, 8, 12}};
    Hardware hardware = find_name(choice.name, {"this", "grace"}, "machine") == 0 ? here : grace;
    hardware.l1_bytes = choice.l1.value_or(hardware.l1_bytes);
    hardware.l2_bytes = choice.l2.value_or(hardware.l2_bytes);
    hardware.l3_bytes = choice.l3.value_or(hardware.l3_bytes);
    hardware.cores_per_l3 = choice.ranks_per_l3.value_or(hardware.cores_per_l3);
    hardware.l3_is_inclusive = choice.l3_is_inclusive.value_or(hardware.l3_is_inclusive);
    if (hardware.l1_bytes == 0 || hardware.l2_bytes == 0 || hardware.l3_bytes == 0 || hardware.cores_per_l3 == 0)
        throw bad_input(
            "hwloc finds no L1, L2 or L3 here. Give --l1, --l2, --l3 and --ranks-per-l3, or --machine grace");
    if (const Bytes all = hardware.l2_bytes * hardware.cores_per_l3; all > limits::simulated_l2s)
        throw bad_input("the ranks' L2s have {} together, past the limit of {}. Lower --ranks-per-l3 or --l2",
                        format_bytes(all), format_bytes(limits::simulated_l2s));
    return hardware;
}

results::CacheGeometry fit_cache(Bytes bytes, int least_ways) {
    constexpr int most_ways = 63;
    results::CacheGeometry best;
    for (int ways = least_ways; ways <= most_ways; ++ways) {
        const auto sets = static_cast<Bytes>(std::bit_floor(static_cast<std::uint64_t>(bytes / cache_line / ways)));
        if (sets * ways * cache_line > best.bytes) best = {sets * ways * cache_line, ways};
    }
    return best;
}

results::SocketModel socket_model(const MachineChoice& choice, const Hardware& hardware) {
    const bool altered = choice.l1 || choice.l2 || choice.l3 || choice.l3_is_inclusive;
    const auto ways = [&](std::size_t level, int usual) {
        return hardware.ways[level] > 0 ? std::min(hardware.ways[level], 32) : usual;
    };
    const Bytes l3_set = ways(2, 16) * cache_line;
    return {altered                          ? "a described machine"
            : same_name(choice.name, "this") ? "this machine"
                                             : "Grace",
            hardware.cores_per_l3,
            fit_cache(hardware.l1_bytes, ways(0, 8)),
            fit_cache(hardware.l2_bytes, ways(1, 8)),
            {hardware.l3_bytes / l3_set * l3_set, ways(2, 16)},
            hardware.l3_is_inclusive};
}

std::array<std::vector<ArrayMisses>, 3> simulate_socket(const results::SocketModel& model, const Crowd& measured,
                                                        const Crowd& corunners, Index most_work) {
    const std::vector<ArrayMisses> l1 = misses_of_l1(*measured.trace);
    const auto alone = outcomes_of(model, {Crowd{measured.trace, 1}, Crowd{}}, most_work);
    const auto loaded =
        measured.ranks + corunners.ranks > 1 ? outcomes_of(model, {measured, corunners}, most_work) : alone;

    std::array levels{l1, l1, l1};
    for (std::size_t array = 0; array < l1.size(); ++array)
        for (const std::size_t level : {0, 1}) {
            // A sample's shares hold for all of an array's accesses, within what cannot be otherwise.
            const ArrayMisses& above = levels[level][array];
            const auto scaled = [&](const Outcomes& own, double least, double most) {
                return own.accesses == 0
                           ? least
                           : std::clamp(l1[array].total() * own.misses[level] / own.accesses, least, most);
            };
            const double solo = scaled(alone[array], above.first_touch, above.first_touch + above.own_rank);
            const bool is_private = level == 0 && !model.l3_is_inclusive;
            ArrayMisses& own = levels[level + 1][array];
            own.own_rank = solo - own.first_touch;
            own.other_ranks = is_private ? 0 : scaled(loaded[array], solo, std::max(solo, above.total())) - solo;
        }
    return levels;
}

} // namespace torusbench::harness
