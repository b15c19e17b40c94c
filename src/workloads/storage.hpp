#pragma once

#include "core/field.hpp"
#include "core/region.hpp"

#include <vector>

namespace torusbench {

enum class Arrangement { ifirst, kfirst, nproma };

/// How a variant lays out a tile's fields. A table variant and its strided partner have the same one.
struct Storage {
    Arrangement arrangement = Arrangement::kfirst;
    Index nproma = 1;
    Index lanes = 1;           ///< of the vectors that ifirst rows are padded to
    Bytes narrowest_value = 8; ///< of the case's fields

    [[nodiscard]] Numbering numbering(Extent tile, Location location, Index halo) const;

    /// Fields with the same numbering get the same layout, whatever their type.
    [[nodiscard]] Layout layout(const Numbering& numbering, Index levels) const;
    [[nodiscard]] Layout coefficient_layout(const Numbering& numbering, Index count) const;

    /// The tile with its padding. Computing that too saves a scalar loop at the end of each row.
    [[nodiscard]] Extent padded(Extent tile) const;
};

/// A thread's part of a tile, as cache blocks in the order of their calls.
std::vector<Region> blocks_of_thread(Extent tile, const Numbering& numbering, Extent block, int threads, int thread);

/// Writes a thread's part of a field first, which puts its pages near that thread.
void touch_first(const FieldView& field, Extent tile, const Numbering& numbering, int threads, int thread);

} // namespace torusbench
