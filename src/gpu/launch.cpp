#include "gpu/launch.hpp"

namespace torusbench::gpu {

std::vector<Launch> launches_over(const Triple& places, const Triple& block) {
    constexpr Index most_blocks = 65'535; // in a grid's y and z
    std::vector<Launch> launches;
    for (Index y = 0; y < places[1]; y += most_blocks * block[1])
        for (Index x = 0; x < places[0]; x += most_blocks * block[0])
            launches.push_back(
                {{ceil_div(places[2], block[2]), std::min(most_blocks, ceil_div(places[0] - x, block[0])),
                  std::min(most_blocks, ceil_div(places[1] - y, block[1]))},
                 block,
                 {x, y, 0}});
    return launches;
}

} // namespace torusbench::gpu
