#pragma once

#include "core/field.hpp"

#include <torusbench/torusbench.hpp>

#include <span>

namespace torusbench {

/// All levels of `points` in each field, in the order that is quickest to copy. Two ranks agree on that order
/// if their fields have the same arrangement.
Message message_of(std::span<const FieldView> fields, std::span<const Index> points);

void pack_message(const Message& message, std::byte* buffer);
void unpack_message(const Message& message, const std::byte* buffer);

} // namespace torusbench
