#include "harness/cache_model.hpp"
#include "harness/lru_cache.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"

#include <bit>
#include <list>

namespace torusbench::testing {
namespace {

/// Each rank has 1,024 lines of L2, and all share 65,536.
SocketModel small_socket(bool is_inclusive) {
    return {"", 64, {4096, 4}, {1024 * cache_line, 8}, {65'536 * cache_line, 16}, is_inclusive};
}

/// Arrays of these many lines, each read once in turn.
Trace passes_over(const std::vector<Index>& sizes, bool is_flushed = false) {
    Trace trace{{}, {}, is_flushed};
    for (const Index size : sizes) {
        for (Index n = 0; n < size; ++n)
            trace.misses.push_back({static_cast<std::uint32_t>(trace.misses.size()),
                                    static_cast<std::uint16_t>(trace.arrays.size()), true, is_flushed, false});
        trace.arrays.push_back(std::to_string(size));
    }
    return trace;
}

} // namespace

TEST_CASE("Grace's caches keep their sizes, and a machine that cannot be modelled is refused") {
    const MachineChoice grace{"Grace"};
    const SocketModel model = socket_model(grace, described_hardware(grace, {}));
    CHECK(std::array{model.l1.bytes, model.l2.bytes, model.l3.bytes} ==
          std::array<Bytes, 3>{64 << 10, 1 << 20, 114 << 20});
    CHECK_THAT(error_of([] { described_hardware({"this"}, {}); }), mentions("--l3"));
    CHECK_THAT(error_of([] { described_hardware({.name = "grace", .l2 = 1 << 30}, {}); }), mentions("past the limit"));
}

TEST_CASE("any size is met to within 4%, with a power of two of sets") {
    Dice dice(4);
    for (int trial = 0; trial < 200; ++trial) {
        const Bytes wanted = dice.roll(4096, Bytes{4096} << dice.roll(1, 18));
        const CacheGeometry cache = fit_cache(wanted, 16);
        CAPTURE(wanted);
        CHECK((cache.bytes <= wanted && 100 * cache.bytes > 96 * wanted));
        CHECK(std::has_single_bit(static_cast<std::uint64_t>(cache.sets())));
    }
}

TEST_CASE("a set holds its most recently used lines") {
    Dice dice(5);
    LruCache cache(2, 5);
    std::list<LruCache::Tag> recent(5, LruCache::empty);
    for (int n = 0; n < 500; ++n) {
        const LruCache::Tag line = dice.roll(0, 8);
        const bool is_held = recent.remove(line) > 0;
        if (dice.roll(0, 4) == 0) {
            REQUIRE(cache.remove(1, line) == is_held);
            recent.resize(5, LruCache::empty);
            continue;
        }
        REQUIRE(cache.use(1, line) == (is_held ? line : recent.back()));
        recent.push_front(line);
        recent.resize(5);
    }
}

TEST_CASE("an L3 of what the L2s drop adds to their room, and an inclusive one does not") {
    // 32 ranks have 2,048 lines of the L3 each.
    const auto l3_misses = [](bool is_inclusive, Index lines, int ranks) {
        const Trace trace = passes_over({lines});
        return simulate_socket(small_socket(is_inclusive), {&trace, ranks})[2].front();
    };
    CHECK(l3_misses(true, 1500, 32).total() == 0);
    CHECK(l3_misses(false, 2300, 32).total() < 0.02 * 2300);
    CHECK(l3_misses(true, 2600, 32).other_ranks == close_to(2600, 0.02));
    CHECK(l3_misses(false, 4000, 32).other_ranks == close_to(4000, 0.02));
    CHECK(l3_misses(false, 4000, 8).total() == 0);
    const ArrayMisses too_large = l3_misses(false, 80'000, 2);
    CHECK((too_large.own_rank == 80'000 && too_large.other_ranks == 0));
}

TEST_CASE("a flushed or streamed line is a first touch on every level, and a streamed one evicts nothing") {
    const Trace flushed = passes_over({100}, true);
    for (const auto& level : simulate_socket(small_socket(false), {&flushed, 3}))
        CHECK((level.front().first_touch == 100 && level.front().total() == 100));

    const Trace own = passes_over({5000});
    Trace beside = passes_over({20'000});
    CHECK(simulate_socket(small_socket(false), {&own, 1}, {&beside, 40})[2].front().other_ranks ==
          close_to(5000, 0.01));
    for (Trace::Miss& miss : beside.misses) miss.is_streamed = true;
    CHECK(simulate_socket(small_socket(false), {&own, 1}, {&beside, 40})[2].front().total() == 0);
}

TEST_CASE("a sample of the sets gives each array's misses to within 3% of all") {
    Dice dice(6);
    for (const bool is_inclusive : {false, true}) {
        Trace trace{{"hot", "warm", "cold"}, {}};
        for (int n = 0; n < 12'000; ++n) {
            const auto array = static_cast<std::uint16_t>(dice.roll(0, 2));
            trace.misses.push_back(
                {static_cast<std::uint32_t>(Index{16'384} * array + dice.roll(0, Index{512} << 2 * array)), array, true,
                 false, false});
        }
        const auto exact = simulate_socket(small_socket(is_inclusive), {&trace, 24})[2];
        const auto sampled = simulate_socket(small_socket(is_inclusive), {&trace, 24}, {}, 20'000)[2];
        const double all = exact[0].total() + exact[1].total() + exact[2].total();
        CHECK((all > 1000 && all < 11'000));
        for (std::size_t n = 0; n < 3; ++n) CHECK(std::abs(sampled[n].total() - exact[n].total()) < 0.03 * all);
    }
}

} // namespace torusbench::testing
