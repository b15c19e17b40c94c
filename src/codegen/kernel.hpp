#pragma once

#include "codegen/variants.hpp"
#include "language/schedule.hpp"

#include <memory>

namespace torusbench::codegen {

/// A mesh program that is ready for any variant.
struct MeshProgram {
    /// Throws unless the text is one. `file` is for errors.
    MeshProgram(std::string own_name, std::string_view text, const std::string& file);

    std::string name;
    language::Program program;
    language::Schedule schedule;
    /// By variable: a fused variant keeps only some rows of it. So it does of an output that it computes beyond a
    /// thread's share.
    std::vector<bool> is_in_ring;
    std::vector<std::size_t> nest_of; ///< each variable that is stored
    bool is_built_in = false;
    bool has_studies = false; ///< of tables, which only the built-in nabla4 has
    bool is_substep = false;  ///< all of one, so that its arrays are the whole of the state

    [[nodiscard]] bool suits(const MeshVariant& variant) const {
        return (has_studies || !variant.is_study()) && (!variant.is_fused || schedule.stages.size() > 1);
    }
};

/// A file of `src/programs`.
struct BuiltInText {
    const char* name;
    const char* text;
};

std::span<const BuiltInText> built_in_programs();
std::span<const BuiltInText> built_in_stencils();
MeshProgram built_in_program(const BuiltInText& file);
/// A file of `src/codegen/prelude`, without the lines that only a header needs.
std::string prelude(std::string_view name);

enum class Language { cxx, fortran };

/// What a kernel looks its neighbours up in.
enum class Tables {
    stored,  ///< a table for each connectivity that the program names
    chased,  ///< for a derived one, the shorter tables that it comes from
    composed ///< one table for two linear stages
};

/// All that decides a loop's code.
struct KernelChoice {
    const MeshVariant* variant = nullptr;
    Precision precision = Precision::all_double;
    mesh::Gaps gaps = mesh::Gaps::none;
    bool has_lattice_slots = true;
    bool loop_exchange = false;
    bool has_long_indices = false;
    bool has_e2ecv = false;            ///< the slots' coefficients are found through a table too
    std::optional<Language> file = {}; ///< of the kernel file that it is in, if any
    bool is_listed = false;            ///< on a lattice too, where strides then miss some points
    Tables tables = Tables::stored;

    [[nodiscard]] RealTypes types() const;
    [[nodiscard]] bool has_tables() const {
        return !variant->has_strides() ||
               (variant->access == Access::hybrid && (gaps != mesh::Gaps::none || is_listed));
    }
    [[nodiscard]] bool chases(const mesh::Connectivity& table) const {
        return tables == Tables::chased && mesh::chain_of(table);
    }
    /// Else set-up sorts each point's neighbours, with their coefficients.
    [[nodiscard]] bool has_grid_slots() const { return has_lattice_slots || tables == Tables::chased; }
    /// Whether its coefficients lie together in one array, and not each input in its own.
    [[nodiscard]] bool packs() const {
        return !file || variant->is_simd() || variant->access == Access::gtfn || has_e2ecv;
    }
    /// Whether one call takes all blocks, and starts the threads itself.
    [[nodiscard]] bool is_as_in_icon() const {
        return file == Language::fortran && variant->arrangement == Arrangement::nproma;
    }
};

struct Gather {
    const mesh::Connectivity* connectivity = nullptr;
    std::size_t ring = 0; ///< unless 0, it leads into the rings of this nest, counted from 1
    bool operator==(const Gather&) const = default;
};

/// An array that a kernel takes.
struct Argument {
    enum class Kind {
        field,
        constant, ///< a param, or an input that has no location or only slots
        has,      ///< by slot
        order,    ///< by the grid's slot: the kernel's
        id,
        table,
        index, ///< ICON's two tables
        block,
        patterns,
        e2ecv,
        coefficients, ///< a formula's presets, together
        per_level
    };

