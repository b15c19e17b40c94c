#include "core/contains.hpp"
#include "workloads/mesh/tiling.hpp"
#include "workloads/mesh/work.hpp"

#include <iterator>
#include <memory>
#include <optional>

namespace torusbench {
namespace {

/// The first stage computes too little to hide the wait for its input, so the second fetches that for it.
const void* upcoming_input(const Setup& setup, const Fields& fields, std::size_t stage) {
    if (stage != 1 || setup.prefetch_rows == 0) return nullptr;
    const Variable& input = setup.recipe.stages[0].gathered.front();
    const Index rows = setup.recipe.fusion[0].after - setup.recipe.fusion[1].after + setup.prefetch_rows;
    const Index values = rows * fields.mesh().numbering(input.location).i_stride * setup.levels();
    return fields[Variables{input}].front().as<const std::byte>() + values * bytes_of(input.type);
}

/// One thread's calls of a stage's ordinary kernel, on a row at a time. An intermediate lives in a ring of rows.
class RowKernel {
public:
    RowKernel(const Setup& setup, const Fields& fields, std::size_t stage, int thread)
        : place_(setup.recipe.fusion[stage]), arguments_(fields.arguments_of(setup.recipe.stages[stage])) {
        const Stage& own = setup.recipe.stages[stage];
        KernelChoice choice = setup.choice;
        if (setup.is_in_ring(stage)) choice.stores = Stores::normal;
        kernel_ = own.stencil.kernel(Arrangement::kfirst, choice);
        arguments_.upcoming = upcoming_input(setup, fields, stage);

        const auto ring_of = [&](const Variable& field) -> std::optional<Numbering> {
            for (std::size_t n = 0; setup.is_in_ring(n); ++n)
                if (contains(setup.recipe.stages[n].outputs, field.name, &Variable::name)) {
                    Numbering ring = Tiling{setup}.ring(n);
                    ring.origin += thread * ring.size;
                    return ring;
                }
            return std::nullopt;
        };
        gathered_ring_ = ring_of(own.gathered.front());
        const auto note_rings = [&](const Variables& variables, Views views) {
            for (std::size_t n = 0; n < variables.size(); ++n)
                if (const auto ring = ring_of(variables[n]))
                    at_target_.push_back({views, n, (arguments_.*views)[n], *ring});
        };
        note_rings(own.local, &StencilArguments::local);
        note_rings(own.outputs, &StencilArguments::outputs);
    }

    [[nodiscard]] Index first_step(const Patch& block) const { return block.i.begin - place_.before - place_.after; }

    /// Computes what this stage must have when the last one does row `step` of the block.
    void run(const Patch& block, Index step) {
        if (step < first_step(block)) return;
        const Index i = step + place_.after;
        row_.patches.front() = {{i, i + 1}, block.grown(place_.before, place_.after).j};
        if (gathered_ring_) {
            arguments_.source = *gathered_ring_;
            arguments_.source.origin -= block.j.begin * gathered_ring_->j_stride;
        }
        // Kernels have one numbering for coefficients and fields, so a ring is moved to where its row would be.
        for (const InRing& field : at_target_) {
            const Index columns = field.ring.at({i, 0}) - arguments_.target.at({i, block.j.begin});
            (arguments_.*field.views)[field.n].data =
                field.whole.as<std::byte>() + columns * field.whole.layout.levels * bytes_of(field.whole.type);
        }
        kernel_(arguments_, row_);
    }

private:
    using Views = std::vector<FieldView> StencilArguments::*;

    struct InRing {
        Views views;
        std::size_t n;
        FieldView whole;
        Numbering ring;
    };

    FusedStage place_;
    StencilArguments arguments_;
    StencilKernel kernel_ = nullptr;
    std::optional<Numbering> gathered_ring_;
    std::vector<InRing> at_target_;
    Region row_{{Patch{}}, {}};
};

/// A rectangle, since each edge of a share costs work that the neighbouring share does too.
Patch rectangle_of(Patch patch, int threads, int thread) {
    constexpr Index enough_rows = 8;
    Range& side = patch.i.size() >= std::min(enough_rows * threads, patch.j.size()) ? patch.i : patch.j;
    const Range share = even_share(side.size(), threads, thread);
    side = {side.begin + share.begin, side.begin + share.end};
    return patch;
}

struct Worker {
    std::vector<RowKernel> stages;
    std::vector<Patch> blocks;
};

} // namespace

Work fused_work(const Setup& setup, const Fields& fields, Portion portion) {
    const auto workers = std::make_shared<std::vector<Worker>>(setup.threads);
    for (int thread = 0; thread < setup.threads; ++thread) {
        Worker& worker = (*workers)[thread];
        for (std::size_t stage = 0; stage < setup.recipe.stages.size(); ++stage)
            worker.stages.emplace_back(setup, fields, stage, thread);
        for (const Patch& patch : Tiling{setup}.patches(0, portion))
            std::ranges::copy(cut_into_blocks(rectangle_of(patch, setup.threads, thread), setup.block),
                              std::back_inserter(worker.blocks));
    }
    return [workers](int thread) {
        Worker& worker = (*workers)[thread];
        for (const Patch& block : worker.blocks)
            for (Index step = worker.stages.front().first_step(block); step < block.i.end; ++step)
                for (RowKernel& stage : worker.stages) stage.run(block, step);
    };
}

} // namespace torusbench
