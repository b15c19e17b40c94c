#include "core/sorted_ids.hpp"

#include <bit>
#include <numeric>
#include <utility>

namespace torusbench {

void sort_unique(std::vector<Index>& ids) {
    if (ids.empty()) return;
    constexpr Index bits = 64;
    const auto [least, most] = std::ranges::minmax(ids);
    if ((most - least) / bits > std::ssize(ids)) {
        std::ranges::sort(ids);
        ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
        return;
    }
    std::vector<std::uint64_t> present((most - least) / bits + 1);
    for (const Index id : ids) present[(id - least) / bits] |= std::uint64_t{1} << (id - least) % bits;
    ids.clear();
    for (Index word = 0; word < std::ssize(present); ++word)
        for (std::uint64_t left = present[word]; left != 0; left &= left - 1)
            ids.push_back(least + word * bits + std::countr_zero(left));
}

SortedIds::SortedIds(std::vector<Index> ids) : ids_(std::move(ids)) {
    sort_unique(ids_);
    ids_.shrink_to_fit();
    if (ids_.empty()) return;
    while ((ids_.back() - ids_.front()) >> shift_ >= size()) ++shift_;
    bucket_starts_.resize(size() + 1);
    for (const Index id : ids_) ++bucket_starts_[((id - ids_.front()) >> shift_) + 1];
    std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
}

std::int32_t SortedIds::find(Index id) const {
    if (ids_.empty() || id < ids_.front() || id > ids_.back()) return absent;
    const Index offset = id - ids_.front();
    if (shift_ == 0) return static_cast<std::int32_t>(offset); // there are no gaps
    const auto* bucket = &bucket_starts_[offset >> shift_];
    const auto found = std::lower_bound(ids_.begin() + bucket[0], ids_.begin() + bucket[1], id);
    return *found == id ? static_cast<std::int32_t>(found - ids_.begin()) : absent;
}

} // namespace torusbench
