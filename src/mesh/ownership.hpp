#pragma once

#include "mesh/decomposition.hpp"

#include <functional>

namespace torusbench::mesh {

/// How ranks would share a grid, by vertex.
struct Ownership {
    std::function<int(Index id)> owner;
    /// Its number in the owner's kfirst fields.
    std::function<Index(Index id)> memory_order;
    /// Gives the ranks whose halo of depth 1 holds it, perhaps repeated, or -1.
    std::function<int(Index id, int slot)> halo_rank;
    int halo_slots = 0;
};

Ownership ownership_of(const Partition& partition);
/// It keeps a reference to `grid`.
Ownership ownership_of(const Grid& grid, const Decomposition& decomposition, Index reach);

} // namespace torusbench::mesh
