#pragma once

// What a mesh kernel is called with. Like all of this folder, it is pasted into generated code.

namespace torusbench::kernel {

using Index = long;

/// Consecutive points.
struct Run {
    Index begin;
    Index end;
    /// For strides: those of the first point. Where a vertex's points lie together, those of the others follow.
    const Index* neighbours;
};

/// Users' kernel files have a copy of it up to `upcoming`, and of `Run`. So those must never change.
struct Arguments {
    void* const* arrays; ///< as the kernel lists them
    Index levels;
    Index sizes[3]; ///< of one level of the arrays on vertices, edges and cells, with their padding
    Index nproma;

    // For vector kernels.
    bool streams;
    Index prefetch;       ///< bytes ahead
    const void* upcoming; ///< what a later call will need, stored like an output

    // On a GPU, a run is cut into rows.
    Index row_pitch;
    Index row_length;
    Index row_strides[3]; ///< from one row of vertices to the next
    Index levels_per_thread;
    Index block[3];
    /// For strides off a tile, each row is a stretch of points: its first, its end, and how far each neighbour lies.
    const int* stretches;
};

/// Computes all levels of the runs' points, and writes nothing else. Gives 0, or CUDA's error.
using Function = int(const Arguments& arguments, const Run* runs, Index count);

} // namespace torusbench::kernel
