#include "workloads/gpu/choice.hpp"

namespace torusbench {
namespace {

const gpu::Survey& gpus() {
    static const gpu::Survey found = gpu::survey();
    return found;
}

} // namespace

std::optional<std::string> why_no_gpu() {
    return gpus().devices.empty() ? std::optional(gpus().why_none) : std::nullopt;
}

std::variant<GpuChoice, Refusal> choose_gpu(const Job& job) {
    std::optional<std::string> reason;
    job.world.together([&] { reason = why_no_gpu(); });
    if (const auto first = job.world.first_of(reason)) return Refusal{*first};
    const Communicator& neighbours = job.node.ranks();
    const auto device = gpus().devices[neighbours.rank() % gpus().devices.size()];
    // A launcher may show each rank another device under the same number.
    const std::string identity = device->properties().identity;
    return GpuChoice{device, static_cast<int>(std::ranges::count(neighbours.all_gather(identity), identity))};
}

} // namespace torusbench
