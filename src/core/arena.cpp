#include "core/arena.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

#include <sys/mman.h>

#include <memory>

namespace torusbench {
namespace {

constexpr Bytes page = 4096;
constexpr Bytes huge_page = 2 << 20;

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

Bytes Arena::bytes_for(std::span<const FieldShape> shapes) { return round_up(arrange(shapes).back(), huge_page); }

Arena::Arena(std::span<const FieldShape> shapes)
    : mapped_bytes_(bytes_for(shapes) + huge_page),
      mapping_(mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (mapping_ == MAP_FAILED)
        throw failure("too little memory for {} of fields: {}. Use a smaller tile or fewer levels, or "
                      "raise `ulimit -v`",
                      format_bytes(mapped_bytes_), system_error_text());
    void* start = mapping_;
    std::size_t space = mapped_bytes_;
    const std::size_t used = mapped_bytes_ - huge_page;
    std::align(huge_page, used, start, space);
    madvise(start, used, MADV_HUGEPAGE); // only a request; the result records the system's policy

    const auto offsets = arrange(shapes);
    for (std::size_t n = 0; n < shapes.size(); ++n)
        fields_.push_back({shapes[n], static_cast<std::byte*>(start) + offsets[n]});
}

std::span<const std::byte> Arena::bytes() const {
    return {fields_.front().as<const std::byte>(), fields_.back().as<const std::byte>() + fields_.back().bytes()};
}

Arena::~Arena() { munmap(mapping_, mapped_bytes_); }

} // namespace torusbench
