#include "measure/crew.hpp"

#include "core/stopwatch.hpp"
#include "parallel/stop.hpp"

namespace torusbench {

Crew::Crew(const Job& job, const Load& load)
    : job_(job), roles_(job.places, load), peers_(job.world.split(static_cast<int>(role()))), peers_on_node_(peers_),
      awake_on_node_(job.world.split(role() == Role::asleep ? 1 : 0)) {}

void Crew::under_load(const std::function<void()>& work, Instance* corunner, Effort& effort) const {
    int calls = 1;
    const auto corun = [&] {
        if (role() != Role::corunner) return;
        constexpr double dwarfs_polling = 2e-4;
        const double seconds = seconds_of([&] {
            for (int call = 0; call < calls; ++call) {
                corunner->reset(); // or a solver would find its work done
                corunner->run(1);
            }
        });
        effort = {effort.calls + calls, effort.seconds + seconds};
        if (seconds < dwarfs_polling) calls = std::min(2 * calls, 1 << 20);
    };
    while_idle_ranks_sleep([&] {
        if (role() == Role::asleep) return;
        corun();
        awake_on_node_.work_until_all_arrive(corun);
        try {
            if (role() == Role::measured) work();
        } catch (const Stopped&) { // NOLINT(bugprone-empty-catch): all ranks throw it, once they are awake
        }
        awake_on_node_.work_until_all_arrive(corun);
    });
}

void Crew::alone(const std::function<void()>& work) const {
    while_idle_ranks_sleep([&] {
        if (job_.node.ranks().is_root()) work();
    });
}

void Crew::while_idle_ranks_sleep(const std::function<void()>& work) const {
    job_.node.sleep_until_all_arrive();
    or_end_job("taking", "samples", work);
    job_.node.sleep_until_all_arrive();
    stop_if_signalled(job_.world);
}

} // namespace torusbench
