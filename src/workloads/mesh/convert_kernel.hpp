#pragma once

#include "base/field.hpp"
#include "base/tracing.hpp"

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
};

void convert_blocks(const Conversion& conversion, Range blocks);

namespace traced {
decltype(on_mesh::convert_blocks) convert_blocks;
} // namespace traced

} // namespace torusbench::workloads::on_mesh
