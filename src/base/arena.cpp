#include "base/arena.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <memory>

namespace torusbench {
namespace {

constexpr Bytes page = 4096;
/// Arenas come in these. It is a huge page on most systems, and one of the middle sizes on the others.
constexpr Bytes arena_unit = 2 << 20;

/// As mbind takes it. Empty for any node.
std::vector<unsigned long>& numa_mask() {
    static std::vector<unsigned long> mask;
    return mask;
}
constexpr int mask_bits = std::numeric_limits<unsigned long>::digits;

/// The offset of each field, and then the end of the last one's guard.
std::vector<Bytes> arrange(std::span<const FieldShape> shapes) {
    // Fields that are streamed side by side must not meet in the same cache sets.
    constexpr Bytes stagger = 37 * cache_line;
    std::vector<Bytes> offsets;
    Bytes end = Arena::guard;
    for (const FieldShape& shape : shapes) {
        offsets.push_back(round_up(end, page) + std::ssize(offsets) * stagger % page);
        end = offsets.back() + shape.bytes() + Arena::guard;
    }
    offsets.push_back(end);
    return offsets;
}

} // namespace

Bytes huge_page_bytes() {
    static const Bytes bytes = [] {
        Bytes stated = arena_unit;
        std::ifstream("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size") >> stated;
        return stated;
    }();
    return bytes;
}

Bytes Arena::bytes_for(std::span<const FieldShape> shapes) { return round_up(arrange(shapes).back(), arena_unit); }

void Arena::keep_on(const std::vector<int>& numa_nodes) {
    numa_mask().assign(numa_nodes.empty() ? 0 : std::ranges::max(numa_nodes) / mask_bits + 1, 0);
    for (const int node : numa_nodes) numa_mask()[node / mask_bits] |= 1UL << node % mask_bits;
}

Arena::Arena(std::span<const FieldShape> shapes, Bytes huge_page) {
    const Bytes used = bytes_for(shapes);
    // Rounding up to 512 MiB would take all the memory of 72 ranks.
    const Bytes alignment = used >= huge_page ? std::max(huge_page, arena_unit) : arena_unit;
    mapped_bytes_ = used + alignment;
    mapping_ = mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping_ == MAP_FAILED)
        throw failure("too little memory for {} of fields: {}. Use a smaller tile or fewer levels, or "
                      "raise `ulimit -v`",
                      format_bytes(mapped_bytes_), system_error_text());
    void* start = mapping_;
    std::size_t space = mapped_bytes_;
    std::align(alignment, used, start, space);
    // Only requests, which containers may refuse. The result records the system's policy for huge pages.
    madvise(start, used, MADV_HUGEPAGE);
    if (const auto& mask = numa_mask(); !mask.empty())
        syscall(SYS_mbind, start, used, MPOL_BIND, mask.data(), mask.size() * mask_bits + 1, 0);

    const auto offsets = arrange(shapes);
    for (std::size_t n = 0; n < shapes.size(); ++n)
        fields_.push_back({shapes[n], static_cast<std::byte*>(start) + offsets[n]});
}

std::vector<NamedArray> Arena::named(const Names& names) const {
    std::vector<NamedArray> all;
    for (const FieldView& field : fields_)
        all.push_back({names.at(all.size()), {field.as<const std::byte>(), static_cast<std::size_t>(field.bytes())}});
    return all;
}

std::span<const std::byte> Arena::bytes() const {
    return {fields_.front().as<const std::byte>(), fields_.back().as<const std::byte>() + fields_.back().bytes()};
}

Arena::~Arena() { munmap(mapping_, mapped_bytes_); }

} // namespace torusbench
