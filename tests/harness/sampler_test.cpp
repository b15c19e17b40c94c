#include "base/statistics.hpp"
#include "fake.hpp"
#include "harness/sampler.hpp"
#include "harness/schedule.hpp"
#include "machine/preemption.hpp"
#include "support/catch.hpp"
#include "support/mpi.hpp"

#include <sched.h>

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
    const Conditions conditions{RanksInRoles(job, {})};
    for (int n = 0; n < 5; ++n) Sampler(conditions, plan, instance).loaded({timed});
    CHECK(timed_runs == 5);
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
    Sampler({RanksInRoles(job, {})}, plan, instance).loaded({3, 2});
    CHECK(world().sum(made) == made * world().size());
}

TEST_CASE("a call that consumes its input is timed singly, after a reset") {
    int made = 0;
    Fake instance([&](int calls) { made += calls; });
    const Job job(world(), node(), 1);
    Plan plan;
    plan.consumes_input = true;
    const Conditions conditions{RanksInRoles(job, {})};
    Sampler sampler(conditions, plan, instance);
    sampler.loaded({4, 2});
    sampler.solo({4, 2});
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
        Sampler({RanksInRoles(job, {}), CacheKeeper(state, sweep)}, plan, instance).solo({2, 1});
        return instance.history;
    };
    CHECK(history_in(CacheState::warm) == "rrr");
    CHECK(history_in(CacheState::cold) == "rfrfr");
    CHECK(history_in(CacheState::step) == "rswrswr");
}

TEST_CASE("slow resets keep a sample to one call") {
    struct SlowToReset : Fake {
        using Fake::Fake;
        void reset() override { std::this_thread::sleep_for(10ms); }
    } instance([](int) {});
    const Job job(world(), node(), 1);
    Plan plan;
    plan.consumes_input = true;
    const Conditions conditions{RanksInRoles(job, {})};
    Sampler sampler(conditions, plan, instance);
    CHECK(sampler.pace(sampler.calibrate(), 0).calls == 1);
}

TEST_CASE("the samples of a group last about equally long, and a long call gets no warm-up") {
    Fake instance([](int) {});
    const Job job(world(), node(), 1);
    const Plan plan;
    const Conditions conditions{RanksInRoles(job, {})};
    const Sampler sampler(conditions, plan, instance);
    CHECK(sampler.pace(1e-5, 1e-5).calls == 100);
    CHECK(sampler.pace(1e-3, 8e-3).calls == 8);
    CHECK(sampler.pace(8e-3, 8e-3).warm_up == 2);
    CHECK(sampler.pace(0.3, 0.3).warm_up == 0);
}

TEST_CASE("a sample is preempted if a rival takes its core, and not if it only sleeps") {
    cpu_set_t before;
    sched_getaffinity(0, sizeof before, &before);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    {
        const std::jthread rival([](const std::stop_token& stop) {
            while (!stop.stop_requested()) {
            }
        });
        const PreemptionWatch watch(1);
        const double seconds = seconds_of([] {
            for (const Stopwatch spin; spin.seconds() < 0.1;) {
            }
        });
        CHECK(watch.spoils(seconds));
    }
    sched_setaffinity(0, sizeof before, &before);

    // A busy machine may oust it now and then.
    int spoilt = 0;
    for (int n = 0; n < 20; ++n) {
        const PreemptionWatch watch(1);
        std::this_thread::sleep_for(1ms);
        spoilt += watch.spoils(1e-3) ? 1 : 0;
    }
    CHECK(spoilt < 20);
}

TEST_CASE("in solo samples the other ranks sleep") {
    int runs = 0;
    Fake instance([&](int) {
        ++runs;
        std::this_thread::sleep_for(200ms);
    });
    const Job job(world(), node(), 1);
    const Plan plan;
    const Conditions conditions{RanksInRoles(job, {})};
    const std::clock_t before = std::clock();
    std::vector<double> samples;
    conditions.ranks.alone([&] { samples = {Sampler(conditions, plan, instance).solo({10, 1}).seconds}; });
    // A rank that spun would use the processor for most of the 0.4 s.
    CHECK(std::clock() - before < CLOCKS_PER_SEC / 10);
    CHECK(samples.size() == (world().is_root() ? 1 : 0));
    CHECK((runs > 0) == world().is_root());
    for (const double seconds_per_call : samples) CHECK(seconds_per_call >= 0.01);
}

TEST_CASE("all ranks calibrate to the same cost") {
    Fake instance([&](int calls) { std::this_thread::sleep_for(calls * (world().rank() + 1) * 10us); });
    const Job job(world(), node(), 1);
    const Plan plan;
    const double cost = Sampler({RanksInRoles(job, {})}, plan, instance).calibrate();
    CHECK(world().max(cost) == cost);
}

TEST_CASE("a fixed number of samples is spread over the rounds, and gets no more") {
    for (const int wanted : {1, 2, 6, 21, 1000}) {
        const Schedule schedule(wanted, 3);
        int samples = 0;
        for (int round = 0; round < schedule.least_rounds(); ++round)
            for (Spent spent; schedule.wants_turn(round, spent); ++spent.turns) ++samples;
        CHECK(samples == wanted);
        CHECK((schedule.least_rounds() >= 3) == (wanted >= 6));
        CHECK(schedule.time_left(0, 0) == TimeLeft::none);
    }
}

TEST_CASE(
    "otherwise turns come in pairs until they take half as long as the building, and rounds end within a budget") {
    const Schedule schedule(std::nullopt, 10);
    CHECK(schedule.wants_turn(0, {.building = 1, .sampling = 9, .members = 10, .turns = 1}));
    CHECK_FALSE(schedule.wants_turn(0, {.building = 1, .sampling = 9, .members = 10, .turns = 2}));
    CHECK(schedule.wants_turn(0, {.building = 1, .sampling = 0.4, .members = 10, .turns = 2}));
    CHECK(schedule.time_left(1, 1) == TimeLeft::for_all);
    CHECK(schedule.time_left(20, 1) == TimeLeft::for_the_answer);
    CHECK(schedule.time_left(1, 1000) == TimeLeft::none);
}

} // namespace torusbench::testing
