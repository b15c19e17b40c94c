#pragma once

#include "base/field.hpp"
#include "base/numbering.hpp"
#include "base/parameters.hpp"
#include "machine/communicator.hpp"
#include "mesh/region.hpp"

#include <functional>

namespace torusbench::mesh {

/// The order that strides need. ICON's own loops get the grid's own order, which on a tile is the same.
constexpr PointOrder usual_order(Arrangement arrangement, bool has_tiles) {
    if (arrangement == Arrangement::ifirst) return PointOrder::per_orientation;
    return arrangement == Arrangement::nproma && !has_tiles ? PointOrder::file : PointOrder::per_vertex;
}

/// How a variant lays out a rank's fields. A table variant and its strided partner have the same one.
struct Storage {
    Arrangement arrangement = Arrangement::kfirst;
    PointOrder order = PointOrder::per_vertex;
    Index nproma = 1;
    Index lanes = 1;           ///< of the vectors that points lie in
    Bytes narrowest_value = 8; ///< of the case's fields

    /// Fields with as many points get the same layout, whatever their type.
    [[nodiscard]] Layout layout(Index points, Index levels) const {
        if (arrangement == Arrangement::ifirst) return ifirst_layout(points, levels, narrowest_value);
        return blocked_layout(points, levels, arrangement == Arrangement::nproma ? nproma : 1);
    }
    [[nodiscard]] Layout coefficient_layout(Index points, Index count) const {
        return lanes > 1 && arrangement == Arrangement::ifirst ? blocked_layout(points, count, lanes)
                                                               : layout(points, count);
    }
};

/// All that decides an index space.
struct SpaceChoice {
    Regions regions;
    Storage storage = {};
    int threads = 1;
    Extent block = {}; ///< of the cache blocks; 0 for none in that direction
    Index granule = 1; ///< the points that one thread and one kernel compute together
    std::uint64_t seed = 0;
    bool has_runs = false;      ///< on lists: points are ordered for strides, whether or not they are used
    bool has_no_tables = false; ///< on lists: every point is in a run, however short
    bool wraps = false;         ///< a tile is a whole torus, without a halo
    /// On lists: the ids of own points that are not stored, ascending.
    ByLocation<std::vector<Index>> skipped = {};
};

/// Some points that a rank knows, by ascending id.
struct Batch {
    std::vector<Index> ids;
    std::vector<Index> numbers; ///< in the rank's fields
};

/// A point's neighbours, as a kernel takes them.
struct Links {
    Neighbours numbers;        ///< a missing one is a point of zeros
    BySlot<std::int8_t> slots; ///< the grid's own for each, or `no_neighbour`
};

/// What an exchange works on.
struct Border {
    HaloPattern pattern;
    Batch halo; ///< without what absent ranks own
    Batch rim;  ///< the points that are in some halo
    Index absent_points = 0;
};

/// Consecutive points whose neighbours advance as along a row of a lattice.
struct StridedRun {
    Range points;
    /// Of the first point, by connectivity and slot. Where a vertex's points lie together, those of the others follow.
    std::vector<Index> neighbours;
};

/// Points that are computed together, with strides or through tables.
struct CacheBlock {
    std::vector<StridedRun> runs;
    std::vector<Range> rows;
};

/// Some of a region, for computing while an exchange is under way.
struct Portion {
    enum class Kind { whole, rim, interior };

    Kind kind = Kind::whole;
    std::vector<std::size_t> exchanged = {}; ///< regions
    bool rim_is_sent = false;                ///< else it reads what is received
};

/// The points of each thread. It writes them first, which puts their pages near it.
using Shares = std::vector<std::vector<Range>>;

Shares shares_of(Index points, int threads);
/// Each thread rewrites its part of a field.
void rewrite(const FieldView& field, const Shares& shares);

class Tile;

/// A rank's points in the order of memory, at each location. On a tile strides reach all of them, and on any other grid
/// they are listed. It keeps a reference to its domain.
class IndexSpace {
public:
    /// Of each point of a batch. `in_grid_order` keeps the grid's slots, and else they agree along a row.
    using LinksOf = std::function<std::vector<Links>(const Connectivity&, bool in_grid_order)>;
    using Visit = std::function<void(const Batch&, const LinksOf&)>;

    IndexSpace(const IndexSpace&) = delete;
    IndexSpace& operator=(const IndexSpace&) = delete;
    virtual ~IndexSpace() = default;

    /// The region of just the own points that are stored.
    [[nodiscard]] std::size_t own(Location location) const {
        return choice_.regions.size() - locations.size() + static_cast<std::size_t>(location);
    }

    /// Batches have the points of about so many vertices. They lie close together, or else in few rows.
    virtual void for_each_batch(std::size_t region, Index vertices, bool compact, const Visit& visit) const = 0;
    [[nodiscard]] virtual std::vector<Range> ranges(std::size_t region) const = 0;
    [[nodiscard]] virtual Shares shares(Location location) const = 0;
    /// Those of each thread, for a region that is computed.
    [[nodiscard]] virtual std::vector<std::vector<CacheBlock>> blocks(std::size_t region, const Portion& portion,
                                                                      bool strided) const = 0;
    /// Collective. It must be made before a portion that names the region.
    [[nodiscard]] virtual Border border(const machine::Communicator& ranks, std::size_t region) = 0;
    /// The points of that halo whose ranks are absent, so that no exchange fills them.
    [[nodiscard]] virtual Batch absent(std::size_t region) const = 0;
    /// Of the deepest point in any region.
    [[nodiscard]] virtual Index halo_depth() const = 0;

    [[nodiscard]] virtual const Tile* tile() const { return nullptr; }

protected:
    explicit IndexSpace(SpaceChoice choice);

    SpaceChoice choice_;
};

/// Where each of `wanted` stands in `in_grid`, which may name a neighbour twice.
BySlot<std::int8_t> slots_of(const Neighbours& wanted, Neighbours in_grid, int count);

} // namespace torusbench::mesh
