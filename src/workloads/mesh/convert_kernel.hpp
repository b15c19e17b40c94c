#pragma once

#include "base/field.hpp"

#include <cstdint>
#include <memory>
#include <vector>

namespace torusbench::workloads::on_mesh {

/// Copies a field between ICON's blocks and a variant's layout.
struct Conversion {
    FieldView model;
    FieldView own;
    /// The variant's number for each point of the model's blocks, or -1 for those that are of no use.
    std::shared_ptr<const std::vector<std::int32_t>> numbers;
    bool to_model = false;
    bool streams = false;

    [[nodiscard]] Index blocks() const { return ceil_div(model.layout.points, model.layout.block); }
    void run(Range some_blocks) const;
};

} // namespace torusbench::workloads::on_mesh
