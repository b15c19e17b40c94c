#pragma once

#include "domain/domain.hpp"

#include <vector>

namespace torusbench {

/// Some of a rank's own points, in the order of a field file.
struct Batch {
    Batch(const Domain& domain, Location location, Range range);

    std::vector<Site> sites;
    std::vector<Index> ids; ///< ascending

    /// The numbers of the points in the rank's fields.
    [[nodiscard]] std::vector<Index> points(const Numbering& numbering) const;
};

} // namespace torusbench
