#include "base/arena.hpp"
#include "machine/job.hpp"
#include "machine/vector_unit.hpp"
#include "workloads/reference.hpp"
#include "workloads/spmv/matrix.hpp"
#include "workloads/step.hpp"

#include <iterator>
#include <limits>
#include <utility>

namespace torusbench::workloads {
namespace {

using ExactBlock = std::array<Exact, most_stages>;

ExactBlock exact_at(const KroneckerSystem& system, const mesh::Domain& domain, Index vertex) {
    std::vector<Index> columns{vertex};
    for (const Index edge : domain.neighbours(mesh::v2e, vertex))
        if (edge != mesh::no_neighbour)
            std::copy_n(domain.neighbours(mesh::e2v, edge).begin(), 2, std::back_inserter(columns));
    sort_unique(columns);

    ExactBlock y{};
    for (Index stage = 0; stage < system.stages; ++stage) {
        Exact sum;
        for (const Index column : columns) sum = sum + system.j(vertex, column) * Exact(system.x(column, stage));
        for (Index row = 0; row < system.stages; ++row)
            y[row] = y[row] + system.s[stage][row] * Exact(system.x(vertex, stage)) + system.t[stage][row] * sum;
    }
    return y;
}

class SparseInstance final : public StepInstance {
public:
    SparseInstance(const machine::Job& job, SparseSetup setup, const NamedStrategy& strategy)
        : setup_(std::move(setup)), shares_(mesh::shares_of(setup_.domain->owned()[Location::vertex], job.threads)) {
        const mesh::Domain& domain = *setup_.domain;
        const auto space = job.world.made_together([&] { return domain.index_space(setup_.space); });
        HaloFields exchanged;
        job.world.together([&] {
            vertices_ = Vertices(*space, 0);
            arena_ = std::make_unique<Arena>(setup_.shapes());
            fill_vectors(job.threads, space->absent(0));
            matrix_ = std::make_unique<SparseMatrix>(setup_.system, setup_.format, domain, vertices_,
                                                     std::span(arena_->fields()).subspan(2), job.threads);
            exchanged = fields_on(domain, Location::vertex, {"x"}, {x()});
        });
        exchanged.border = space->border(job.world, 0);
        const auto work = [this](int thread) {
            matrix_->multiply(x().as<double>(), y().as<double>(), setup_.prefetch, thread);
        };
        set_steps(one_step({.name = "spmv", .threads = job.threads, .whole = work},
                           std::make_unique<FieldExchange>(job, std::move(exchanged), strategy)),
                  setup_.times_halo);
    }

    void flush() override { machine::flush_from_caches(arena_->bytes()); }
    [[nodiscard]] std::vector<NamedArray> arrays() const override {
        return arena_->named({"x", "y", "row starts", "columns", "values"});
    }
    void rewrite_inputs() override { mesh::rewrite(x(), shares_); }

private:
    void poison_results() override { fill(y(), {0, y().layout.points}, std::numeric_limits<double>::quiet_NaN()); }

    harness::Verification compare_with_reference() override {
        harness::Verification verification = verify_product(setup_.system, *setup_.domain, vertices_, y().as<double>());
        verification.details = {
            {"table_bytes_per_rank", matrix_->table_bytes()},
            {"matrix_bytes_per_rank", matrix_->table_bytes() + matrix_->entries() * Bytes{sizeof(double)}},
            {"stored_entries_per_rank", matrix_->entries()}};
        return verification;
    }

    [[nodiscard]] const FieldView& x() const { return arena_->fields()[0]; }
    [[nodiscard]] const FieldView& y() const { return arena_->fields()[1]; }

    void fill_vectors(int threads, const mesh::Batch& absent) const {
        const auto fill_x = [&](Index number) {
            for (Index stage = 0; stage < setup_.system.stages; ++stage)
                x().as<double>()[x().layout.offset(number, stage)] = setup_.system.x(vertices_.ids[number], stage);
        };
        machine::on_each_thread(threads, [&](int thread) {
            const Range own = shares_[thread].front();
            fill(y(), own, 0);
            for (Index number = own.begin; number < own.end; ++number) fill_x(number);
        });
        std::ranges::for_each(absent.numbers, fill_x);
    }

    SparseSetup setup_;
    mesh::Shares shares_;
    Vertices vertices_;
    std::unique_ptr<Arena> arena_;
    std::unique_ptr<SparseMatrix> matrix_;
};

} // namespace

harness::Verification verify_product(const KroneckerSystem& system, const mesh::Domain& domain,
                                     const Vertices& vertices, const double* y) {
    // An assembled row adds up to seven terms for each stage.
    const double tolerance = static_cast<double>(8 * system.stages) * std::numeric_limits<double>::epsilon();
    Comparison comparison({tolerance}, "");
    for (Index number = 0; number < domain.owned()[Location::vertex] && !comparison.verification.mismatch; ++number) {
        const Index vertex = vertices.ids[number];
        comparison.add(
            {y + number * system.stages, y + (number + 1) * system.stages}, exact_at(system, domain, vertex), {},
            [&](std::size_t stage) { return fmt::format("y at vertex {}, stage {} (both from 0)", vertex, stage); });
    }
    return counted_once(comparison.verification, domain.is_original());
}

std::vector<FieldShape> SparseSetup::shapes() const {
    const Index vertices = domain->owned()[Location::vertex];
    auto all = SparseMatrix::shapes(system, format, vertices);
    all.insert(all.begin(),
               {{ValueType::float64, kfirst_layout(vertices + domain->halo_points(space.regions, 0), system.stages)},
                {ValueType::float64, kfirst_layout(round_up(vertices, format.slice), system.stages)}});
    return all;
}

std::unique_ptr<harness::Instance> build_sparse_instance(const machine::Job& job, const SparseSetup& setup,
                                                         const NamedStrategy& strategy) {
    return std::make_unique<SparseInstance>(job, setup, strategy);
}

} // namespace torusbench::workloads
