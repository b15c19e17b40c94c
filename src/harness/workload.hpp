#pragma once

#include "base/case.hpp"
#include "base/error.hpp"
#include "base/parameters.hpp"
#include "base/phase.hpp"
#include "base/tracing.hpp"
#include "machine/job.hpp"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace torusbench::harness {

/// One rank's check of its outputs.
struct Verification {
    std::optional<std::string> mismatch; ///< the first wrong point
    double max_error = 0;                ///< relative to the size of the output's terms
    double checksum = 0;                 ///< this rank's part
    Index met_in_file = 0;               ///< how many expected values of a field file were compared
    Values details = {};                 ///< what no plan can know
    bool is_like_parent = false;         ///< on all ranks: what sets the variant apart came to nothing on this grid
};

/// A case that is ready to run, and all that the sampler sees of it. It owns its memory.
/// Every rank has one, and calls `verify` and `write_fields` together with the others.
class Instance {
public:
    Instance() = default;
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;
    virtual ~Instance() = default;

    /// Untimed, before each call, if the plan says that calls consume their input. It must be harmless otherwise.
    virtual void reset() {}

    /// Drops its arrays from all caches.
    virtual void flush() = 0;

    /// Writes anew, with the same values, the inputs that a model would just have computed.
    virtual void rewrite_inputs() = 0;

    /// For the cache model.
    [[nodiscard]] virtual std::vector<NamedArray> arrays() const { return {}; }

    /// Returns when all calls are done.
    virtual void run(int calls) = 0;

    /// A co-runner goes through its calls stage by stage, and may begin at any.
    [[nodiscard]] virtual int stages() const { return 1; }
    virtual void run_stage(int /*stage*/) { run(1); }

    /// One call, timed phase by phase, if the plan says that it has phases.
    virtual Phases run_in_phases() { return {}; }

    /// If the plan overlaps: one call that does not. Gives its seconds in exchanges.
    virtual double run_without_overlap() { return 0; }

    /// Poisons the outputs, calls `run`, and compares every point with the reference.
    virtual Verification verify() = 0;

    /// After the samples, if the plan communicates: the check of what may wear out, such as a strategy's buffers.
    virtual Verification verify_exchanges() { return verify(); }

    /// Writes the inputs and the outputs of the last call as a field file.
    virtual void write_fields(const std::string& path) {
        throw bad_input("this workload has no fields to write to '{}'", path);
    }
};

/// What a case would take on this rank. Making a plan allocates nothing large.
struct Plan {
    std::string grid; ///< as results name it
    Digests digests;
    Values parameters; ///< the case's, with `auto` decided
    Values details;
    std::optional<Lineage> lineage; ///< if for this case it is not the variant's
    Traffic traffic;
    Bytes intermediates = 0; ///< what a call writes and reads again, beyond its traffic
    std::vector<Move> moves = {Move::load, Move::store};
    Bytes memory = 0;
    double device_share = 0; ///< of its GPU's memory, with that of the other ranks there
    bool communicates = false;
    bool consumes_input = false;
    bool has_phases = false;
    bool overlaps = false;
    bool is_users_code = false; ///< it is tried before any file is written, and verified again after its samples
    // What `tune` prunes by.
    Bytes reused = 0; ///< what a thread's cache block counts on finding in a cache again; 0 if it has no blocks
    Values clipped;   ///< the parameters that act like these values, such as a block that is larger than the tile
    /// If it runs on a GPU: the loops that compete to be its limit there.
    std::function<std::vector<Plan>()> device_limits;
    /// For `--emit`, if its code is generated. Throws unless it exists in the language of that path.
    std::function<std::string(const std::string& path)> source;
    std::function<std::unique_ptr<Instance>()> build; ///< collective; may throw `CannotRunHere`

    [[nodiscard]] bool is_on_device() const { return device_limits != nullptr; }
};

/// Why a variant cannot run this case on this machine.
struct Refusal {
    std::string reason;
    bool of_combination = false; ///< of listed values, which the product makes though nobody asked for it
};

using Planned = std::variant<Plan, Refusal>;

struct PlannedCase {
    Case planned;
    Lineage lineage;
    Plan plan;
    bool is_stored = false; ///< by the run that this one resumes; it is measured only as the others' partner
};

/// Cases that differ only in variant, its parameters or halo strategy, and the loops that compete to be their limit.
struct Group {
    std::vector<PlannedCase> cases;
    std::vector<Plan> limits;
    std::optional<Plan> corunner = {};
    std::optional<Plan> state = {}; ///< sweeps the other data of a model step

    [[nodiscard]] const Problem& problem() const { return cases.front().planned.problem; }
};

/// Streams on one thread of rank 0, whose misses are known.
struct KnownStreams {
    std::map<Move, Plan> cold;        ///< at least twice the L3
    std::map<std::string, Plan> warm; ///< loads, by the level that holds them; at least twice the level before
};

struct Variant {
    std::string name;
    std::string summary;
    Lineage lineage;
    std::vector<Parameter> parameters;
    /// Collective. Bad input is an error, and what only this variant cannot do is a refusal.
    std::function<Planned(const Case&, const machine::Job&)> plan;
    // Whether it runs without --variant.
    bool is_main_on_lattices = true;
    bool is_main_elsewhere = true;
    /// Why this build or node cannot run it at all. It needs no MPI.
    std::optional<std::string> (*obstacle)() = nullptr;
    bool is_on_device = false;
    std::string file = {};      ///< of a user's kernel, whose baseline is the variant that it came from
    Values also_main_with = {}; ///< the main set has it once more with these, unless --set names them
};

struct Workload {
    std::string name;
    std::string summary;
    std::vector<Variant> variants;
    /// What `--footprint` counts for each vertex of a tile.
    std::function<Bytes(const Problem&)> bytes_per_vertex = {};
    /// How many levels a field file has, if it tells. None if the workload has no field files.
    std::function<std::optional<Index>(const std::string& path)> levels_in = {};
    /// What `--halo` takes. None if the variants are the strategies themselves.
    Names halos = {};
    std::string default_halo = no_halo;
    /// They change what is computed, so that each value makes a group of its own.
    std::vector<Parameter> parameters = {};
    bool has_levels = true;
    bool is_mesh_program = false;
    std::string file = {};     ///< that it was read from
    bool is_cartesian = false; ///< it takes `--size` in the place of a grid, and has field files without levels
    bool is_wavefront = false; ///< its ranks pass faces in a pipeline, and it has no field files

    /// Compiles a user's kernel file, if the workload takes any. Collective.
    std::function<Variant(const std::string& path, const machine::Job&)> variant_in = {};
    /// Which main set a problem gets; that of lattices in tiles, if empty. Collective.
    std::function<bool(const Problem&, const machine::Job&)> is_on_lattice = {};
    /// The other data of the model that it is part of, on this rank. With it, the default cache is `step`. Collective.
    std::function<Bytes(const Problem&, const machine::Job&)> model_state = {};
};

/// For a workload that exists only in double.
inline std::optional<Refusal> refusal_of_precision(const Problem& problem) {
    if (problem.precision == Precision::all_double) return std::nullopt;
    return Refusal{problem.workload + " exists only in double", true};
}

} // namespace torusbench::harness
