#pragma once

#include "base/arena.hpp"
#include "base/seeded.hpp"
#include "codegen/kernel.hpp"
#include "codegen/prelude/arguments.hpp"
#include "halo/strategies.hpp"
#include "harness/workload.hpp"
#include "mesh/domain/domain.hpp"
#include "mesh/files/field_reader.hpp"
#include "workloads/gpu.hpp"
#include "workloads/mesh/convert_kernel.hpp"
#include "workloads/mesh/own_file.hpp"

// The parts of a mesh workload. workload.cpp plans a case as a `Setup`, from which instance.cpp builds the rest.
namespace torusbench::workloads::on_mesh {

using codegen::Access;
using codegen::Argument;
using codegen::Kernel;
using codegen::MeshProgram;
using codegen::MeshVariant;
using language::Variable;

/// The inputs of a problem by global id, seeded or from its field file. It does not communicate, so a
/// reference that reads through it depends on no halo exchange.
class Inputs {
public:
    /// Throws unless the file, if there is one, has the inputs in the shape of the grid, and any of the outputs too.
    Inputs(const MeshProgram& program, const Problem& problem, const mesh::Domain& domain,
           std::shared_ptr<mesh::FieldReader> file);

    /// Before anything is read. Collective.
    void prepare(const machine::Job& job) const;

    /// A row's values at ascending `ids`, rounded to the input's type. Rows are as `language::Surroundings` has them.
    [[nodiscard]] std::vector<double> read(std::size_t input, Index row, std::span<const Index> ids) const;
    /// What the field file expects of an output, and nothing where that is missing. Empty if it has none.
    [[nodiscard]] std::vector<std::optional<double>> expected(std::size_t output, Index row,
                                                              std::span<const Index> ids) const;
    /// Whether the file holds any of them as floats.
    [[nodiscard]] bool has_floats() const;

private:
    [[nodiscard]] std::vector<double> gather(const mesh::NetcdfArray& array, Index row,
                                             std::span<const Index> ids) const;

    const language::Program* program_;
    const mesh::Domain* domain_;
    RealTypes types_;
    Index levels_;
    Seeded seeded_;
    std::shared_ptr<mesh::FieldReader> file_;
    std::map<std::size_t, mesh::NetcdfArray> arrays_;
};

/// How many levels a field file has, unless none of the program's variables there has any.
std::optional<Index> levels_in_field_file(const MeshProgram& program, const std::string& path);

/// Which of a rank's points have values.
struct Presence {
    std::map<std::size_t, Index> values; ///< by output
    /// The points that are not computed at all: no output has a value there, and nothing is gathered from there.
    ByLocation<std::vector<Index>> skipped;
};

Presence presence_of(const MeshProgram& program, const mesh::Domain& domain, Index levels);

/// What the interpreter has found on one domain. Each round builds its cases anew, and it takes far longer than that.
struct KnownValues {
    /// Outputs that were right, by a digest of their bits and of the problem.
    std::map<std::uint64_t, harness::Verification> passed;
    /// The columns that absent ranks would send, by the problem's digest, the variable and the point's id.
    std::map<std::pair<std::uint64_t, std::size_t>, std::map<Index, std::vector<double>>> of_absent_ranks;
};

/// An array that an instance holds. Loops that need the same one have the same key for it.
struct Array {
    std::string key;
    FieldShape shape;
    std::optional<Location> location; ///< if it goes by the index space
    std::string name = {};            ///< for users
};

/// When several stages go through a strip together, a row at a time.
struct Fusion {
    std::vector<Range> groups; ///< of stages, with no exchange between them
    // By variable.
    std::vector<bool> is_in_ring;
    std::vector<bool> is_kept; ///< in its whole field too, for the outputs, an exchange or a later group

    // These hold on a lattice, and roughly elsewhere.
    std::vector<Index> rows; ///< by nest: how many its rings keep
    Index lead = 0;          ///< how many rows a group's first nest is ahead of its last
    Index margin = 0;        ///< of a ring's rows, on each side of the strip
};

Fusion fusion_of(const MeshProgram& program, const language::Extents& extents);

/// Those of a thread, for one group of fused stages.
struct Rings {
    Rings(std::span<const FieldShape> shapes, Names own_names) : arena(shapes), names(std::move(own_names)) {}

