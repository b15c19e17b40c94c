#pragma once

#include "base/box.hpp"
#include "base/field.hpp"
#include "base/numbering.hpp"
#include "base/parameters.hpp"
#include "base/placement.hpp"

#include <cstdint>
#include <map>
#include <string>

namespace torusbench {

enum class Mode { partition, replicate };

/// Into how many parts these ranks cut a grid.
constexpr int parts_of(Mode mode, int ranks) { return mode == Mode::partition ? ranks : 1; }
enum class CacheState { warm, cold, step };

/// In the order of the enumerators.
inline Names mode_names() { return {"partition", "replicate"}; }
inline Names precision_names() { return {"double", "mixed", "single"}; }
inline Names cache_state_names() { return {"warm", "cold", "step"}; }

inline std::string name_of(Mode mode) { return mode_names()[static_cast<std::size_t>(mode)]; }
inline std::string name_of(Precision precision) { return precision_names()[static_cast<std::size_t>(precision)]; }
inline std::string name_of(CacheState state) { return cache_state_names()[static_cast<std::size_t>(state)]; }

struct GridChoice {
    enum class Kind { torus, tile, file, plane, sphere, box };

    Kind kind = Kind::torus;
    Extent extent;    ///< of the torus, the plane or each rank's tile; for sphere:RnBk, n and k
    std::string path; ///< of the file
    // With neither, a box has its workload's default size.
    Triple size = {};
    Bytes footprint = 0; ///< of each rank

    bool operator==(const GridChoice&) const = default;
};

/// How a grid of triangles is cut into parts.
struct PartitionChoice {
    enum class Kind { by_grid, tiles, metis, icon, file };

    Kind kind = Kind::by_grid;
    std::string file = {}; ///< of the cells' owners, as FILE or FILE:VARIABLE

    bool operator==(const PartitionChoice&) const = default;
};

/// In the order of the enumerators, but for a file.
inline Names partition_names() { return {"auto", "tiles", "metis", "icon"}; }
inline std::string name_of(const PartitionChoice& partition) {
    return partition.file.empty() ? partition_names()[static_cast<std::size_t>(partition.kind)] : partition.file;
}

/// Of the contents of a case's inputs, by the option or parameter that names each.
using Digests = std::map<std::string, std::string>;

/// What is computed. Cases with the same problem form a group.
struct Problem {
    std::string workload;
    GridChoice grid;
    Mode mode = Mode::partition;
    Index levels = 0;
    Precision precision = Precision::all_double;
    std::uint64_t seed = 0;
    std::string field_file; ///< empty for seeded inputs
    CacheState cache = CacheState::warm;
    Bytes state_bytes = 0; ///< of other data that `step` sweeps; 0 until the model's is known
    Load load = {};
    Values parameters = {}; ///< the workload's own
    bool has_levels = true;
    bool is_wavefront = false;
    bool cache_is_default = false;
    Bytes model_state_bytes = 0; ///< if no size was given: the model's state, of which `state_bytes` may be a part
    std::string field_digest = {};
    PartitionChoice partition = {};
    int job_ranks = 0; ///< of the job that the launched ranks stand in for; 0 if they are the whole of it
};

/// What `--halo` calls filling halos only once, before timing.
inline constexpr const char* no_halo = "none";
/// The strategy that the others are compared with.
inline constexpr const char* icon_halo = "icon";
/// The parameter that trades a program's exchanges between stages for redundant work on a deeper halo.
inline constexpr const char* recompute_parameter = "recompute";

struct Case {
    Problem problem;
    std::string variant;
    Values parameters; ///< the variant's and the problem's
    std::string halo = no_halo;
    Names changed = {}; ///< the variant's parameters that are not at their default

    [[nodiscard]] bool times_halo() const { return halo != no_halo; }

    [[nodiscard]] Index integer(const std::string& name) const { return std::get<Index>(parameters.at(name)); }
    [[nodiscard]] Index integer_or(const std::string& name, Index if_automatic) const {
        return parameters.at(name) == Value(automatic) ? if_automatic : integer(name);
    }
    [[nodiscard]] const std::string& choice(const std::string& name) const {
        return std::get<std::string>(parameters.at(name));
    }
};

/// What one call must do, whichever variant does it.
struct Traffic {
    Index points = 0;
    Bytes read = 0;
    Bytes written = 0;
    Index flops = 0;
    Bytes constant = 0; ///< the part of `read` that no model step changes

    [[nodiscard]] Bytes bytes() const { return read + written; }
};

/// The ways to reach memory that a miss counter may tell apart.
enum class Move { load, prefetched_load, store, streaming_store };

inline std::string name_of(Move move) {
    return Names{"loads", "prefetched loads", "stores", "streaming stores"}[static_cast<std::size_t>(move)];
}

// The three ways to change ICON, as a case's details name them.
inline constexpr const char* keep_layout = "keep-layout";
inline constexpr const char* convert_layout = "convert";
inline constexpr const char* change_layout = "change-layout";

/// How a variant relates to the others, so that reports parse no names. Empty where there is none.
struct Lineage {
    std::string baseline;        ///< the like-for-like partner
    std::string parent;          ///< the variant that is one step nearer to production code
    std::string change;          ///< that step, in a word
    std::string stands_for = {}; ///< the production code, if the variant is its model
    std::string proviso = {};    ///< on which a gain over that code rests, if it comes from another layout
};

} // namespace torusbench
