#include "parallel/node.hpp"

#include "core/text.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/shm.h>

#include <atomic>
#include <cstdint>
#include <new>

namespace torusbench {

struct Node::Shared {
    std::atomic<std::int64_t> arrivals;
    pthread_barrier_t barrier;
};

// Not an MPI window, which not all of Open MPI's one-sided components can share.
Node::Node(const Communicator& world) : ranks_(world.split_by_node()) {
    static_assert(std::atomic<std::int64_t>::is_always_lock_free);
    const auto check = [](bool succeeded) {
        if (!succeeded) end_job(failure("a node's ranks cannot share System V memory: {}", system_error_text()));
    };
    int id = ranks_.is_root() ? shmget(IPC_PRIVATE, sizeof(Shared), 0600) : 0;
    check(id >= 0);
    id = ranks_.of_root(id);
    shared_ = static_cast<Shared*>(shmat(id, nullptr, 0));
    check(reinterpret_cast<std::intptr_t>(shared_) != -1);
    if (ranks_.is_root()) {
        shmctl(id, IPC_RMID, nullptr); // it now ends with the last rank, however that ends
        new (shared_) Shared{};
        pthread_barrierattr_t attributes;
        pthread_barrierattr_init(&attributes);
        pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
        pthread_barrier_init(&shared_->barrier, &attributes, ranks_.size());
        pthread_barrierattr_destroy(&attributes);
    }
    ranks_.barrier();
}

Node::~Node() { shmdt(shared_); }

void Node::sleep_until_all_arrive() const { pthread_barrier_wait(&shared_->barrier); }

void Node::work_until_all_arrive(const std::function<void()>& work) const {
    const std::int64_t all = (shared_->arrivals++ / ranks_.size() + 1) * ranks_.size();
    while (shared_->arrivals < all) {
        work();
        sched_yield(); // returns at once unless a rank that is still timed waits for this core
    }
}

} // namespace torusbench
