#include "machine/job.hpp"
#include "machine/vector_unit.hpp"
#include "workloads/advection/setup.hpp"

namespace torusbench::workloads {
namespace {

std::vector<FieldShape> shapes_of(const AdvectionSetup& setup) {
    return setup.stage == AdvectionStage::plain ? row_major_shapes(setup) : block_major_shapes(setup);
}

/// Plain Jacobi has no pipeline, which a blocking send would make of it.
bool is_asynchronous(const AdvectionSetup& setup) {
    return setup.stage >= AdvectionStage::asynchronous ||
           (setup.stage == AdvectionStage::plain && setup.solver == Solver::jacobi);
}

/// More than a visit, and few enough to leave the values uneven.
Index random_steps(const AdvectionSetup& setup) { return std::clamp<Index>(setup.steps_per_visit + 1, 3, 40); }

class AdvectionInstance final : public harness::Instance {
public:
    AdvectionInstance(const machine::Job& job, const AdvectionSetup& setup)
        : setup_(setup), threads_(job.threads), arena_(shapes_of(setup)),
          wavefront_(job, setup.share.is_shared(), is_asynchronous(setup)),
          stepper_((setup.stage == AdvectionStage::plain ? row_major_stepper : block_major_stepper)(
              {setup_, arena_, wavefront_, threads_})) {}

    void reset() override {
        fill([](Index, Index) { return 0.0; });
        trace(arena_.fields().front().data, arena_.fields().front().bytes());
    }
    void flush() override { machine::flush_from_caches(arena_.bytes()); }
    void rewrite_inputs() override { reset(); }
    [[nodiscard]] std::vector<NamedArray> arrays() const override {
        return arena_.named(setup_.stage == AdvectionStage::plain ? Names{"solution", "solution"}
                                                                  : Names{"solution", "face data", "face data"});
    }

    void run(int calls) override {
        for (int call = 0; call < calls; ++call) solve();
    }

    Phases run_in_phases() override {
        return wavefront_.phases_of("steps", [&] { solve(); });
    }

    harness::Verification verify() override {
        const auto mismatch = verify_exchanges().mismatch;
        reset();
        const Index steps = solve();
        if (mismatch) return {mismatch};
        if (steps != setup_.steps)
            return {fmt::format("it {} after {} steps, but the closed form converges after {}",
                                steps < setup_.steps ? "stops" : "still runs", std::min(steps, setup_.steps),
                                setup_.steps)};
        harness::Verification verification = compare_with_solution(setup_, *stepper_);
        verification.details = {{"steps", steps}};
        return verification;
    }

    harness::Verification verify_exchanges() override {
        fill([&, first = setup_.share.origin()[1]](Index x, Index y) { return random_start(setup_, x, first + y); });
        wavefront_.finish_with_any(stepper_->advance(random_steps(setup_)));
        return compare_after_random_start(setup_, *stepper_, random_steps(setup_));
    }

private:
    void fill(const std::function<double(Index, Index)>& value) {
        machine::on_each_thread(threads_, [&](int thread) {
            for_each_point({Range{0, setup_.width()}, stepper_->rows_of(thread), Range{0, 1}},
                           [&](const Triple& point) { stepper_->at(point[0], point[1]) = value(point[0], point[1]); });
        });
    }

    /// Gives the steps. A wrong solver, which might never converge, ends a test later than a right one.
    Index solve() {
        Index steps = setup_.check_every;
        while (wavefront_.finish_with_any(stepper_->advance(setup_.check_every)) && steps <= setup_.steps)
            steps += setup_.check_every;
        return steps;
    }

    AdvectionSetup setup_;
    int threads_;
    Arena arena_;
    halo::Wavefront wavefront_;
    std::unique_ptr<Stepper> stepper_;
};

} // namespace

Bytes advection_memory(const AdvectionSetup& setup) {
    const Bytes of_reference = 2 * (random_steps(setup) + 2) * setup.width() * Bytes{sizeof(double)};
    return Arena::bytes_for(shapes_of(setup)) + of_reference;
}

std::unique_ptr<harness::Instance> build_advection_instance(const machine::Job& job, const AdvectionSetup& setup) {
    return job.world.made_together([&] { return std::make_unique<AdvectionInstance>(job, setup); });
}

} // namespace torusbench::workloads
