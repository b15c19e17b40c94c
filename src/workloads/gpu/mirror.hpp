#pragma once

#include "core/field.hpp"
#include "gpu/device.hpp"

#include <map>

namespace torusbench {

/// Copies of fields on a device. Each has an allocation of its own, which aligns it and lets a sanitizer see its ends.
class Mirror {
public:
    explicit Mirror(const gpu::Device& device) : device_(device) {}

    /// Gives the copy.
    FieldView upload(FieldView field) {
        if (field.bytes() == 0) return field;
        gpu::Memory& memory = copies_[field.data];
        if (!memory) memory = device_.allocate(field.bytes());
        device_.upload(bytes_in(field), memory.get());
        field.data = memory.get();
        return field;
    }

    void download(const FieldView& field) const {
        if (field.bytes() > 0) device_.download(copies_.at(field.data).get(), bytes_in(field));
    }

private:
    static std::span<std::byte> bytes_in(const FieldView& field) {
        return {field.as<std::byte>(), static_cast<std::size_t>(field.bytes())};
    }

    const gpu::Device& device_;
    std::map<const void*, gpu::Memory> copies_;
};

} // namespace torusbench
