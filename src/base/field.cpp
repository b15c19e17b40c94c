#include "base/field.hpp"

#include "base/tracing.hpp"

#include <cmath>
#include <limits>

namespace torusbench {
namespace {

template <class Function>
void with_values(const FieldView& field, Function function) {
    switch (field.type) {
    case ValueType::float32: function(field.as<float>()); break;
    case ValueType::float64: function(field.as<double>()); break;
    case ValueType::int32: function(field.as<std::int32_t>()); break;
    case ValueType::int64: function(field.as<std::int64_t>()); break;
    case ValueType::uint16: function(field.as<std::uint16_t>()); break;
    }
}

/// Whole numbers have no NaN, so the least one stands for it.
template <class T>
T stored_as(double value) {
    return std::is_integral_v<T> && std::isnan(value) ? std::numeric_limits<T>::min() : static_cast<T>(value);
}

/// Visits every level of `points`, as spans of consecutive values.
template <class Visit>
void for_each_run(const FieldView& field, Range points, Visit visit) {
    const Layout& layout = field.layout;
    with_values(field, [&]<class T>(T* data) {
        for (Index point = points.begin; point < points.end;) {
            const Index count = std::min(points.end - point, layout.block - point % layout.block);
            T* start = data + layout.offset(point);
            if (count == layout.level_stride)
                visit(std::span<T>(start, layout.block_stride()));
            else
                for (Index level = 0; level < layout.levels; ++level)
                    visit(std::span<T>(start + level * layout.level_stride, count));
            point += count;
        }
    });
}

} // namespace

double epsilon_of(ValueType type) {
    return type == ValueType::float32 ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
}

double rounded_to(ValueType type, double value) {
    return type == ValueType::float32   ? static_cast<float>(value)
           : type == ValueType::float64 ? value
                                        : std::trunc(value);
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
    if (field_.type == ValueType::int32)
        std::ranges::replace(values, double{std::numeric_limits<std::int32_t>::min()},
                             std::numeric_limits<double>::quiet_NaN());
    return values;
}

void FieldPoints::write(Index level, std::span<const double> values) const {
    with_values(field_, [&]<class T>(T* data) {
        data += level * field_.layout.level_stride;
        for (std::size_t n = 0; n < offsets_.size(); ++n) data[offsets_[n]] = stored_as<T>(values[n]);
    });
}

void fill(const FieldView& field, Range points, double value) {
    for_each_run(field, points, [&]<class T>(std::span<T> run) { std::ranges::fill(run, stored_as<T>(value)); });
}

void rewrite(const FieldView& field, Range points) {
    for_each_run(field, points, [](auto run) { rewrite(std::as_writable_bytes(run)); });
}

void rewrite(std::span<std::byte> bytes) {
    trace(bytes.data(), bytes.size());
    const auto touch = [](volatile std::byte& byte) {
        const std::byte value = byte;
        byte = value;
    };
    for (std::size_t at = 0; at < bytes.size(); at += cache_line) touch(bytes[at]);
    if (!bytes.empty()) touch(bytes.back());
}

} // namespace torusbench
