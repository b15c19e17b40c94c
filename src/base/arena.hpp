#pragma once

#include "base/field.hpp"
#include "base/text.hpp"
#include "base/tracing.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace torusbench {

/// 2 MiB with pages of 4 KiB, and 512 MiB with pages of 64 KiB.
Bytes huge_page_bytes();

/// All the fields of an instance in one mapping, of huge pages if it fills any. It touches none of them, so that the
/// threads can. Fields start as zeros, on a cache line, at different offsets within a page.
class Arena {
public:
    /// Readable bytes before and after each field, which vector loads may reach into.
    static constexpr Bytes guard = 1024;

    explicit Arena(std::span<const FieldShape> shapes, Bytes huge_page = huge_page_bytes());
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    ~Arena();

    static Bytes bytes_for(std::span<const FieldShape> shapes);

    /// Later arenas stay on these NUMA nodes. Linux would rather spill to far ones than drop its cached files.
    static void keep_on(const std::vector<int>& numa_nodes);

    [[nodiscard]] const std::vector<FieldView>& fields() const { return fields_; }
    /// Its fields, with a name for each.
    [[nodiscard]] std::vector<NamedArray> named(const Names& names) const;
    /// From the first field to the end of the last.
    [[nodiscard]] std::span<const std::byte> bytes() const;
    /// With all that lies around them.
    [[nodiscard]] std::span<std::byte> mapping() const { return {static_cast<std::byte*>(mapping_), mapped_bytes_}; }

private:
    std::size_t mapped_bytes_ = 0;
    void* mapping_ = nullptr;
    std::vector<FieldView> fields_;
};

} // namespace torusbench
