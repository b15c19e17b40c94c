#pragma once

#include "kernels/kernel.hpp"
#include "workloads/mesh/reference.hpp"

#include <map>
#include <string>
#include <vector>

namespace torusbench {

/// A stencil applied to named variables, each list in the order that the stencil takes.
struct Stage {
    std::string name;
    StencilInfo stencil;
    Variables gathered;
    Variables local;
    Variables outputs;
    Variables coefficients;
    Variables per_level = {};
    Index into_halo = 0;    ///< it also computes this many rows and columns before the tile, which saves an exchange
    bool exchanged = false; ///< its outputs, afterwards

    [[nodiscard]] Location source() const { return gathered.front().location; }
    [[nodiscard]] Location target() const { return outputs.front().location; }
};

/// A stage's place when all stages go through a block together, a row at a time.
struct FusedStage {
    Index before;        ///< how many rows and columns it computes before the block
    Index after;         ///< and after it, which is also by how many rows it leads the last stage
    Index rows_kept = 0; ///< of its outputs, for later stages
};

/// What a mesh workload computes. Its variants follow from this alone.
struct Recipe {
    /// If none is exchanged, what the first gathers is exchanged before it.
    std::vector<Stage> stages;
    Reference reference;
    /// Intermediates that the model keeps in the array of an earlier one, and that one's name.
    std::map<std::string, std::string> reused = {};
    /// By stage. None unless there is a fused variant, whose second stage computes where the input lies.
    std::vector<FusedStage> fusion = {};
    /// Otherwise boundary edges are computed with coefficients of 0.
    bool skips_boundary_edges = false;

    /// What is read and never written: fields first, and each once.
    [[nodiscard]] Variables inputs() const;
    [[nodiscard]] const Variables& outputs() const { return stages.back().outputs; }
    [[nodiscard]] Traffic traffic(const Counts& computed, Index levels) const;

    /// How many vertices beyond a tile any recipe reads.
    static constexpr Index reach = 3;
};

} // namespace torusbench
