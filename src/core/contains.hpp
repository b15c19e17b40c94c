#pragma once

#include <algorithm>
#include <functional>

namespace torusbench {

/// C++23's `std::ranges::contains`.
template <class Items, class Value, class Projection = std::identity>
constexpr bool contains(const Items& items, const Value& value, Projection projection = {}) {
    return std::ranges::count(items, value, projection) > 0;
}

} // namespace torusbench
