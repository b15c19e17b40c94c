#include "machine/vector_unit.hpp"
#include "workloads/advection/setup.hpp"

#include <atomic>

namespace torusbench::workloads {
namespace {

/// A *band* is a row of blocks.
struct Blocks {
    explicit Blocks(const AdvectionSetup& setup)
        : layout(setup.stage == AdvectionStage::diagonals), bands(ceil_div(setup.height(), layout.height)),
          values(layout.lines(setup.block_x) * layout.height) {}

    AdvectionLayout layout;
    Index bands;
    Index values; ///< of each
};

/// A thread's bands in one column of blocks are one block of the wavefront.
class BlockMajorStepper final : public Stepper {
public:
    explicit BlockMajorStepper(const StepperParts& parts)
        : parts_(parts), setup_(parts.setup), blocks_(setup_), workers_(std::min<Index>(parts.threads, blocks_.bands)) {
    }

    [[nodiscard]] Range rows_of(int thread) const override {
        const Range bands = bands_of(thread);
        return {bands.begin * blocks_.layout.height, std::min(bands.end * blocks_.layout.height, setup_.height())};
    }

    [[nodiscard]] double& at(Index x, Index y) const override {
        const Index height = blocks_.layout.height;
        return block(x / setup_.block_x, y / height)[blocks_.layout.at(x % setup_.block_x, y % height)];
    }

    bool advance(Index steps) override {
        std::atomic<bool> moving = false;
        Index now = 0;
        const std::function<void(Index)> body = [&](Index n) {
            if (visit(n % setup_.columns(), bands_of(n / setup_.columns()), now, steps == now)) moving = true;
        };
        for (; steps > 0; steps -= now) {
            now = std::min(steps, setup_.steps_per_visit);
            if (!waves_.contains(now)) waves_[now] = waves_of(now);
            parts_.wavefront.run(waves_[now], body);
        }
        return moving;
    }

private:
    [[nodiscard]] Range bands_of(Index thread) const { return even_share(blocks_.bands, parts_.threads, thread); }
    [[nodiscard]] double* field(std::size_t n) const { return parts_.arena.fields()[n].as<double>(); }
    [[nodiscard]] double* block(Index column, Index band) const {
        return field(0) + (band * setup_.columns() + column) * blocks_.values;
    }

    [[nodiscard]] std::span<double> north(Index column, Index steps) const {
        const Range xs = setup_.column(column);
        return {field(1) + xs.begin * setup_.steps_per_visit, static_cast<std::size_t>(xs.size() * steps)};
    }

    [[nodiscard]] std::span<double> west(Index band, Index steps) const {
        const Index height = blocks_.layout.height;
        return {field(2) + band * height * setup_.steps_per_visit, static_cast<std::size_t>(height * steps)};
    }

    [[nodiscard]] halo::Waves waves_of(Index steps) const {
        halo::Flow flow;
        const Index columns = setup_.columns();
        const Range all =
            flow.add_blocks({columns, workers_, 1}, {}, [](const Triple& at) { return static_cast<int>(at[1]); });
        for (Index column = 0; column < columns; ++column)
            flow.add_face({north(column, steps),
                           {column, all.end - columns + column},
                           setup_.share.neighbour(1, -1),
                           setup_.share.neighbour(1, 1),
                           column});
        return flow.waves(parts_.threads);
    }

    [[nodiscard]] bool visit(Index column, Range bands, Index steps, bool tests) const {
        const machine::FlushedDenormals flushed;
        const auto from_north = north(column, steps);
        if (bands.begin == 0 && !setup_.share.neighbour(1, -1)) std::ranges::fill(from_north, AdvectionSetup::boundary);
        const Index height = blocks_.layout.height;
        const Index rows = setup_.height();
        bool moving = false;
        for (Index band = bands.begin; band < bands.end; ++band) {
            if (column == 0) std::ranges::fill(west(band, steps), AdvectionSetup::boundary);
            const double* next =
                band + 1 < bands.end ? block(column, band + 1) : block((column + 1) % setup_.columns(), bands.begin);
            moving |= (is_tracing() ? traced::advect_block : advect_block)(
                setup_.solver, blocks_.layout,
                {block(column, band), setup_.column(column).size(), std::min(height, rows - band * height), steps,
                 from_north.data(), west(band, steps).data(), next, tests});
        }
        return moving;
    }

    StepperParts parts_;
    const AdvectionSetup& setup_;
    Blocks blocks_;
    Index workers_;
    std::map<Index, halo::Waves> waves_; ///< by the steps of a visit
};

} // namespace

std::vector<FieldShape> block_major_shapes(const AdvectionSetup& setup) {
    const Blocks blocks(setup);
    return {doubles(blocks.bands * setup.columns() * blocks.values), doubles(setup.width() * setup.steps_per_visit),
            doubles(blocks.bands * blocks.layout.height * setup.steps_per_visit)};
}

std::unique_ptr<Stepper> block_major_stepper(const StepperParts& parts) {
    return std::make_unique<BlockMajorStepper>(parts);
}

} // namespace torusbench::workloads
