#pragma once

#include "core/case.hpp"
#include "core/field.hpp"
#include "core/region.hpp"
#include "kernels/kernel.hpp"

#include <optional>

namespace torusbench {

/// The order that strides need. ICON's own loops get the grid's own order, which on its tori is the same.
constexpr PointOrder usual_order(Arrangement arrangement, bool on_lattice) {
    if (arrangement == Arrangement::ifirst) return PointOrder::per_orientation;
    return arrangement == Arrangement::nproma && !on_lattice ? PointOrder::file : PointOrder::per_vertex;
}

/// How a variant lays out a rank's fields. A table variant and its strided partner have the same one.
struct Storage {
    Arrangement arrangement = Arrangement::kfirst;
    PointOrder order = PointOrder::per_vertex;
    Index nproma = 1;
    Index lanes = 1;           ///< of the vectors that ifirst points lie in
    Bytes narrowest_value = 8; ///< of the case's fields

    /// Of a tile, whose rows are padded to whole vectors.
    [[nodiscard]] Numbering numbering(Extent tile, Location location, Index halo) const {
        return number_tile(tile, location, halo, order, lanes);
    }

    /// Fields with as many points get the same layout, whatever their type.
    [[nodiscard]] Layout layout(Index points, Index levels) const;
    [[nodiscard]] Layout coefficient_layout(Index points, Index count) const;

    /// The patch with its padding. Computing that too saves a scalar loop at each end of a row.
    [[nodiscard]] Patch padded(const Patch& patch) const;
    /// The whole vectors within the patch.
    [[nodiscard]] Patch trimmed(const Patch& patch) const;
};

Parameter nproma_parameter();
Parameter order_parameter();
/// Nothing if the case has none, or `auto`.
std::optional<PointOrder> order_in(const Case& wanted);

} // namespace torusbench
