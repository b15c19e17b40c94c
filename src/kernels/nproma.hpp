#pragma once

#include "kernels/stencil.hpp"

namespace torusbench {

/// ICON's loops. Everything is stored as (nproma, levels, blocks), and the table has two "levels" per slot:
/// the neighbour's index within its block, and the block. `loop_exchange` puts the level loop innermost.
template <class Stencil, bool loop_exchange>
void run_nproma(const StencilArguments& arguments, const Region& region) {
    constexpr int slots = slots_of<Stencil>;
    const Operands<Stencil> operands(arguments);
    const Index levels = operands.levels;
    const Index nproma = arguments.target_layout().block;

    for (const Range rows : region.table_rows)
        for (Index block = rows.begin / nproma; block * nproma < rows.end; ++block) {
            const Index start = block * nproma;
            const Index first = std::max<Index>(rows.begin - start, 0);
            const Index last = std::min(rows.end - start, nproma);
            const auto* table = arguments.table.as<const EntryOf<Stencil>>() + start * 2 * slots;
            const auto weights_of = [&](Index n) TORUSBENCH_INLINE_LAMBDA {
                return operands.coefficients_at(start * Stencil::coefficients + n, nproma, start * slots + n, nproma);
            };
            const auto neighbours_of = [&](Index n) TORUSBENCH_INLINE_LAMBDA {
                return array_of<slots>([&](Index slot) TORUSBENCH_INLINE_LAMBDA {
                    return table[2 * slot * nproma + n] + table[(2 * slot + 1) * nproma + n] * nproma * levels;
                });
            };

            if constexpr (loop_exchange) {
                for (Index n = first; n < last; ++n) {
                    const auto weights = weights_of(n);
                    const auto neighbours = neighbours_of(n);
                    TORUSBENCH_INDEPENDENT
                    for (Index level = 0; level < levels; ++level)
                        operands.compute(weights, neighbours, level * nproma, start * levels + level * nproma + n,
                                         level);
                }
            } else {
                for (Index level = 0; level < levels; ++level) {
                    TORUSBENCH_INDEPENDENT
                    for (Index n = first; n < last; ++n)
                        operands.compute(weights_of(n), neighbours_of(n), level * nproma,
                                         start * levels + level * nproma + n, level);
                }
            }
        }
}

} // namespace torusbench
