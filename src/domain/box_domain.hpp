#pragma once

#include "domain/box_share.hpp"
#include "domain/domain.hpp"

namespace torusbench {

/// A face, an edge or a corner of one field's halo.
struct HaloSide {
    Index field = 0;
    Triple depth; ///< below 0 before the rank's points, above 0 after them, and 0 along them
};

/// Where a rank's points lie in an array of several fields, one after the other. Each row starts a cache line.
struct BoxLayout {
    /// `reach` holds the offsets that halos must serve.
    BoxLayout(const Triple& size, const Block& reach, ValueType value_type);

    /// Of a point that counts from the rank's first.
    [[nodiscard]] Index at(Index field, const Triple& point) const {
        return field * field_stride + origin + point[0] + point[1] * y_stride + point[2] * z_stride;
    }
    [[nodiscard]] FieldShape shape(Index fields) const;

    ValueType type;
    Index y_stride;
    Index z_stride;
    Index origin;
    Index field_stride;
};

/// A rank's share of a periodic box.
class BoxDomain : public BoxShare {
public:
    /// Throws if the box is too small for the ranks.
    BoxDomain(const Triple& size, Mode mode, const Communicator& ranks);

    /// Where a point that counts from the rank's first lies in the whole box.
    [[nodiscard]] Triple global(const Triple& point) const;

    [[nodiscard]] Index halo_points(const std::vector<HaloSide>& sides) const;
    /// Its ids number the points of all fields: a field's in the whole box, and then the next field's.
    [[nodiscard]] Border border(const std::vector<HaloSide>& sides, const BoxLayout& layout) const;
};

} // namespace torusbench