    Kind kind = Kind::field;
    std::size_t variable = 0; ///< or the loop whose presets it has
    int slot = 0;             ///< of an input that has slots and levels, or 1 for the narrow coefficients
    bool is_gathered = false; ///< a field that is read both ways comes twice, since a fused variant moves one
    Gather gather = {};

    /// What set-up fills it with. A kernel file has none for its coefficients, which it computes itself.
    std::vector<int> presets = {};
    Index rows = 0; ///< of coefficients and `per_level`

    [[nodiscard]] bool is_table() const { return kind >= Kind::table && kind <= Kind::block; }
    [[nodiscard]] bool is_scalar(const language::Program& program) const {
        return kind == Kind::constant && !program.variables[variable].shape.location &&
               !program.variables[variable].shape.level;
    }
    [[nodiscard]] ValueType type(const language::Program& program, const KernelChoice& choice) const;
    /// Whether it is the same array.
    bool operator==(const Argument& other) const {
        return kind == other.kind && variable == other.variable && slot == other.slot &&
               is_gathered == other.is_gathered && gather == other.gather;
    }
};

struct Composition;

/// The code of a loop, or of a kernel file's nest of them, and the arrays that it takes.
struct Kernel {
    Kernel() = default;
    /// No name from the program's text is in its sources.
    Kernel(const MeshProgram& program, const language::Loop& loop, const KernelChoice& choice);
    /// For another formula of the loop's stores.
    Kernel(const MeshProgram& program, const language::Loop& loop, const KernelChoice& choice,
           language::Formula own_formula);

    [[nodiscard]] std::size_t position_of(const Argument& argument) const {
        return std::ranges::find(arguments, argument) - arguments.begin();
    }

    language::Formula formula;
    std::vector<std::size_t> stores;
    std::vector<Argument> arguments;
    std::vector<Gather> gathers; ///< in the order of a run's neighbours
    /// With tables and with strides. Each is empty unless the variant uses it, and defines `kernel`.
    std::array<std::string, 2> sources;
    std::shared_ptr<const Composition> composition; ///< if it does the work of an earlier nest too
};

/// By nest and loop. A nest has none if it is composed into its readers.
using Kernels = std::vector<std::vector<Kernel>>;

Kernels kernels_of(const MeshProgram& program, const KernelChoice& choice);

/// The array that a term reads, which has no operands or is a load. Nothing if it is a number, `k` or `levels`.
std::optional<Argument> argument_of(const MeshProgram& program, const KernelChoice& choice, const language::Term& term);
Gather gather_of(const MeshProgram& program, const KernelChoice& choice, const language::Read& read);
/// Those by which a variant finds these neighbours.
std::vector<Argument> tables_of(const KernelChoice& choice, const Gather& gather);
/// The three arrays for a formula's presets.
std::vector<Argument> arrays_of_presets(const language::Formula& formula, std::size_t loop);

const char* cxx_name_of(ValueType type);
/// A pointer, unless it is a scalar.
std::string cxx_type_of(const language::Program& program, const KernelChoice& choice, const Argument& argument,
                        bool is_written);

/// What a kernel file calls things.
struct Naming {
    std::size_t loop = 0; ///< within its nest
    std::function<std::string(const Argument&)> of_argument;
    /// Empty if the program has no name for it.
    std::function<std::string(int term, int copy)> of_term;
};

/// The source of one of a kernel's two ways, as traversals.cpp writes it.
std::string traverse(const MeshProgram& program, const language::Loop& loop, const KernelChoice& choice,
                     const Kernel& kernel, bool strided, const Naming* naming = nullptr);
/// Defines `prepare`, which computes a kernel file's presets.
std::string preparation(const MeshProgram& program, const language::Loop& loop, const KernelChoice& choice,
                        const Kernel& kernel, const Naming& naming);

/// What the sources of the variant gtfn need.
std::string gtfn_includes();

/// A file that needs nothing else, and exports a kernel as `entry_name`.
std::string standalone(const std::string& source, const MeshVariant& variant);

inline constexpr const char* entry_name = "torusbench_entry";

std::uint64_t digest_of(std::string_view source);

} // namespace torusbench::codegen
