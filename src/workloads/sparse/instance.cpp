#include "workloads/sparse/instance.hpp"

#include "core/arena.hpp"
#include "kernels/flush.hpp"
#include "parallel/team.hpp"
#include "workloads/halo/checks.hpp"
#include "workloads/sparse/reference.hpp"
#include "workloads/step.hpp"
#include "workloads/storage.hpp"

#include <limits>
#include <utility>

namespace torusbench {
namespace {

class SparseInstance final : public Instance {
public:
    SparseInstance(const Job& job, SparseSetup setup, const NamedStrategy& strategy)
        : setup_(std::move(setup)), shares_(shares_of(setup_.domain->owned()[Location::vertex], job.threads)) {
        HaloFields exchanged{setup_.domain, Location::vertex, {"x"}, {}};
        job.world.together([&] {
            const ListedDomain& domain = *setup_.domain;
            vertices_ = domain.own_then_halo(Location::vertex, 1, setup_.ordering);
            arena_ = std::make_unique<Arena>(setup_.shapes());
            fill_vectors(job.threads);
            matrix_ = std::make_unique<SparseMatrix>(setup_.system, setup_.format, domain, vertices_,
                                                     std::span(arena_->fields()).subspan(2), job.threads);
            exchanged.views = {x()};
            exchanged.border = domain.border(Location::vertex, 1, vertices_);
        });
        step_ = {
            .name = "spmv",
            .threads = job.threads,
            .whole =
                [this](int thread) { matrix_->multiply(x().as<double>(), y().as<double>(), setup_.prefetch, thread); },
            .exchange = std::make_unique<FieldExchange>(job, std::move(exchanged), strategy),
            .exchanges_first = true};
        if (setup_.times_halo) return;
        step_.exchange->run();
        step_.exchange.reset();
    }

    void reset() override {
        if (step_.exchange) step_.exchange->rewrite_sent_values();
    }

    void flush() override { flush_from_caches(arena_->bytes()); }
    void rewrite_inputs() override { rewrite(x(), shares_); }

    void run(int calls) override {
        for (int call = 0; call < calls; ++call) step_.run(false);
    }

    Phases run_in_phases() override {
        Phases phases;
        step_.run_in_phases(false, phases);
        return phases;
    }

    Verdict verify() override {
        if (step_.exchange) {
            if (auto mismatch = verify_exchanges().mismatch) return {mismatch};
            poison_halo(step_.exchange->fields());
        }
        fill(y(), {0, y().layout.points}, std::numeric_limits<double>::quiet_NaN());
        run(1);
        Verdict verdict = compare_with_reference(setup_.system, *setup_.domain, vertices_, y().as<double>());
        verdict.details = {
            {"table_bytes_per_rank", matrix_->table_bytes()},
            {"matrix_bytes_per_rank", matrix_->table_bytes() + matrix_->entries() * Bytes{sizeof(double)}},
            {"stored_entries_per_rank", matrix_->entries()}};
        return verdict;
    }

    Verdict verify_exchanges() override { return {check_strategy(*step_.exchange).mismatch}; }

private:
    [[nodiscard]] const FieldView& x() const { return arena_->fields()[0]; }
    [[nodiscard]] const FieldView& y() const { return arena_->fields()[1]; }

    void fill_vectors(int threads) const {
        const SortedIds& ids = setup_.domain->part().points[Location::vertex].ids;
        on_each_thread(threads, [&](int thread) {
            const Range own = shares_[thread].front();
            fill(y(), own, 0);
            for (Index number = own.begin; number < own.end; ++number)
                for (Index stage = 0; stage < setup_.system.stages; ++stage)
                    x().as<double>()[x().layout.offset(number, stage)] =
                        setup_.system.x(ids[vertices_.points[number]], stage);
        });
    }

    SparseSetup setup_;
    Shares shares_;
    PointList vertices_;
    std::unique_ptr<Arena> arena_;
    std::unique_ptr<SparseMatrix> matrix_;
    Step step_;
};

} // namespace

std::vector<FieldShape> SparseSetup::shapes() const {
    const Index vertices = domain->owned()[Location::vertex];
    auto all = SparseMatrix::shapes(system, format, vertices);
    all.insert(all.begin(),
               {{ValueType::float64, kfirst_layout(vertices + domain->halo_points(Location::vertex, 1), system.stages)},
                {ValueType::float64, kfirst_layout(round_up(vertices, format.slice), system.stages)}});
    return all;
}

std::unique_ptr<Instance> build_sparse_instance(const Job& job, const SparseSetup& setup,
                                                const NamedStrategy& strategy) {
    return std::make_unique<SparseInstance>(job, setup, strategy);
}

} // namespace torusbench
