#include "codegen/compiler.hpp"
#include "machine/job.hpp"
#include "machine/vector_unit.hpp"
#include "workloads/reference.hpp"
#include "workloads/stencil/setup.hpp"
#include "workloads/step.hpp"

#include <limits>
#include <utility>

namespace torusbench::workloads {
namespace {

language::Accuracy accuracy_of(const StencilSetup& setup) {
    return {static_cast<double>(roundings_in(setup.stencil->program, 1)) * epsilon_of(setup.type()), setup.type()};
}

/// A variable along a piece of a row.
language::SharedRow row_of(const StencilSetup& setup, const StencilInputs& inputs, const language::Accuracy& accuracy,
                           std::size_t variable, const Triple& first, Index count) {
    const language::Variable& own = setup.stencil->program.variables[variable];
    if (!own.is_computed()) {
        const Names& names = setup.stencil->inputs;
        return row_of_input(
            own, inputs.read(std::ranges::find(names, own.name) - names.begin(), setup.domain.global(first), count));
    }
    const auto read = [&](const language::Node& node, const language::Row*) {
        return row_of(setup, inputs, accuracy, node.read.variable, moved(first, node.read.offset), count);
    };
    return evaluate(own.formula, {static_cast<std::size_t>(count), read}, accuracy);
}

Tolerance tolerance_of(const StencilSetup& setup, const StencilInputs& inputs) {
    const double own = accuracy_of(setup).tolerance;
    // Another program may also have added in another order.
    return {own, 4 * own * std::max(1.0, epsilon_of(inputs.type_in_file()) / epsilon_of(setup.type())), setup.type()};
}

/// One thread's part.
struct Check {
    Comparison comparison;
    language::Accuracy accuracy;
    std::optional<std::string> not_finite = {};

    void add(const StencilSetup& setup, const StencilInputs& inputs, const StencilFields& fields, const Triple& first,
             Index count) {
        const codegen::Stencil& stencil = *setup.stencil;
        const Triple global = setup.domain.global(first);
        for (std::size_t n = 0; n < stencil.outputs.size() && !comparison.verification.mismatch && !not_finite; ++n) {
            const auto position = [&](std::size_t x) { return position_of(stencil.outputs[n].name, global, x); };
            const auto row = row_of(setup, inputs, accuracy, stencil.outputs[n].variable, first, count);
            const std::vector<Exact>& exact = row->values;
            const auto wild =
                std::ranges::find_if_not(exact, [](const Exact& own) { return std::isfinite(own.value); });
            if (wild != exact.end())
                not_finite = position(wild - exact.begin());
            else
                comparison.add(fields.read(stencil.inputs.size() + n, first, count), exact,
                               inputs.expected(n, global, count), position);
        }
    }
};

/// The inputs go as one field, so that each sends only the sides that it needs, and all in one message.
HaloFields halo_fields_of(const StencilSetup& setup, const StencilFields& fields) {
    const auto describe = [&setup](std::size_t, Index id, Index) {
        const Triple& whole = setup.domain.whole();
        return position_of(setup.stencil->inputs[id / volume_of(whole)], point_in(whole, id % volume_of(whole)));
    };
    return {{fields.inputs()},
            describe,
            setup.domain.is_original(),
            setup.domain.border(setup.halo_sides(), fields.layout())};
}

class StencilInstance final : public StepInstance {
public:
    StencilInstance(const machine::Job& job, StencilSetup setup, std::shared_ptr<const codegen::Library> library,
                    const NamedStrategy& strategy)
        : job_(job), setup_(std::move(setup)), library_(std::move(library)) {
        StencilInputs(setup_).prepare(job);
        HaloFields exchanged;
        job.world.together([&] {
            if (job.threads > 1 && library_->has_own_openmp())
                throw failure("the compiler in CXX brings another OpenMP library than bench_mpi's, whose threads would "
                              "not be bound or counted. Unset CXX, or use one thread a rank");
            fields_ = std::make_unique<StencilFields>(setup_, job.threads);
            exchanged = halo_fields_of(setup_, *fields_);
        });
        // The generated code starts its threads itself.
        const auto work = [this, size = setup_.domain.size()](int) {
            const mesh::BoxLayout& layout = fields_->layout();
            library_->entry<codegen::StencilEntry>()(fields_->origins(), size.data(), layout.y_stride, layout.z_stride,
                                                     job_.threads);
        };
        set_steps(one_step({.name = "stencil", .whole = work},
                           std::make_unique<FieldExchange>(job, std::move(exchanged), strategy)),
                  setup_.times_halo);
    }

    void flush() override { machine::flush_from_caches(fields_->bytes()); }
    [[nodiscard]] std::vector<NamedArray> arrays() const override { return fields_->arrays(); }
    void rewrite_inputs() override { fields_->rewrite_inputs(); }
    void write_fields(const std::string& path) override { fields_->write_file(job_.world, path); }

private:
    void poison_results() override { fields_->poison_outputs(); }
    harness::Verification compare_with_reference() override { return verify_stencil(setup_, *fields_, job_.threads); }

    const machine::Job& job_;
    StencilSetup setup_;
    std::shared_ptr<const codegen::Library> library_;
    std::unique_ptr<StencilFields> fields_;
};

} // namespace

harness::Verification verify_stencil(const StencilSetup& setup, const StencilFields& fields, int threads) {
    const StencilInputs inputs(setup);
    if (inputs.has_file()) threads = 1;
    std::vector checks(threads, Check{{tolerance_of(setup, inputs), setup.problem.field_file}, accuracy_of(setup)});
    machine::on_each_thread(threads, [&](int thread) {
        Check own = checks[thread]; // off the others' cache lines
        setup.for_each_row(threads, thread,
                           [&](const Triple& first, Index count) { own.add(setup, inputs, fields, first, count); });
        checks[thread] = own;
    });

    harness::Verification all;
    for (const auto& [comparison, accuracy, not_finite] : checks) {
        if (not_finite)
            throw bad_input("the stencil divides by 0 or overflows in {} precision, for {}. Change it, or give other "
                            "inputs with --fields",
                            name_of(setup.problem.precision), *not_finite);
        const harness::Verification& own = comparison.verification;
        if (own.mismatch) return own;
        all.max_error = std::max(all.max_error, own.max_error);
        all.checksum += own.checksum;
        all.met_in_file += own.met_in_file;
    }
    return counted_once(all, setup.domain.is_original());
}

std::unique_ptr<harness::Instance> build_stencil_instance(const machine::Job& job, const StencilSetup& setup,
                                                          std::shared_ptr<const codegen::Library> library,
                                                          const NamedStrategy& strategy) {
    return std::make_unique<StencilInstance>(job, setup, std::move(library), strategy);
}

} // namespace torusbench::workloads
