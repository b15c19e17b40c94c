#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

namespace torusbench {

using Index = std::int64_t;
using Bytes = std::int64_t;

inline constexpr Bytes cache_line = 64;

/// From `begin` up to, and without, `end`.
struct Range {
    Index begin = 0;
    Index end = 0;

    [[nodiscard]] constexpr Index size() const { return end - begin; }
    [[nodiscard]] constexpr bool empty() const { return end <= begin; }
    [[nodiscard]] constexpr bool contains(Index n) const { return begin <= n && n < end; }
    bool operator==(const Range&) const = default;
};

constexpr Index floor_mod(Index n, Index period) { return (n % period + period) % period; }
constexpr Index floor_div(Index n, Index period) { return (n - floor_mod(n, period)) / period; }
constexpr Index ceil_div(Index n, Index step) { return (n + step - 1) / step; }
constexpr Index round_up(Index n, Index step) { return ceil_div(n, step) * step; }

/// The n-th of `pieces` consecutive pieces of 0..total, whose sizes differ by at most one.
constexpr Range even_share(Index total, Index pieces, Index n) {
    const auto start = [&](Index piece) { return piece * (total / pieces) + std::min(piece, total % pieces); };
    return {start(n), start(n + 1)};
}

/// The piece of `even_share` that holds `n`.
constexpr Index even_share_of(Index total, Index pieces, Index n) {
    const Index small = total / pieces;
    const Index in_large_pieces = (total % pieces) * (small + 1);
    return n < in_large_pieces ? n / (small + 1) : total % pieces + (n - in_large_pieces) / small;
}

/// C++23's `std::ranges::contains`.
template <class Items, class Value, class Projection = std::identity>
constexpr bool contains(const Items& items, const Value& value, Projection projection = {}) {
    return std::ranges::count(items, value, projection) > 0;
}

template <class T>
void add_once(std::vector<T>& items, const std::type_identity_t<T>& item) {
    if (!contains(items, item)) items.push_back(item);
}

} // namespace torusbench
