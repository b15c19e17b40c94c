#pragma once

#include "domain/domain.hpp"
#include "workloads/mesh/recipe.hpp"
#include "workloads/storage.hpp"

#include <memory>
#include <optional>
#include <vector>

namespace torusbench {

/// An array that an instance holds.
struct Array {
    std::string key;
    FieldShape shape;
    std::optional<Location> location; ///< if it goes by the tile's numbering
};

/// Fields whose halos are filled together.
struct HaloNeed {
    Variables fields;
    Index depth = 1;
};

/// All that decides what an instance of a mesh workload holds and runs.
struct Setup {
    Case wanted;
    Recipe recipe;
    std::shared_ptr<const Domain> domain;
    Storage storage;
    KernelChoice choice;
    bool fused = false;
    int threads = 1;
    Extent block = {}; ///< of the cache blocks; 0 for none in that direction
    Bytes prefetch = 0;
    Index prefetch_rows = 0; ///< of the input of fused stages

    [[nodiscard]] Index levels() const { return wanted.problem.levels; }
    [[nodiscard]] Patch tile() const { return whole(domain->extent()); }
    [[nodiscard]] bool overlaps() const { return wanted.integer("overlap") == 1; }

    [[nodiscard]] Traffic traffic() const { return recipe.traffic(domain->extent(), levels()); }
    /// Of the arrays that only pass values from stage to stage, without their halos.
    [[nodiscard]] Bytes intermediate_bytes() const;

    /// What the first stage gathers.
    [[nodiscard]] HaloNeed input_halo() const;
    /// Whether that is exchanged in each call, and not the stages' outputs.
    [[nodiscard]] bool exchanges_inputs() const;

    /// The points whose values a stage gives.
    [[nodiscard]] Patch needed(std::size_t stage) const;
    /// The same with the padding that it computes too.
    [[nodiscard]] Patch computed(std::size_t stage) const;

    [[nodiscard]] Numbering numbering(Location location) const;
    /// Of the rows that one thread keeps of a fused stage's outputs, for a block that starts at j = 0.
    [[nodiscard]] Numbering ring(std::size_t stage) const;
    [[nodiscard]] bool is_in_ring(std::size_t stage) const { return fused && stage + 1 < recipe.stages.size(); }

    /// Whether a stage's kernel takes its folded coefficients.
    [[nodiscard]] bool folds(const Stage& stage) const { return choice.simd && stage.stencil.fold != nullptr; }

    // Stages that need the same array have the same key for it.
    [[nodiscard]] std::string key_of(const Variable& field) const;
    static std::string coefficients_key(const Stage& stage) {
        return "coefficients " + join(names_of(stage.coefficients));
    }
    static std::string per_level_key(const Stage& stage) { return "per level " + join(names_of(stage.per_level)); }
    static std::string table_key(const Stage& stage) { return std::string("table ") + name_of(stage.target()); }

    [[nodiscard]] std::vector<Array> arrays() const;
    [[nodiscard]] std::vector<FieldShape> shapes() const;
};

} // namespace torusbench
