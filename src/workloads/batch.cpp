#include "workloads/batch.hpp"

namespace torusbench {

Batch::Batch(const Domain& domain, Location location, Range range) : sites(domain.sites(location, range)) {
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

} // namespace torusbench
