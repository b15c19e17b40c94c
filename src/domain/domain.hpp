#pragma once

#include "core/case.hpp"
#include "grid/partition.hpp"
#include "grid/relations.hpp"
#include "parallel/communicator.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace torusbench {

/// A rank's tile of a lattice. Sites count from the tile's corner. Ids and slots are the grid's own: the
/// file's, if it came from one. A generated lattice takes no memory, whatever its size.
class Domain {
public:
    /// Collective. Rank 0 reads a file, hands each rank its share and frees the tables.
    Domain(const Communicator& ranks, const GridChoice& grid, Mode mode);

    /// "torus:NXxNY" or the file's path.
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const Lattice& lattice() const { return partition_.lattice(); }
    [[nodiscard]] Extent extent() const { return tile_.extent(); }

    /// False on the ranks that only repeat rank 0's points.
    [[nodiscard]] bool is_original() const { return rank_ == part_; }

    [[nodiscard]] Index owned(Location location) const { return extent().vertices() * kinds_of(location); }

    /// All owned sites, in enough batches that working on one needs little memory beside the fields.
    [[nodiscard]] std::vector<Range> batches(Location location) const;
    [[nodiscard]] std::vector<Site> sites(Location location, Range batch) const;

    /// Of an owned vertex or edge.
    [[nodiscard]] Index id(Location location, const Site& site) const;
    /// The ids around an owned edge, as the grid's own tables give them.
    [[nodiscard]] Diamond diamond(const Site& edge) const;
    /// Which slot of the lattice's diamond is slot `slot` of the grid's.
    [[nodiscard]] int lattice_slot(const Site& edge, int slot) const;

    [[nodiscard]] HaloPattern halo_pattern(Index depth, const Numbering& numbering) const;

private:
    struct FileEdge {
        std::int32_t id;
        std::array<std::int32_t, 4> diamond;
        bool ends_swapped;
        bool sides_swapped;
    };
    struct FileVertex {
        std::int32_t id;
        std::array<FileEdge, 3> edges;
    };
    struct Source;

    Domain(const Communicator& ranks, Mode mode, const Source& source);
    static std::vector<FileVertex> share_of(const Source& source, const Patch& tile);
    [[nodiscard]] const FileVertex& in_file(const Site& site) const { return file_[site.i * extent().ny + site.j]; }
    [[nodiscard]] Site on_lattice(const Site& site) const { return Site{tile_.i.begin, tile_.j.begin}.moved(site); }

    std::string name_;
    Partition partition_;
    int rank_;
    int part_;
    Patch tile_;
    std::vector<FileVertex> file_;
};

} // namespace torusbench
