#pragma once

#include "stencil/tree.hpp"

namespace torusbench::stencil {

/// How the plain loop nest is rearranged, from the outside in.
struct Transformation {
    Index threads_y = 1;       ///< thread blocks side by side in y; the rest lie above each other in z
    Triple block = {};         ///< the points of a cache block; 0 for all
    Triple unroll = {1, 1, 1}; ///< a register block's vectors, rows and planes
    Index lanes = 2;           ///< of a vector
    Index prefetch = 0;        ///< values ahead in x
    Index prefetch_rows = 0;   ///< register blocks ahead in y
    bool streaming = false;

    /// The points of a register block.
    [[nodiscard]] Triple step() const { return {unroll[0] * lanes, unroll[1], unroll[2]}; }
};

/// The loop body after unrolling and jamming. Its offsets count from the block's first point.
struct RegisterBlock {
    struct Statement {
        std::vector<Read> loads; ///< the vectors that no earlier statement has loaded
        std::size_t output = 0;
        Triple offset = {};
        Expression value;
    };

    std::vector<Statement> statements;
    /// The rows that no earlier register block has read, which come from memory. Each has x = 0.
    std::vector<Read> new_rows;
};

RegisterBlock unrolled(const Tree& tree, const Transformation& transformation);

/// The values that a cache block of this size must keep cached, so that it loads none of them twice.
Index values_reused(const Tree& tree, const Triple& block, const Triple& unroll);

} // namespace torusbench::stencil
