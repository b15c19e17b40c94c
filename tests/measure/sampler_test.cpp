#include "fake.hpp"
#include "measure/sampler.hpp"
#include "measure/schedule.hpp"
#include "support/catch.hpp"
#include "support/mpi.hpp"

#include <ctime>
#include <thread>

namespace torusbench::testing {

using namespace std::chrono_literals;

TEST_CASE("ranks that finish early keep running until the slowest is done") {
    // Rank 0's timed calls cannot end before every other rank reports an untimed one.
    constexpr int timed = 64;
    bool reported = false;
    int timed_runs = 0;
    Fake instance([&](int calls) {
        std::string token;
        timed_runs += calls == timed ? 1 : 0;
        if (world().is_root() && calls == timed)
            for (int rank = 1; rank < world().size(); ++rank) world().receive(token, rank);
        if (!world().is_root() && !std::exchange(reported, calls != timed) && calls != timed) world().send(token, 0);
    });
    const Job job(world(), node(), 1);
    const Plan plan;
    CHECK(Sampler({Crew(job, {})}, plan, instance).loaded({timed}, 5).size() == 5);
    CHECK(timed_runs > 5); // the warm-up is run, and dropped
}

TEST_CASE("ranks that communicate make equal numbers of calls") {
    double made = 0;
    Fake instance([&](int calls) {
        made += calls;
        if (world().is_root()) std::this_thread::sleep_for(2ms);
    });
    const Job job(world(), node(), 1);
    Plan plan;
    plan.communicates = true;
    Sampler({Crew(job, {})}, plan, instance).loaded({3}, 4);
    CHECK(world().sum(made) == made * world().size());
}

TEST_CASE("a call that consumes its input is timed singly, after a reset") {
    int made = 0;
    Fake instance([&](int calls) { made += calls; });
    const Job job(world(), node(), 1);
    Plan plan;
    plan.consumes_input = true;
    const Conditions conditions{Crew(job, {})};
    Sampler sampler(conditions, plan, instance);
    sampler.loaded({4}, 3);
    sampler.solo({4}, 3);
    CHECK(made >= 12);
    CHECK(instance.resets == made);
}

TEST_CASE("each timed call finds its cache state") {
    Fake instance([&](int calls) { instance.history += std::string(calls, 'r'); });
    Plan sweep;
    sweep.build = [&] { return std::make_unique<Fake>([&](int) { instance.history += 's'; }); };
    const Job job(world(), node(), 1);
    const Plan plan;
    const auto history_in = [&](CacheState state) {
        instance.history.clear();
        Sampler({Crew(job, {}), CacheKeeper(state, sweep)}, plan, instance).solo({2}, 0);
        return instance.history;
    };
    CHECK(history_in(CacheState::warm) == "rrrr");
    CHECK(history_in(CacheState::cold) == "frfrfrfr");
    CHECK(history_in(CacheState::step) == "swrswrswrswr");
}

TEST_CASE("slow resets keep a sample to one call") {
    struct SlowToReset : Fake {
        using Fake::Fake;
        void reset() override { std::this_thread::sleep_for(10ms); }
    } instance([](int) {});
    const Job job(world(), node(), 1);
    Plan plan;
    plan.consumes_input = true;
    CHECK(Sampler({Crew(job, {})}, plan, instance).calibrate().calls == 1);
}

TEST_CASE("a long call gets no warm-up") {
    int runs = 0;
    Fake instance([&](int) { std::this_thread::sleep_for(++runs <= 2 ? 260ms : 0ms); });
    const Job job(world(), node(), 1);
    Plan plan;
    plan.communicates = true;
    const Conditions conditions{Crew(job, {})};
    Sampler sampler(conditions, plan, instance);
    sampler.loaded(sampler.calibrate(), 3);
    CHECK(runs == 2 + 3);
}

TEST_CASE("in solo samples the other ranks sleep") {
    int runs = 0;
    Fake instance([&](int) {
        ++runs;
        std::this_thread::sleep_for(100ms);
    });
    const Job job(world(), node(), 1);
    const Plan plan;
    const Conditions conditions{Crew(job, {})};
    const std::clock_t before = std::clock();
    std::vector<double> samples;
    conditions.crew.alone([&] { samples = Sampler(conditions, plan, instance).solo({10}, 2); });
    // A rank that spun would use the processor for most of the 0.4 s.
    CHECK(std::clock() - before < CLOCKS_PER_SEC / 10);
    CHECK(samples.size() == (world().is_root() ? 2 : 0));
    CHECK((runs > 0) == world().is_root());
    for (const double seconds_per_call : samples) CHECK(seconds_per_call >= 0.01);
}

TEST_CASE("all ranks calibrate to the same number of calls") {
    Fake instance([&](int calls) { std::this_thread::sleep_for(calls * (world().rank() + 1) * 10us); });
    const Job job(world(), node(), 1);
    const Plan plan;
    const double calls = Sampler({Crew(job, {})}, plan, instance).calibrate().calls;
    CHECK(world().sum(calls) == calls * world().size());
}

TEST_CASE("a fixed number of samples is spread over the rounds") {
    for (const int wanted : {1, 2, 6, 21, 1000}) {
        const Schedule schedule(wanted, 3);
        int samples = 0;
        int round = 0;
        do samples += schedule.samples_in(round);
        while (schedule.wants_more(++round, 0, false));
        CHECK(samples == wanted);
        CHECK((round > 1) == (wanted >= 4));
    }
}

TEST_CASE("otherwise sampling goes on until it is precise, between a least count and a budget") {
    const Schedule schedule(std::nullopt, 10);
    CHECK(schedule.wants_more(3, 1000, true));
    CHECK_FALSE(schedule.wants_more(4, 1, true));
    CHECK(schedule.wants_more(4, 1, false));
    CHECK_FALSE(schedule.wants_more(4, 14, false));
}

} // namespace torusbench::testing
