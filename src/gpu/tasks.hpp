#pragma once

#include "gpu/launch.hpp"
#include "kernels/kernel.hpp"

namespace torusbench::gpu {

/// Rows start at multiples of so many edges, and coefficients lie in blocks of as many.
inline constexpr Index lanes = 16;

/// Edges whose numbers are `first + y * pitch + x`, up to `end`.
struct EdgeRows {
    Index first = 0;
    Index end = 0;
    Index pitch = 1;
    Index length = 1; ///< of a row
};

/// nabla4 on ifirst fields in a device's memory. For strides, the rows are those of a tile, by orientation.
struct Nabla4Task {
    StencilArguments arguments;
    Access access = Access::table;
    Precision precision = Precision::all_double;
    EdgeRows edges;
    Index levels_per_thread = 1;
    Triple block = {1, 1, 1};

    [[nodiscard]] Triple places() const {
        return {edges.length, ceil_div(edges.end - edges.first, edges.pitch),
                ceil_div(arguments.target_layout().levels, levels_per_thread)};
    }
};

/// Only moves data. For each piece, a block adds up `reads` lines and writes the sum to `writes` lines.
struct StreamTask {
    static constexpr Index values_per_thread = 2;

    const double* input = nullptr;
    double* output = nullptr;
    Index pieces = 0;
    Index reads = 1;
    Index writes = 1;
    Triple block = {1, 1, 1};
    Stores stores = Stores::normal;

    [[nodiscard]] Index line() const { return values_per_thread * block[0]; }
    [[nodiscard]] Triple places() const { return {block[0], 1, pieces}; }
};

} // namespace torusbench::gpu
