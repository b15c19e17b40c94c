#include "core/field.hpp"

#include <limits>

namespace torusbench {
namespace {

template <class Function>
void with_values(const FieldView& field, Function function) {
    switch (field.type) {
    case ValueType::float32: function(field.as<float>()); break;
    case ValueType::float64: function(field.as<double>()); break;
    case ValueType::int32: function(field.as<std::int32_t>()); break;
    }
}

} // namespace

double epsilon_of(ValueType type) {
    return type == ValueType::float32 ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
}

double rounded_to(ValueType type, double value) {
    return type == ValueType::float32 ? static_cast<float>(value) : value;
}

FieldPoints::FieldPoints(const FieldView& field, std::span<const Index> points) : field_(field) {
    offsets_.reserve(points.size());
    for (const Index point : points) offsets_.push_back(field.layout.offset(point));
}

std::vector<double> FieldPoints::read(Index level) const {
    std::vector<double> values(offsets_.size());
    with_values(field_, [&](const auto* data) {
        data += level * field_.layout.level_stride;
        for (std::size_t n = 0; n < offsets_.size(); ++n) values[n] = data[offsets_[n]];
    });
    return values;
}

void FieldPoints::write(Index level, std::span<const double> values) const {
    with_values(field_, [&]<class T>(T* data) {
        data += level * field_.layout.level_stride;
        for (std::size_t n = 0; n < offsets_.size(); ++n) data[offsets_[n]] = static_cast<T>(values[n]);
    });
}

void fill(const FieldView& field, Range points, double value) {
    const Layout& layout = field.layout;
    with_values(field, [&]<class T>(T* data) {
        for (Index point = points.begin; point < points.end;) {
            const Index count = std::min(points.end - point, layout.block - point % layout.block);
            T* start = data + layout.offset(point);
            if (count == layout.level_stride)
                std::fill_n(start, layout.block_stride(), static_cast<T>(value));
            else
                for (Index level = 0; level < layout.levels; ++level)
                    std::fill_n(start + level * layout.level_stride, count, static_cast<T>(value));
            point += count;
        }
    });
}

} // namespace torusbench
