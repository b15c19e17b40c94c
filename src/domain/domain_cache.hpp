#pragma once

#include "domain/domain.hpp"

#include <memory>
#include <vector>

namespace torusbench {

/// Keeps each grid of a run, so that a file is read once however many cases use it.
class DomainCache {
public:
    /// Collective the first time that a grid is asked for.
    std::shared_ptr<const Domain> get(const Communicator& ranks, const GridChoice& grid, Mode mode, Index reach) {
        for (const Entry& entry : entries_)
            if (entry.grid == grid && entry.mode == mode && entry.reach >= reach) return entry.domain;
        return entries_.emplace_back(Entry{grid, mode, reach, std::make_shared<const Domain>(ranks, grid, mode, reach)})
            .domain;
    }

private:
    struct Entry {
        GridChoice grid;
        Mode mode;
        Index reach;
        std::shared_ptr<const Domain> domain;
    };

    std::vector<Entry> entries_;
};

} // namespace torusbench
