#pragma once

#include "base/index.hpp"

#include <span>
#include <vector>

namespace torusbench {

enum class Arrangement { ifirst, kfirst, nproma };

/// Where the value of a point and level lies. ICON's (nproma, levels, blocks) is the general form:
/// ifirst has one block, and kfirst has blocks of one point.
struct Layout {
    Index points = 0;
    Index levels = 0;
    Index block = 1;
    Index level_stride = 1;

    [[nodiscard]] constexpr Index block_stride() const { return levels * level_stride; }
    [[nodiscard]] constexpr Index size() const { return ceil_div(points, block) * block_stride(); }
    [[nodiscard]] constexpr Index offset(Index point, Index level = 0) const {
        return point / block * block_stride() + point % block + level * level_stride;
    }
};

constexpr Layout blocked_layout(Index points, Index levels, Index block) { return {points, levels, block, block}; }

/// Columns are not padded: at 65 levels that would add a tenth to the traffic, and at 1 level sevenfold.
constexpr Layout kfirst_layout(Index points, Index levels) { return blocked_layout(points, levels, 1); }

/// Levels start on a cache line and fall into different cache sets, whatever the number of points.
constexpr Layout ifirst_layout(Index points, Index levels, Bytes value_bytes) {
    constexpr Index sets = 64;
    constexpr Index stagger = 13; // odd, so that 64 levels visit all the sets
    const Index per_line = cache_line / value_bytes;
    Index lines = ceil_div(points, per_line);
    lines = lines >= 8 * sets ? lines + floor_mod(stagger - lines, sets) : lines | 1;
    return {points, levels, lines * per_line, lines * per_line};
}

enum class ValueType { float32, float64, int32, int64, uint16 };

constexpr Bytes bytes_of(ValueType type) {
    return type == ValueType::float64 || type == ValueType::int64 ? 8 : type == ValueType::uint16 ? 2 : 4;
}

/// The distance from 1 to the next value of the type.
double epsilon_of(ValueType type);

/// `value` as a field of this type would hold it.
double rounded_to(ValueType type, double value);

enum class Precision { all_double, mixed, all_single };

/// The types of ICON's variable and working precision.
struct RealTypes {
    explicit RealTypes(Precision precision)
        : vp(precision == Precision::all_double ? ValueType::float64 : ValueType::float32),
          wp(precision == Precision::all_single ? ValueType::float32 : ValueType::float64) {}

    ValueType vp;
    ValueType wp;
    ValueType whole = ValueType::float32; ///< of integers and conditions
};

struct FieldShape {
    ValueType type = ValueType::float64;
    Layout layout;

    [[nodiscard]] constexpr Bytes bytes() const { return layout.size() * bytes_of(type); }
};

/// Memory that something else owns. Outside the kernels, its layout and type are values.
struct FieldView : FieldShape {
    void* data = nullptr;

    template <class T>
    [[nodiscard]] T* as() const {
        return static_cast<T*>(data);
    }
};

/// Some points of a field, to be read or written a level at a time.
class FieldPoints {
public:
    FieldPoints(const FieldView& field, std::span<const Index> points);

    [[nodiscard]] std::vector<double> read(Index level) const;
    void write(Index level, std::span<const double> values) const;

private:
    FieldView field_;
    std::vector<Index> offsets_;
};

/// Sets every level of `points`.
void fill(const FieldView& field, Range points, double value);

/// Writes every cache line of `points` without changing a value, so that they lie changed in this core's cache.
void rewrite(const FieldView& field, Range points);
void rewrite(std::span<std::byte> bytes);

/// So many doubles.
constexpr FieldShape doubles(Index count) { return {ValueType::float64, kfirst_layout(1, count)}; }

} // namespace torusbench
