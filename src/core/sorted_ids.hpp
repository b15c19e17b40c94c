#pragma once

#include "core/index.hpp"

#include <cstdint>
#include <vector>

namespace torusbench {

/// Leaves each number once, ascending. It takes linear time if they lie densely, as a large grid's do.
void sort_unique(std::vector<Index>& ids);

/// Some of a grid's numbers, ascending, where finding one takes constant time if they are spread evenly.
class SortedIds {
public:
    static constexpr std::int32_t absent = -1;

    SortedIds() = default;
    /// In any order, and with repeats.
    explicit SortedIds(std::vector<Index> ids);

    [[nodiscard]] const std::vector<Index>& all() const { return ids_; }
    [[nodiscard]] Index size() const { return std::ssize(ids_); }
    [[nodiscard]] Index operator[](Index position) const { return ids_[position]; }

    /// Its position, or `absent`.
    [[nodiscard]] std::int32_t find(Index id) const;

private:
    std::vector<Index> ids_;
    int shift_ = 0;
    std::vector<std::int32_t> bucket_starts_;
};

} // namespace torusbench
