#pragma once

#include "core/arena.hpp"
#include "gpu/device.hpp"

namespace torusbench {

/// A copy of an arena's bytes on a device.
class Mirror {
public:
    Mirror(const gpu::Device& device, std::span<const std::byte> bytes)
        : device_(device), host_(bytes.data()), memory_(device.allocate(std::ssize(bytes))) {
        device.upload(bytes, memory_.get());
    }

    [[nodiscard]] FieldView on_device(FieldView field) const {
        field.data = memory_.get() + (field.as<std::byte>() - host_);
        return field;
    }

    void upload(const FieldView& field) const { device_.upload(bytes_in(field), on_device(field).as<std::byte>()); }
    void download(const FieldView& field) const { device_.download(on_device(field).as<std::byte>(), bytes_in(field)); }

private:
    static std::span<std::byte> bytes_in(const FieldView& field) {
        return {field.as<std::byte>(), static_cast<std::size_t>(field.bytes())};
    }

    const gpu::Device& device_;
    const std::byte* host_;
    gpu::Memory memory_;
};

} // namespace torusbench
