#pragma once

#include "gpu/tasks.hpp"

#include <functional>
#include <memory>

namespace torusbench::gpu {

using Memory = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

struct Properties {
    std::string name;
    std::string identity; ///< the same in all processes that see this device
    Bytes memory = 0;
    Bytes l2 = 0;
};

/// Its work is done in the order of these calls. Each throws if it fails, or if earlier work has.
class Device {
public:
    Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    [[nodiscard]] virtual Properties properties() const = 0;

    /// It also makes this device the one that the process uses.
    [[nodiscard]] virtual Memory allocate(Bytes bytes) const = 0;
    virtual void upload(std::span<const std::byte> from, std::byte* to) const = 0;
    virtual void download(const std::byte* from, std::span<std::byte> to) const = 0;

    /// These return at once.
    virtual void start(const Nabla4Task& task) const = 0;
    virtual void start(const StreamTask& task) const = 0;
    virtual void finish() const = 0;
};

struct Survey {
    std::vector<std::shared_ptr<const Device>> devices;
    std::string why_none = {};
};

/// What this process sees. A program links one of `cuda.cu` and `without_cuda.cpp`, or the tests' emulation.
Survey survey();

} // namespace torusbench::gpu
