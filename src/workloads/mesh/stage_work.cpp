#include "workloads/mesh/work.hpp"

#include <utility>

namespace torusbench {

Work stage_work(const Setup& setup, const Fields& fields, std::size_t stage, const std::vector<Patch>& patches) {
    const Stage& own = setup.recipe.stages[stage];
    StencilArguments arguments = fields.arguments_of(own);
    std::vector<std::vector<Region>> blocks(setup.threads);
    for (int thread = 0; thread < setup.threads; ++thread)
        for (const Patch& patch : patches) {
            const auto share = share_of(patch, setup.threads, thread);
            if (setup.block == Extent{}) {
                blocks[thread].push_back(region_of(share, arguments.target));
                continue;
            }
            for (const Patch& piece : share)
                for (const Patch& block : cut_into_blocks(piece, setup.block))
                    blocks[thread].push_back(region_of({&block, 1}, arguments.target));
        }
    return [kernel = own.stencil.kernel(setup.storage.arrangement, setup.choice), arguments = std::move(arguments),
            blocks = std::move(blocks)](int thread) {
        for (const Region& block : blocks[thread]) kernel(arguments, block);
    };
}

} // namespace torusbench
