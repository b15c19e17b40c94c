#pragma once

#include "bench/instance.hpp"
#include "gpu/device.hpp"

namespace torusbench {

/// Runs tasks whose data stays on the device.
template <class Task>
class GpuInstance : public Instance {
public:
    // No plan has these for a device, whose caches are its own.
    void flush() final { throw failure("a GPU's caches cannot be flushed"); }
    void rewrite_inputs() final { throw failure("a GPU's inputs cannot be rewritten"); }

    void run(int calls) final {
        for (int call = 0; call < calls; ++call)
            for (const Task& task : tasks_) device_.start(task);
        device_.finish();
    }

protected:
    explicit GpuInstance(const gpu::Device& device) : device_(device) {}

    const gpu::Device& device_;
    std::vector<Task> tasks_;
};

} // namespace torusbench
