#pragma once

#include "core/field.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace torusbench {

/// All the fields of an instance in one mapping of huge pages. It touches none of them, so that the
/// threads can. Fields start as zeros, on a cache line, at different offsets within a page.
class Arena {
public:
    /// Readable bytes before and after each field, which vector loads may reach into.
    static constexpr Bytes guard = 1024;

    explicit Arena(std::span<const FieldShape> shapes);
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    ~Arena();

    static Bytes bytes_for(std::span<const FieldShape> shapes);

    [[nodiscard]] const std::vector<FieldView>& fields() const { return fields_; }
    /// From the first field to the end of the last.
    [[nodiscard]] std::span<const std::byte> bytes() const;

private:
    std::size_t mapped_bytes_;
    void* mapping_;
    std::vector<FieldView> fields_;
};

} // namespace torusbench
