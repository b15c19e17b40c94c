#pragma once

#include "core/case.hpp"
#include "domain/listed_domain.hpp"
#include "domain/tile_domain.hpp"
#include "parallel/communicator.hpp"

#include <memory>
#include <vector>

namespace torusbench {

/// Keeps each grid of a run, so that a file is not read for every case. Asking is collective the first time.
class DomainCache {
public:
    /// A tile if the grid is a lattice, and else lists.
    std::shared_ptr<const Domain> get(const Communicator& ranks, const Problem& problem, Index reach) {
        return find_or_make(ranks, problem, reach, false);
    }

    std::shared_ptr<const ListedDomain> listed(const Communicator& ranks, const Problem& problem, Index reach) {
        return std::static_pointer_cast<const ListedDomain>(find_or_make(ranks, problem, reach, true));
    }

private:
    struct Entry {
        GridChoice grid;
        Mode mode;
        Index reach;
        bool listed;
        std::shared_ptr<const Domain> domain;
    };

    std::shared_ptr<const Domain> find_or_make(const Communicator& ranks, const Problem& problem, Index reach,
                                               bool listed);

    std::vector<Entry> entries_;
};

} // namespace torusbench
