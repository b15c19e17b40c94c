#pragma once

#include "core/field.hpp"
#include "core/region.hpp"
#include "kernels/kernel.hpp"

#include <vector>

namespace torusbench {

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

    /// The patch with its padding. Computing that too saves a scalar loop at each end of a row.
    [[nodiscard]] Patch padded(const Patch& patch) const;
    /// The whole vectors within the patch.
    [[nodiscard]] Patch trimmed(const Patch& patch) const;
};

inline Parameter nproma_parameter() { return integer_parameter("nproma", "points per block", 16, 1, Index{1} << 24); }

/// Writes a thread's part of a field first, which puts its pages near that thread.
void touch_first(const FieldView& field, Extent tile, const Numbering& numbering, int threads, int thread);

/// Each thread rewrites its part of a field.
void rewrite_tile(const FieldView& field, Extent tile, const Numbering& numbering, int threads);

} // namespace torusbench
