#include "harness/ranks_in_roles.hpp"

#include "base/statistics.hpp"
#include "machine/activity.hpp"
#include "machine/preemption.hpp"

#include <cmath>
#include <numbers>

namespace torusbench::harness {

RanksInRoles::RanksInRoles(const machine::Job& job, const Load& load)
    : job_(job), roles_(job.places, load), peers_(job.world.split(static_cast<int>(role()))), peers_on_node_(peers_),
      awake_on_node_(job.world.split(role() == Role::asleep ? 1 : 0)) {}

/// Spread over the co-runners of any L3, and moved on each time, so that no case always meets the same stages.
int RanksInRoles::first_stage(int stages) const {
    const double share = std::numbers::phi * (peers_.rank() + loads_++);
    return static_cast<int>(std::fmod(share, 1) * stages);
}

void RanksInRoles::under_load(std::span<const Task> tasks, Instance* corunner) const {
    const int stages = role() == Role::corunner ? corunner->stages() : 1;
    int stage = first_stage(stages);
    int together = 1;
    const auto corun = [&](Effort& effort, int least) {
        if (role() != Role::corunner) return;
        constexpr double dwarfs_polling = 2e-4;
        const int count = std::max(least, together);
        const double seconds = seconds_of([&] {
            for (int n = 0; n < count; ++n, stage = (stage + 1) % stages) {
                if (stage == 0) corunner->reset(); // or a solver would find its work done
                corunner->run_stage(stage);
            }
        });
        effort = {effort.calls + static_cast<double>(count) / stages, effort.seconds + seconds};
        if (seconds < dwarfs_polling) together = std::min(2 * together, 1 << 20);
    };
    while_idle_ranks_sleep([&] {
        if (role() == Role::asleep) return;
        for (const Task& task : tasks) {
            const auto beside = [&] { corun(task.effort, 1); };
            corun(task.effort, stages);
            awake_on_node_.work_until_all_arrive(beside);
            const Stopwatch duration;
            const machine::PreemptionWatch watch(job_.threads);
            try {
                if (role() == Role::measured) task.work();
            } catch (const machine::Stopped&) { // NOLINT(bugprone-empty-catch): all ranks throw it, once they are awake
            }
            awake_on_node_.work_until_all_arrive(beside);
            task.effort.preempted = role() == Role::corunner && watch.spoils(duration.seconds());
        }
    });
}

bool RanksInRoles::load_was_preempted(const Effort& effort) const {
    constexpr double harmless_share = 0.1;
    const auto corunners = static_cast<double>(roles_.ranks_that_are(Role::corunner).size());
    return corunners > 0 && job_.world.sum(effort.preempted ? 1 : 0) > harmless_share * corunners;
}

void RanksInRoles::alone(const std::function<void()>& work) const {
    while_idle_ranks_sleep([&] {
        if (job_.node.ranks().is_root()) work();
    });
}

void RanksInRoles::while_idle_ranks_sleep(const std::function<void()>& work) const {
    job_.node.sleep_until_all_arrive();
    machine::or_end_job("taking", "samples", work);
    job_.node.sleep_until_all_arrive();
    machine::stop_if_signalled(job_.world);
}

} // namespace torusbench::harness