    Arena arena;
    Names names;
};

/// A field that a call converts from or to ICON's layout.
struct Converted {
    Array own;
    Array model;
    std::vector<std::size_t> regions;
    bool is_output = false;
};

/// All that decides what an instance of a mesh workload holds and runs.
struct Setup {
    static constexpr Index most_patterns = Index{1} << 16; ///< of a compressed table

    Case wanted;
    std::shared_ptr<const MeshProgram> program;
    codegen::KernelChoice choice;
    std::shared_ptr<const codegen::Kernels> kernels;
    language::Extents extents;
    std::shared_ptr<const mesh::Domain> domain;
    std::shared_ptr<const Presence> presence;
    std::shared_ptr<KnownValues> known;
    Inputs inputs;
    mesh::SpaceChoice space;

    std::shared_ptr<const OwnKernel> own = {}; ///< then each nest has one kernel
    Fusion fusion = {};
    std::optional<std::size_t> chased_cells = {}; ///< the region that chased tables lead through
    bool streams = false;
    Bytes prefetch = 0;
    Index prefetch_rows = 0; ///< of the input of fused stages
    Counts sizes = {};       ///< they follow from the rest
    /// Where the inputs and outputs live, if each call converts them.
    std::optional<mesh::SpaceChoice> model = {};
    Counts model_sizes = {};

    [[nodiscard]] const MeshVariant& variant() const { return *choice.variant; }
    [[nodiscard]] const std::vector<language::Nest>& nests() const { return program->schedule.nests; }
    [[nodiscard]] const Variable& variable(std::size_t n) const { return program->program.variables[n]; }
    [[nodiscard]] RealTypes types() const { return choice.types(); }
    [[nodiscard]] Index levels() const { return wanted.problem.levels; }
    [[nodiscard]] Index levels_of(std::size_t n) const { return variable(n).shape.level ? levels() : 1; }
    [[nodiscard]] bool overlaps() const {
        return wanted.parameters.contains("overlap") && wanted.integer("overlap") == 1;
    }
    [[nodiscard]] bool is_in_ring(std::size_t n) const { return variant().is_fused && fusion.is_in_ring[n]; }
    [[nodiscard]] bool has_field(std::size_t n) const { return !is_in_ring(n) || fusion.is_kept[n]; }
    /// The owned points, without those that are skipped.
    [[nodiscard]] Counts computed() const;
    /// About how many go in a batch: few enough to need little memory beside the fields, or to stay in the cache.
    [[nodiscard]] Index vertices_per_batch(bool compact) const;

    /// Of a strip, in vertices.
    [[nodiscard]] Index row_length() const;
    /// Whether what a kernel has by the slots of this table is sorted to fit its neighbours, and not in the grid's
    /// order.
    [[nodiscard]] bool is_sorted_for(const language::Formula& formula, const mesh::Connectivity* table) const;
    [[nodiscard]] std::string name_of_variable(std::size_t n) const {
        return variable(n).name.empty() ? program->program.label(n) : variable(n).name;
    }
    /// A variable's whole field, which is never a ring.
    [[nodiscard]] Array field(std::size_t n) const;
    /// It is empty if the kernel does not use it, and for rings and the tables into them.
    [[nodiscard]] Array array_of(Location location, const Kernel& kernel, const Argument& argument) const;
    [[nodiscard]] std::vector<Converted> converted() const;
    [[nodiscard]] std::vector<Array> arrays() const;
    [[nodiscard]] std::vector<FieldShape> shapes() const;
};

/// The entries of each, by point and slot.
using ComposedTables = std::map<const mesh::Connectivity*, std::vector<std::int32_t>>;

/// An instance's arrays, with its inputs, coefficients and tables filled in.
class Arrays {
public:
    explicit Arrays(const Setup& setup);

    [[nodiscard]] mesh::IndexSpace& space() const { return *space_; }
    [[nodiscard]] const FieldView& operator[](const Array& array) const { return by_key_.at(array.key); }
    [[nodiscard]] const FieldView& field(std::size_t variable) const { return (*this)[setup_.field(variable)]; }
    // Where the model finds the outputs.
    [[nodiscard]] const mesh::IndexSpace& model_space() const { return model_space_ ? *model_space_ : *space_; }
    [[nodiscard]] const FieldView& model_field(std::size_t variable) const;
    [[nodiscard]] const std::vector<Conversion>& conversions() const { return conversions_; }
    [[nodiscard]] const ComposedTables& composed() const { return composed_; }
    [[nodiscard]] const Arena& arena() const { return arena_; }
    /// Of a compressed table. Past the limit, the table is of no use.
    [[nodiscard]] Index patterns() const { return patterns_; }

