#pragma once

#include "core/layout.hpp"

#include <span>
#include <vector>

namespace torusbench {

enum class ValueType { float32, float64, int32, int64, uint16 };

constexpr Bytes bytes_of(ValueType type) {
    return type == ValueType::float64 || type == ValueType::int64 ? 8 : type == ValueType::uint16 ? 2 : 4;
}

/// The distance from 1 to the next value of the type.
double epsilon_of(ValueType type);

/// `value` as a field of this type would hold it.
double rounded_to(ValueType type, double value);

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
