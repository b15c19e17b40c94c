#include "halo/message.hpp"

#include "parallel/mpi.hpp"

#include <cstring>

namespace torusbench {
namespace {

FieldPart part_of(const FieldView& field, std::span<const Index> points) {
    const Layout& layout = field.layout;
    const auto value = static_cast<std::size_t>(bytes_of(field.type));
    const bool whole_columns = layout.level_stride == 1;
    const std::size_t bytes = value * (whole_columns ? layout.levels : 1);
    FieldPart part{field.as<std::byte>(),
                   {},
                   static_cast<std::size_t>(whole_columns ? 1 : layout.levels),
                   value * layout.level_stride};
    for (const Index point : points) {
        const std::size_t offset = value * layout.offset(point);
        if (part.stretches.empty() || part.stretches.back().offset + part.stretches.back().bytes != offset)
            part.stretches.push_back({offset, 0});
        part.stretches.back().bytes += bytes;
    }
    return part;
}

/// A column of an ifirst tile is all single values, for which a call of memcpy costs more than the copy.
void copy(std::byte* to, const std::byte* from, std::size_t bytes) {
    if (bytes == sizeof(double))
        std::memcpy(to, from, sizeof(double));
    else if (bytes == sizeof(float))
        std::memcpy(to, from, sizeof(float));
    else
        std::memcpy(to, from, bytes);
}

template <class Visit>
void for_each_stretch(const Message& message, Visit visit) {
    for (const FieldPart& part : message.parts)
        for (std::size_t repeat = 0; repeat < part.repeats; ++repeat) {
            std::byte* start = part.data + repeat * part.stride;
            for (const FieldPart::Stretch stretch : part.stretches) visit(start + stretch.offset, stretch.bytes);
        }
}

} // namespace

Message message_of(std::span<const FieldView> fields, std::span<const Index> points) {
    Message message;
    std::size_t bytes = 0;
    for (const FieldView& field : fields) {
        message.parts.push_back(part_of(field, points));
        bytes += points.size() * field.layout.levels * bytes_of(field.type);
    }
    message.bytes = mpi_count(bytes);
    return message;
}

void pack_message(const Message& message, std::byte* buffer) {
    for_each_stretch(message, [&](const std::byte* values, std::size_t bytes) {
        copy(buffer, values, bytes);
        buffer += bytes;
    });
}

void unpack_message(const Message& message, const std::byte* buffer) {
    for_each_stretch(message, [&](std::byte* values, std::size_t bytes) {
        copy(values, buffer, bytes);
        buffer += bytes;
    });
}

} // namespace torusbench
