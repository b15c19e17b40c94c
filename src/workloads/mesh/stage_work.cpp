#include "workloads/mesh/work.hpp"

namespace torusbench {

Work stage_work(const Setup& setup, const Fields& fields, std::size_t stage, Portion portion) {
    const Stage& own = setup.recipe.stages[stage];
    const auto kernel_for = [&](Access access) {
        KernelChoice choice = setup.choice;
        choice.access = access;
        return own.stencil.kernel(setup.storage.arrangement, choice);
    };
    const Access access = setup.choice.access;
    const bool is_hybrid = access == Access::hybrid;
    return [kernel = kernel_for(is_hybrid || access == Access::periodic ? Access::strided : access),
            for_the_rest = is_hybrid ? kernel_for(Access::table) : nullptr, arguments = fields.arguments_of(own),
            blocks = fields.mesh().blocks(stage, portion)](int thread) {
        for (const Region& block : blocks[thread]) {
            kernel(arguments, block);
            if (for_the_rest != nullptr && !block.table_rows.empty()) for_the_rest(arguments, block);
        }
    };
}

} // namespace torusbench
