#include "machine/job.hpp"
#include "machine/vector_unit.hpp"
#include "workloads/advection/setup.hpp"

#include <atomic>

namespace torusbench::workloads {
namespace {

constexpr Index line = cache_line / sizeof(double);

/// The boundary lies in a cache line before each row. An odd number of lines spreads the rows over the cache's sets.
Index stride_of(const AdvectionSetup& setup) { return ((ceil_div(setup.width(), line) + 1) | 1) * line; }

class RowMajorStepper final : public Stepper {
public:
    explicit RowMajorStepper(const StepperParts& parts)
        : parts_(parts), setup_(parts.setup), stride_(stride_of(setup_)),
          bands_(std::min<Index>(parts.threads, setup_.height())) {
        for (const FieldView& field : parts.arena.fields()) {
            double* origin = arrays_.emplace_back(field.as<double>() + stride_ + line);
            machine::on_each_thread(parts.threads, [&](int thread) {
                for (Index y = rows_of(thread).begin; y < rows_of(thread).end; ++y)
                    origin[y * stride_ - 1] = AdvectionSetup::boundary;
            });
            std::ranges::fill(row(origin, -1, {0, setup_.width()}), AdvectionSetup::boundary);
            waves_.push_back((setup_.solver == Solver::jacobi ? jacobi_flow(origin) : gauss_seidel_flow(origin))
                                 .waves(parts.threads));
        }
    }

    [[nodiscard]] Range rows_of(int thread) const override {
        return even_share(setup_.height(), parts_.threads, thread);
    }
    [[nodiscard]] double& at(Index x, Index y) const override { return arrays_[current_][y * stride_ + x]; }

    bool advance(Index steps) override {
        std::atomic<bool> moving = false;
        bool tests = false;
        const auto next = [&] { return (current_ + 1) % arrays_.size(); };
        const std::function<void(Index)> body = [&](Index block) {
            if (setup_.solver == Solver::jacobi && --block < 0) return; // the first only sends
            const machine::FlushedDenormals flushed;
            const Block points{setup_.column(block % setup_.columns()),
                               rows_of(static_cast<int>(block / setup_.columns()))};
            if ((is_tracing() ? traced::advect_rows : advect_rows)(arrays_[current_], arrays_[next()], stride_, points,
                                                                   tests))
                moving = true;
        };
        for (Index step = 1; step <= steps; ++step, current_ = next()) {
            tests = step == steps;
            parts_.wavefront.run(waves_[current_], body);
            parts_.wavefront.finish();
        }
        return moving;
    }

private:
    [[nodiscard]] std::span<double> row(double* origin, Index y, Range xs) const {
        return {origin + y * stride_ + xs.begin, static_cast<std::size_t>(xs.size())};
    }

    void add_faces(halo::Flow& flow, double* origin, Index column, Index top_block, Index sending_block) const {
        const Range xs = setup_.column(column);
        flow.add_face({row(origin, -1, xs), {top_block}, setup_.share.neighbour(1, -1), {}, column});
        flow.add_face(
            {row(origin, setup_.height() - 1, xs), {sending_block}, {}, setup_.share.neighbour(1, 1), column});
    }

    [[nodiscard]] halo::Flow gauss_seidel_flow(double* origin) const {
        halo::Flow flow;
        const Index columns = setup_.columns();
        const Range blocks =
            flow.add_blocks({columns, bands_, 1}, {}, [](const Triple& block) { return static_cast<int>(block[1]); });
        for (Index column = 0; column < columns; ++column)
            add_faces(flow, origin, column, column, blocks.end - columns + column);
        return flow;
    }

    /// No band waits for another, and the old last row leaves before any runs.
    [[nodiscard]] halo::Flow jacobi_flow(double* origin) const {
        halo::Flow flow;
        const Index sending = flow.add_block({}, 0);
        for (int band = 0; band < bands_; ++band) flow.add_block({sending}, band);
        add_faces(flow, origin, 0, sending + 1, sending);
        return flow;
    }

    StepperParts parts_;
    const AdvectionSetup& setup_;
    Index stride_;
    Index bands_;
    std::vector<double*> arrays_;
    std::vector<halo::Waves> waves_; ///< of a step from each array
    std::size_t current_ = 0;
};

} // namespace

std::vector<FieldShape> row_major_shapes(const AdvectionSetup& setup) {
    std::vector shapes(setup.solver == Solver::jacobi ? 2 : 1, doubles(stride_of(setup) * (setup.height() + 1)));
    return shapes;
}

std::unique_ptr<Stepper> row_major_stepper(const StepperParts& parts) {
    return std::make_unique<RowMajorStepper>(parts);
}

} // namespace torusbench::workloads
