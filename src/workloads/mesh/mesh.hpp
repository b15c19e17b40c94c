#pragma once

#include "workloads/mesh/setup.hpp"
#include "workloads/shares.hpp"

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace torusbench {

/// Some of the points that a stage computes.
enum class Portion {
    whole,
    rim,     ///< what needs the stage's exchange, or what that needs
    interior ///< the rest
};

/// A rank's points as one instance numbers them: by strides on a tile, or by lists on any grid.
class Mesh {
public:
    enum class Batches {
        for_files, ///< near each other in the grid's numbering
        compact    ///< with few neighbours outside, for references that compute those too
    };

    using VisitBatch = std::function<void(const Batch&)>;
    /// With each point's neighbours, in the order that the kernel takes them.
    using VisitLinkedBatch = std::function<void(const Batch&, std::span<const NeighbourIds>)>;
    using VisitTableRow = std::function<void(Index number, const NeighbourIds& numbers)>;

    Mesh() = default;
    Mesh(const Mesh&) = delete;
    Mesh& operator=(const Mesh&) = delete;
    virtual ~Mesh() = default;

    /// The owned points that are stored. In all batches the ids ascend.
    virtual void for_each_batch(Location location, Batches kind, const VisitBatch& visit) const = 0;
    /// The other owned points, ascending.
    [[nodiscard]] virtual std::vector<Index> skipped_ids(Location) const { return {}; }

    /// The points whose values a stage gives.
    virtual void for_each_needed(std::size_t stage, const VisitLinkedBatch& visit) const = 0;
    [[nodiscard]] virtual std::vector<Range> needed(std::size_t stage) const = 0;
    /// All that a stage's kernel may look up, padding included.
    virtual void for_each_table_row(std::size_t stage, const VisitTableRow& visit) const = 0;
    /// What a hybrid variant computes with strides.
    [[nodiscard]] virtual std::vector<Range> runs() const { return {}; }

    /// What strided kernels go by.
    [[nodiscard]] virtual Numbering numbering(Location location) const = 0;
    [[nodiscard]] virtual Shares shares(Location location) const = 0;
    /// The cache blocks of each thread.
    [[nodiscard]] virtual std::vector<std::vector<Region>> blocks(std::size_t stage, Portion portion) const = 0;
    [[nodiscard]] virtual Border border(const HaloNeed& need) const = 0;
};

/// Few enough that working on a batch needs little memory beside the fields, and without a file stays in the cache.
inline Index vertices_per_batch(const Setup& setup, Mesh::Batches kind) {
    constexpr Index smallest = 512;
    constexpr Index most_batches = 64; // in a renumbered grid, each goes all over a field file
    if (kind == Mesh::Batches::compact && setup.wanted.problem.field_file.empty()) return smallest;
    return std::max(smallest, ceil_div(setup.domain->owned()[Location::vertex], most_batches));
}

/// For reading inputs.
inline Mesh::Batches input_batches(const Setup& setup) {
    return setup.wanted.problem.field_file.empty() ? Mesh::Batches::compact : Mesh::Batches::for_files;
}

// A mesh keeps a reference to its setup. Its room can be known without making it.

Room tile_room(const Setup& setup);
std::unique_ptr<Mesh> tile_mesh(const Setup& setup);

Room listed_room(const Setup& setup);
std::unique_ptr<Mesh> listed_mesh(const Setup& setup);

bool is_on_tile(const Setup& setup);

} // namespace torusbench
