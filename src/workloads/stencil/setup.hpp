#pragma once

#include "base/arena.hpp"
#include "base/seeded.hpp"
#include "codegen/compiler.hpp"
#include "codegen/stencil.hpp"
#include "halo/strategies.hpp"
#include "harness/workload.hpp"
#include "machine/job.hpp"
#include "mesh/domain/box_domain.hpp"
#include "mesh/files/field_reader.hpp"

#include <memory>

namespace torusbench::workloads {

/// All that a planned stencil case has decided.
struct StencilSetup {
    Problem problem;
    std::shared_ptr<const codegen::Stencil> stencil;
    mesh::BoxDomain domain;
    std::shared_ptr<mesh::FieldReader> field_file; ///< none for seeded inputs
    bool times_halo = false;
    std::optional<codegen::Transformation> transformation = {};

    [[nodiscard]] ValueType type() const { return RealTypes(problem.precision).wp; }
    [[nodiscard]] codegen::Design design() const {
        return {to_text(problem.parameters.at("stencil")), *stencil, type(), transformation};
    }

    [[nodiscard]] mesh::BoxLayout layout() const {
        return {domain.size(), codegen::reach_of(stencil->reads()), type()};
    }
    /// Of all inputs, and of all outputs.
    [[nodiscard]] std::vector<FieldShape> shapes() const {
        return {layout().shape(std::ssize(stencil->inputs)), layout().shape(std::ssize(stencil->outputs))};
    }

    /// Only those that some read reaches, and only as deep.
    [[nodiscard]] std::vector<mesh::HaloSide> halo_sides() const;

    [[nodiscard]] Traffic traffic_of(Index points) const;

    /// Calls `visit(first point, length)` for a thread's rows, in pieces that stay in the cache.
    void for_each_row(int threads, int thread, const std::function<void(const Triple&, Index)>& visit) const;
};

/// A stencil's inputs at any point of the whole box: seeded, or from the field file. Only one thread may read a file.
class StencilInputs {
public:
    /// Checks the shapes of all that the file has of the stencil.
    explicit StencilInputs(const StencilSetup& setup);

    /// Before anything is read. Collective.
    void prepare(const machine::Job& job) const;

    [[nodiscard]] bool has_file() const { return file_ != nullptr; }

    /// From `first` on, and round the box in x, as a field of the case's type would hold them.
    [[nodiscard]] std::vector<double> read(std::size_t input, const Triple& first, Index count) const;

    /// Empty unless the file has this output.
    [[nodiscard]] std::vector<std::optional<double>> expected(std::size_t output, const Triple& first,
                                                              Index count) const;

    /// The narrowest that the file holds of the stencil's fields.
    [[nodiscard]] ValueType type_in_file() const { return type_in_file_; }

private:
    [[nodiscard]] mesh::NetcdfArray checked_array(const std::string& name);
    [[nodiscard]] std::vector<double> from_file(const mesh::NetcdfArray& array, const Triple& first, Index count) const;
    [[nodiscard]] std::vector<double> within_row(std::size_t input, const Triple& first, Index count) const;

    const StencilSetup& setup_;
    mesh::FieldReader* file_;
    std::vector<mesh::NetcdfArray> inputs_;
    std::vector<std::optional<mesh::NetcdfArray>> outputs_;
    ValueType type_in_file_ = ValueType::float64;
};

/// Of the box that a field file has this field on.
Triple size_in_field_file(const mesh::FieldReader& file, const std::string& field);

/// "u at x = 1, y = 2, z = 3 (from 0)", for the point `x` further on than `first`.
std::string position_of(const std::string& field, Triple first, std::size_t x = 0);

/// A rank's fields, numbered with the inputs first and then the outputs. Points count from the rank's first.
class StencilFields {
public:
    /// Inputs get their values, but not their halos. Each thread is the first to touch its own points.
    StencilFields(const StencilSetup& setup, int threads);

    [[nodiscard]] const mesh::BoxLayout& layout() const { return layout_; }
    /// All of them as one.
    [[nodiscard]] const FieldView& inputs() const { return arena_.fields()[0]; }
    [[nodiscard]] std::span<const std::byte> bytes() const { return arena_.bytes(); }
    [[nodiscard]] std::vector<NamedArray> arrays() const;

    /// Of each field's first point.
    [[nodiscard]] void* const* origins() const { return origins_.data(); }

    [[nodiscard]] std::vector<double> read(std::size_t field, const Triple& first, Index count) const;

    void poison_outputs() const;
    void rewrite_inputs() const;

    /// Collective.
    void write_file(const machine::Communicator& ranks, const std::string& path) const;

private:
    using RowWork = std::function<void(const Triple& first, Index count)>;

    void on_all_rows(const RowWork& work) const;
    [[nodiscard]] std::byte* address(std::size_t field, const Triple& point) const;
    void write(std::size_t field, const Triple& first, std::span<const double> values) const;

    const StencilSetup& setup_;
    int threads_;
    mesh::BoxLayout layout_;
    Arena arena_;
    std::vector<void*> origins_;
};

/// Evaluates the stencil on the inputs' own source, by their points in the whole box, so it needs no halo and no
/// layout. Throws if the stencil has no finite value somewhere.
harness::Verification verify_stencil(const StencilSetup& setup, const StencilFields& fields, int threads);

/// `library` holds the setup's compiled code. Collective.
std::unique_ptr<harness::Instance> build_stencil_instance(const machine::Job& job, const StencilSetup& setup,
                                                          std::shared_ptr<const codegen::Library> library,
                                                          const NamedStrategy& strategy);

std::vector<Parameter> transformation_parameters();

/// The same on all ranks. Register blocks are cut to the box, and cache blocks are whole register blocks.
std::variant<codegen::Transformation, harness::Refusal>
choose_transformation(const Case& wanted, const StencilSetup& setup, const machine::Job& job);

/// Puts the setup's transformation into the plan, as it was decided.
void describe_transformation(const StencilSetup& setup, const codegen::Transformation& how, int threads,
                             harness::Plan& plan);

} // namespace torusbench::workloads
