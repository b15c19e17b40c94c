#pragma once

#include "core/arena.hpp"
#include "workloads/stencil/setup.hpp"

namespace torusbench {

/// A rank's fields, numbered with the inputs first and then the outputs. Points count from the rank's first.
class StencilFields {
public:
    /// Inputs get their values, but not their halos. Each thread is the first to touch its own points.
    StencilFields(const StencilSetup& setup, int threads);

    [[nodiscard]] const BoxLayout& layout() const { return layout_; }
    /// All of them as one.
    [[nodiscard]] const FieldView& inputs() const { return arena_.fields()[0]; }
    [[nodiscard]] std::span<const std::byte> bytes() const { return arena_.bytes(); }

    /// Of each field's first point.
    [[nodiscard]] void* const* origins() const { return origins_.data(); }

    [[nodiscard]] std::vector<double> read(std::size_t field, const Triple& first, Index count) const;

    void poison_outputs() const;
    void rewrite_inputs() const;

    /// Collective.
    void write_file(const Communicator& ranks, const std::string& path) const;

private:
    using RowWork = std::function<void(const Triple& first, Index count)>;

    void on_all_rows(const RowWork& work) const;
    [[nodiscard]] std::byte* address(std::size_t field, const Triple& point) const;
    void write(std::size_t field, const Triple& first, std::span<const double> values) const;

    const StencilSetup& setup_;
    int threads_;
    BoxLayout layout_;
    Arena arena_;
    std::vector<void*> origins_;
};

} // namespace torusbench
