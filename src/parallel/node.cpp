#include "parallel/node.hpp"

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <cstdint>
#include <new>

namespace torusbench {

struct Node::Shared {
    std::atomic<std::int64_t> arrivals;
    pthread_barrier_t barrier;
};

Node::Node(const Communicator& world) : ranks_(world.split_by_node()) {
    static_assert(std::atomic<std::int64_t>::is_always_lock_free && alignof(Shared) <= 8);
    void* memory = nullptr;
    MPI_Aint bytes = ranks_.is_root() ? sizeof(Shared) : 0;
    int unit = 1;
    check_mpi(MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, ranks_.handle(), &memory, &window_));
    check_mpi(MPI_Win_shared_query(window_, 0, &bytes, &unit, &memory));
    shared_ = static_cast<Shared*>(memory);
    if (ranks_.is_root()) {
        new (shared_) Shared{};
        pthread_barrierattr_t attributes;
        pthread_barrierattr_init(&attributes);
        pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
        pthread_barrier_init(&shared_->barrier, &attributes, ranks_.size());
        pthread_barrierattr_destroy(&attributes);
    }
    ranks_.barrier();
}

Node::~Node() { MPI_Win_free(&window_); }

void Node::sleep_until_all_arrive() const { pthread_barrier_wait(&shared_->barrier); }

void Node::work_until_all_arrive(const std::function<void()>& work) const {
    const std::int64_t all = (shared_->arrivals++ / ranks_.size() + 1) * ranks_.size();
    while (shared_->arrivals < all) {
        work();
        sched_yield(); // returns at once unless a rank that is still timed waits for this core
    }
}

} // namespace torusbench
