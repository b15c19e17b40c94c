#include "workloads/mesh/batch.hpp"

#include <cmath>

namespace torusbench {

Batch::Batch(const Domain& domain, Location location, const Patch& patch) : sites(sites_in({&patch, 1}, location)) {
    const auto id_of = [&](const Site& site) { return domain.id(location, site); };
    if (!std::ranges::is_sorted(sites, {}, id_of)) std::ranges::sort(sites, {}, id_of);
    ids.resize(sites.size());
    std::ranges::transform(sites, ids.begin(), id_of);
}

std::vector<Index> Batch::points(const Numbering& numbering) const {
    std::vector<Index> numbers(sites.size());
    std::ranges::transform(sites, numbers.begin(), [&](const Site& site) { return numbering.at(site); });
    return numbers;
}

Index vertices_per_batch(const Patch& patch) {
    constexpr Index smallest = 512;
    constexpr Index most_batches = 64; // in a renumbered grid, each reads all over a field file
    return std::max(smallest, ceil_div(patch.extent().vertices(), most_batches));
}

std::vector<Patch> row_batches(const Patch& patch) {
    const Index vertices = vertices_per_batch(patch);
    return cut_into_blocks(patch, {std::max<Index>(1, vertices / patch.j.size()), vertices});
}

std::vector<Patch> square_batches(const Patch& patch) {
    const Index vertices = vertices_per_batch(patch);
    const auto side = static_cast<Index>(std::sqrt(vertices));
    const Index nx = std::min(patch.i.size(), std::max(side, vertices / patch.j.size()));
    return cut_into_blocks(patch, {nx, vertices / nx});
}

} // namespace torusbench
