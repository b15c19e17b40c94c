#include "core/record.hpp"
#include "core/seeded.hpp"
#include "support/catch.hpp"

namespace torusbench::testing {

TEST_CASE("the interval of 21 samples runs from the 6th to the 16th") {
    std::vector<double> samples;
    for (const Index n : Seeded(1).permutation(21)) samples.push_back(static_cast<double>(n + 1));
    const Estimate estimate = median_of(samples);
    CHECK(estimate.value == 11);
    CHECK(estimate.low == 6);
    CHECK(estimate.high == 16);
}

TEST_CASE("the median of an even count lies between the middle two") {
    CHECK(median_of(std::vector{4.0, 1.0, 100.0, 2.0}).value == 3);
}

TEST_CASE("the interval holds the true median about 95 times in 100, or more") {
    constexpr int trials = 1000;
    for (const int count : {6, 20, 50}) {
        int held = 0;
        for (int trial = 0; trial < trials; ++trial) {
            std::vector<double> samples(count);
            for (int n = 0; n < count; ++n) samples[n] = Seeded(count).branch(trial).uniform(n, 0, 1);
            const Estimate estimate = median_of(samples);
            held += estimate.low <= 0.5 && 0.5 <= estimate.high ? 1 : 0;
        }
        CHECK(held >= 0.94 * trials);
        CHECK(held < trials);
    }
}

TEST_CASE("a figure is precise within 5% on both sides, and never from under 6 samples") {
    CHECK(Estimate{100, 96, 104, 6}.precise());
    CHECK_FALSE(Estimate{100, 94, 101, 6}.precise());
    CHECK_FALSE(Estimate{100, 99, 106, 6}.precise());
    CHECK_FALSE(Estimate{100, 100, 100, 5}.precise());
}

TEST_CASE("a ratio is a tie while the intervals overlap") {
    const Estimate base{10, 9, 11, 20};
    CHECK_FALSE(ratio_of({12, 10.5, 13, 20}, base).differs_from_one());
    CHECK(ratio_of({12, 11.5, 13, 20}, base).differs_from_one());
    CHECK(ratio_of({8, 7, 8.5, 20}, base).differs_from_one());
    CHECK_FALSE(ratio_of({20, 20, 20, 1}, base).differs_from_one());
}

TEST_CASE("a case's time is the slowest rank's in each sample, and its slowdown is rank 0's") {
    CaseRecord record;
    record.active = 2;
    record.ranks = {{0, {.points = 100, .read = 600, .written = 200}, {2, 6, 3}},
                    {1, {.points = 50, .read = 300, .written = 100}, {4, 1, 5}}};
    record.solo_samples = {2, 2, 2};
    record.limit = {{}, 1200, {2, 2, 2, 3}};
    CHECK(record.samples() == std::vector<double>{4, 6, 5});
    CHECK(record.slowdown()->value == 1.5);
    CHECK(record.nanoseconds_per_point() == close_to(5e7));
    CHECK(record.bytes_per_second() == 240);
    CHECK(record.limit_fraction() == close_to(0.4));
}

TEST_CASE("counts are reduced over the threads and the ranks that read them") {
    const CounterRecord record{{"event"}, {{1, 2}, {}, {10, 20}}};
    CHECK(record.total() == 33);
    CHECK(record.extremes() == std::pair(3.0, 30.0));
    CHECK_FALSE(record.of_rank(1).has_value());
}

TEST_CASE("seeded values are SplitMix64's, so checksums stay comparable between versions") {
    CHECK(Seeded(0).bits(0) == 0xe220a8397b1dcdafU);
    CHECK(Seeded(0).bits(1) == 0x6e789e6aa1b965f4U);
}

TEST_CASE("a paired ratio cancels drift between rounds") {
    const std::vector<double> slow{2, 2, 9, 8, 8, 4, 4, 20, 20, 6, 6, 2, 2};
    const std::vector<double> quick{1, 1, 1, 4, 4, 2, 2, 10, 10, 4, 4, 1, 1};
    const Estimate ratio = paired_ratio(slow, quick, 6);
    CHECK(std::vector{ratio.low, ratio.value, ratio.high} == std::vector<double>{1.5, 2, 2});
    CHECK(ratio.differs_from_one());
    CHECK_FALSE(ratio_of(median_of(slow), median_of(quick)).differs_from_one());
}

} // namespace torusbench::testing
