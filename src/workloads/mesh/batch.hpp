#pragma once

#include "domain/domain.hpp"

#include <vector>

namespace torusbench {

/// Some of the points that a rank knows, in the order of a field file.
struct Batch {
    Batch(const Domain& domain, Location location, const Patch& patch);

    std::vector<Site> sites;
    std::vector<Index> ids; ///< ascending

    /// The numbers of the points in the rank's fields.
    [[nodiscard]] std::vector<Index> points(const Numbering& numbering) const;
};

/// Few enough that working on a batch needs little memory beside the fields.
Index vertices_per_batch(const Patch& patch);

/// Pieces whose points are consecutive in ICON's numbering, for reading and writing.
std::vector<Patch> row_batches(const Patch& patch);

/// Pieces with few neighbours outside, for references that compute those too.
std::vector<Patch> square_batches(const Patch& patch);

} // namespace torusbench
