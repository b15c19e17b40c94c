#pragma once

#include "base/case.hpp"
#include "mesh/domain/index_space.hpp"

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

namespace torusbench::mesh {

struct GridSource;

/// How far beyond its own points a rank knows the grid.
struct Reach {
    // The depth of a listed part's halo, by what was shared out.
    Index around_vertices = 0;
    Index around_cells = 0;
    Index on_tile = 0;

    bool operator==(const Reach&) const = default;
};

/// Enough for these regions.
Reach reach_of(const Regions& regions);

/// The parts that the launched ranks run. A job may have more, whose ranks are absent.
struct LaunchedParts {
    std::vector<int> parts; ///< by rank, ascending; or the one that all ranks repeat
    int rank = 0;

    [[nodiscard]] int part_of(int any_rank) const { return parts[any_rank % parts.size()]; }
    [[nodiscard]] int own() const { return part_of(rank); }
    /// Where this rank gets a part's values from, unless that is absent.
    [[nodiscard]] std::optional<int> rank_of(int part) const {
        const auto found = std::ranges::lower_bound(parts, part);
        if (found == parts.end() || *found != part) return std::nullopt;
        return part == own() ? rank : static_cast<int>(found - parts.begin());
    }
};

/// A rank's share of a grid. Ids and slots are the grid's own: the file's, if it came from one.
class Domain {
public:
    Domain(const Domain&) = delete;
    Domain& operator=(const Domain&) = delete;
    virtual ~Domain() = default;

    /// The generator with its size, or the file's path.
    [[nodiscard]] const std::string& name() const { return name_; }
    // What results say of it beyond its name.
    [[nodiscard]] const Digests& digests() const { return digests_; }
    [[nodiscard]] const Values& details() const { return details_; }
    [[nodiscard]] bool is_lattice() const { return is_lattice_; }
    /// Whether the ranks' parts are tiles of that lattice, even if this one is listed.
    [[nodiscard]] bool has_tiles() const { return has_tiles_; }
    [[nodiscard]] bool has_absent_parts() const { return has_absent_parts_; }
    /// The location that was shared out. Around cells, halos are ICON's.
    [[nodiscard]] Location basis() const { return basis_; }
    [[nodiscard]] const LaunchedParts& launched() const { return launched_; }
    [[nodiscard]] Gaps gaps() const { return gaps_; }
    /// Of the whole grid.
    [[nodiscard]] const Counts& counts() const { return counts_; }
    /// False on the ranks that only repeat rank 0's points.
    [[nodiscard]] bool is_original() const { return launched_.rank < std::ssize(launched_.parts); }
    /// Throws if the grid's file has a wrong table that this one rests on.
    void check(const Connectivity& connectivity) const;

    /// Nothing if its points are listed.
    [[nodiscard]] virtual std::optional<Extent> tile() const { return std::nullopt; }
    /// Whether the grid's slots are those of `steps_of`.
    [[nodiscard]] virtual bool has_lattice_slots() const { return false; }
    [[nodiscard]] virtual Counts owned() const = 0;
    /// Up to `most` of them, ascending.
    [[nodiscard]] virtual std::vector<Index> owned_ids(Location location, Index most) const = 0;
    /// At most, by their owners' parts. It is exact for a region that has only a depth.
    [[nodiscard]] virtual std::map<int, Index> halo_owners(const Regions& regions, std::size_t region) const = 0;
    /// Their sum, with or without those of absent parts.
    [[nodiscard]] Index halo_points(const Regions& regions, std::size_t region, bool only_launched = false) const;
    /// Of vertices that lie in a line, and one after the other in memory.
    [[nodiscard]] virtual Index longest_row() const = 0;
    /// As the grid's own tables give them.
    [[nodiscard]] virtual Neighbours neighbours(const Connectivity& connectivity, Index id) const = 0;

    /// How many points an index space has, with halo and padding. This allocates nothing large.
    [[nodiscard]] virtual Counts sizes(const SpaceChoice& choice) const = 0;
    [[nodiscard]] virtual std::unique_ptr<IndexSpace> index_space(const SpaceChoice& choice) const = 0;

protected:
    explicit Domain(const GridSource& source);

private:
    LaunchedParts launched_;
    std::string name_;
    Digests digests_;
    Values details_;
    bool is_lattice_;
    bool has_tiles_;
    bool has_absent_parts_;
    Location basis_;
    Gaps gaps_;
    Counts counts_;
    Names faults_;
};

/// Keeps each grid of a run, so that a file is not read for every case. Asking is collective the first time.
class Domains {
public:
    /// A tile if the grid is cut into those, unless lists are asked for.
    std::shared_ptr<const Domain> get(const machine::Communicator& ranks, const Problem& problem, const Reach& reach,
                                      bool listed = false);

private:
    using Sharing = std::tuple<GridChoice, Mode, PartitionChoice, int>;

    struct Entry {
        Sharing sharing;
        Reach reach;
        std::shared_ptr<const Domain> domain;
    };

    std::vector<Entry> entries_;
};

} // namespace torusbench::mesh
