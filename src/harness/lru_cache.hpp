#pragma once

#include "base/index.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace torusbench::harness {

/// The tags of a cache whose sets each evict their least recently used line. The caller picks the set.
class LruCache {
public:
    using Tag = std::uint64_t;
    static constexpr Tag empty = ~Tag{0};

    LruCache(Index sets, int ways) : ways_(ways), tags_(sets * ways, empty) {}

    /// Makes a line the most recent. Gives what made way for it, which is the line itself if it was there.
    Tag use(Index set, Tag line) {
        Tag moved = line;
        for (Tag& way : ways_of(set))
            if (moved = std::exchange(way, moved); moved == line) break;
        return moved;
    }

    /// Whether it was there.
    bool remove(Index set, Tag line) {
        return remove_from(ways_of(set), [=](Tag any) { return any == line; });
    }

    template <class Predicate>
    void remove_if(Predicate is_gone) {
        for (Index set = 0; set * ways_ < std::ssize(tags_); ++set) remove_from(ways_of(set), is_gone);
    }

private:
    std::span<Tag> ways_of(Index set) { return {tags_.data() + set * ways_, static_cast<std::size_t>(ways_)}; }

    template <class Predicate>
    static bool remove_from(std::span<Tag> ways, Predicate is_gone) {
        const auto kept = std::remove_if(ways.begin(), ways.end(), is_gone);
        std::fill(kept, ways.end(), empty);
        return kept != ways.end();
    }

    int ways_;
    std::vector<Tag> tags_;
};

} // namespace torusbench::harness
