#include "fake.hpp"
#include "harness/ranks_in_roles.hpp"
#include "support/catch.hpp"
#include "support/mpi.hpp"

#include <array>
#include <ctime>
#include <thread>

namespace torusbench::testing {

using namespace std::chrono_literals;

TEST_CASE("a co-runner works from before the measured work until after it, and inactive ranks sleep") {
    if (world().size() < 3) return;
    Job job(world(), node(), 1);
    for (Place& place : job.places) place.l3s = {0};
    const RanksInRoles ranks(job, {2, "any"});
    REQUIRE(ranks.role() == std::array{Role::measured, Role::corunner, Role::asleep}.at(std::min(world().rank(), 2)));

    const auto now = [] {
        return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    };
    std::vector<double> times;
    double calls_made = 0;
    std::string token;
    Fake corunner([&](int calls) {
        times.push_back(now());
        calls_made += calls;
        std::this_thread::sleep_for(1ms);
        // The measured work cannot end before this, however the ranks are scheduled.
        if (times.size() == 300) world().send(token, 0);
    });
    Effort effort;
    const std::clock_t before = std::clock();
    const auto work = [&] {
        times.push_back(now());
        world().receive(token, 1);
    };
    ranks.under_load(std::array{Task{work, effort}}, &corunner);
    if (ranks.role() == Role::asleep) CHECK(std::clock() - before < CLOCKS_PER_SEC / 10);

    const auto all = world().all_gather(times);
    CHECK((all[0].size() == 1 && all[1].size() >= 300 && all[2].empty()));
    CHECK(all[1].front() < all[0].front());
    CHECK(effort.calls == calls_made);
    CHECK(corunner.resets == calls_made);
    CHECK(effort.seconds >= 1e-3 * calls_made);
    CHECK(ranks.load_was_preempted({.preempted = ranks.role() == Role::corunner}));
    CHECK_FALSE(ranks.load_was_preempted({}));
}

TEST_CASE("co-runners go through their stages in turn, each from another one, which changes from load to load") {
    if (world().size() < 3) return;
    struct Staged : Fake {
        Staged() : Fake({}) {}
        [[nodiscard]] int stages() const override { return 20; }
        void run_stage(int stage) override { done.push_back(stage); }
        std::vector<int> done;
    } corunner;
    Job job(world(), node(), 1);
    for (Place& place : job.places) place.l3s = {0};
    const RanksInRoles ranks(job, {3, "any"});
    std::vector<int> firsts;
    for (int load = 0; load < 2; ++load) {
        Effort effort;
        corunner.done.clear();
        ranks.under_load(std::array{Task{[] {}, effort}}, &corunner);
        if (ranks.role() != Role::corunner) continue;
        firsts.push_back(corunner.done.at(0));
        CHECK(effort.calls == close_to(static_cast<double>(corunner.done.size()) / 20));
        CHECK(std::ranges::adjacent_find(corunner.done, [](int one, int next) { return next != (one + 1) % 20; }) ==
              corunner.done.end());
    }
    const auto all = world().all_gather(firsts);
    CHECK((all[1][0] != all[2][0] && all[1][0] != all[1][1]));
}

} // namespace torusbench::testing
