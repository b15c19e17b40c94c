#include "parallel/team.hpp"

#include "core/error.hpp"

#include <omp.h>

#include <atomic>

namespace torusbench {

void on_each_thread(int threads, const std::function<void(int)>& work) {
    if (threads == 1) return work(0);
#pragma omp parallel num_threads(threads) default(none) shared(work)
    work(omp_get_thread_num());
}

void repeat_on_each_thread(int threads, int calls, const std::function<void(int)>& work) {
    on_each_thread(threads, [&](int thread) {
        for (int call = 0; call < calls; ++call) {
            work(thread);
            if (threads > 1) { // even a barrier of one costs a system call
#pragma omp barrier
            }
        }
    });
}

void check_team(int threads) {
    omp_set_dynamic(0);
    std::atomic<int> started = 0;
    on_each_thread(threads, [&](int) { ++started; });
    if (started != threads)
        throw bad_input("OpenMP starts {} of the {} threads. Raise OMP_THREAD_LIMIT or lower --threads", started.load(),
                        threads);
}

} // namespace torusbench