    /// Fills all that a call computes with NaN.
    void poison_results() const;

private:
    void compose(std::size_t nest, const Kernel& kernel);
    void set_up_conversions();

    const Setup& setup_;
    std::unique_ptr<mesh::IndexSpace> space_;
    std::unique_ptr<mesh::IndexSpace> model_space_;
    std::vector<Conversion> conversions_;
    Arena arena_;
    std::map<std::string, FieldView> by_key_;
    ComposedTables composed_;
    Index patterns_ = 0;
};

/// Gives the halos of intermediates what absent ranks would send, from the interpreter.
void fill_from_absent_ranks(const Setup& setup, const Arrays& arrays);
/// Compares every owned point of the outputs with the interpreter, and with the field file's outputs if it has any.
harness::Verification verify_outputs(const Setup& setup, const Arrays& arrays);
/// Writes a case's inputs and outputs in the grid's own numbering. Collective.
void write_field_file(const machine::Communicator& ranks, const std::string& path, const Setup& setup,
                      const Arrays& arrays);

/// The compiled kernels by nest and loop, with tables and with strides.
struct Functions {
    std::vector<std::vector<std::array<kernel::Function*, 2>>> of_loop;
    std::vector<kernel::Function*> preparations = {};   ///< by nest, of a user's kernel; each may be null
    std::vector<std::shared_ptr<const void>> libraries; ///< which hold them
};

/// A kernel with all that it is called with.
struct Call {
    struct Bound {
        kernel::Arguments arguments;
        std::vector<void*> arrays;
        std::size_t nest = 0;
        std::vector<std::vector<std::int32_t>> tables = {}; ///< into rings or of stretches, for just this call
    };

    kernel::Function* function;
    std::shared_ptr<const Bound> bound;
    std::vector<kernel::Run> runs;
    std::shared_ptr<const std::vector<Index>> neighbours = {};
    std::vector<std::int32_t> ranges = {}; ///< what Fortran takes in the place of the runs
    Index count = std::ssize(runs);

    void operator()() const {
        function(bound->arguments, ranges.empty() ? runs.data() : reinterpret_cast<const kernel::Run*>(ranges.data()),
                 count);
    }
};

/// By thread.
using Calls = std::vector<std::vector<Call>>;

/// Where kernels find an array.
using Placement = std::function<void*(const FieldView&)>;

/// The arguments of one loop, with all fields in the index space's numbering.
Call::Bound bound_of(const Setup& setup, const Arrays& arrays, std::size_t nest, std::size_t loop,
                     const Placement& place);
std::shared_ptr<const Call::Bound> shared(Call::Bound bound);
Call call_on(kernel::Function* function, std::shared_ptr<const Call::Bound> bound,
             std::span<const mesh::StridedRun> runs);

/// One stage, in cache blocks or for a GPU.
Calls stage_calls(const Setup& setup, const Arrays& arrays, const Functions& functions, std::size_t stage,
                  const mesh::Portion& portion, const Placement& place);
/// A group of stages for a portion of its results, so that the intermediates stay in the cache. It adds their rings.
Calls fused_calls(const Setup& setup, const Arrays& arrays, const Functions& functions, Range stages,
                  mesh::Portion::Kind portion, std::vector<std::unique_ptr<Rings>>& rings);

/// Those that compute a user's kernel's coefficients.
Calls preparing_calls(const Setup& setup, const Arrays& arrays, const Functions& functions);

/// Runs `work`, which makes these calls of a user's kernel, and says what it wrote that it must not.
std::optional<std::string> stray_write(const Setup& setup, const Arrays& arrays, const Calls& calls, bool prepares,
                                       const std::function<void()>& work);

/// Allocates and fills the arrays. `strategy` is the one to time, if the case times one. Collective.
std::unique_ptr<harness::Instance> build_instance(const machine::Job& job, const Setup& setup, Functions functions,
                                                  const NamedStrategy& strategy);
std::unique_ptr<harness::Instance> build_gpu_instance(const machine::Job& job, const Setup& setup, Functions functions,
                                                      const gpu::Device& device);

} // namespace torusbench::workloads::on_mesh
