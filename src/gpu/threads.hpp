#pragma once

#include "gpu/tasks.hpp"
#include "kernels/stencils/nabla4.hpp"

namespace torusbench::gpu {

// What one thread does at its place. These compile for the host too, where the tests run them.

struct TableNeighbours {
    explicit TableNeighbours(const StencilArguments& arguments)
        : table(arguments.table.as<const std::int32_t>()), slot_stride(arguments.table.layout.level_stride) {}

    [[nodiscard]] TORUSBENCH_INLINE std::int32_t of(Index edge, const Triple& /*place*/, int slot) const {
        return load_unchanging(table + slot * slot_stride + edge);
    }

    const std::int32_t* table;
    Index slot_stride;
};

struct StridedNeighbours {
    static constexpr int kinds = kinds_of(Location::edge);

    explicit StridedNeighbours(const StencilArguments& arguments)
        : row_stride(static_cast<std::int32_t>(arguments.source.i_stride)) {
        for (int kind = 0; kind < kinds; ++kind)
            std::ranges::transform(Nabla4<double, double>::steps[kind], of_first[kind].begin(), [&](const Site& step) {
                return static_cast<std::int32_t>(arguments.source.at(step));
            });
    }

    [[nodiscard]] TORUSBENCH_INLINE std::int32_t of(Index /*edge*/, const Triple& place, int slot) const {
        const auto row = static_cast<std::uint32_t>(place[1]);
        const std::uint32_t kind = row % kinds;
        // An index that is not constant would move the array out of the registers.
        const std::int32_t first = kind == 0 ? of_first[0][slot] : kind == 1 ? of_first[1][slot] : of_first[2][slot];
        return first + static_cast<std::int32_t>(row / kinds) * row_stride + static_cast<std::int32_t>(place[0]);
    }

    std::array<std::array<std::int32_t, 4>, kinds> of_first{}; ///< of the first vertex's edges
    std::int32_t row_stride;
};

/// With `has_loop`, it keeps an edge's neighbours and coefficients over several levels.
template <class Stencil, class Neighbours, bool has_loop>
struct Nabla4Thread {
    using Real = typename Stencil::Real;

    explicit Nabla4Thread(const Nabla4Task& task)
        : operands(task.arguments), neighbours(task.arguments), edges(task.edges),
          levels_per_thread(task.levels_per_thread), source_stride(task.arguments.gathered[0].layout.level_stride),
          target_stride(task.arguments.target_layout().level_stride) {}

    TORUSBENCH_INLINE void operator()(const Triple& place) const {
        const Index edge = edges.first + place[1] * edges.pitch + place[0];
        Index level = has_loop ? place[2] * levels_per_thread : place[2];
        if (place[0] >= edges.length || edge >= edges.end || level >= operands.levels) return;

        const auto vertices = array_of<slots_of<Stencil>>([&](int slot) { return neighbours.of(edge, place, slot); });
        const Index in_block = edge & (lanes - 1);
        const Real* first = operands.coefficients + (edge - in_block) * Stencil::coefficients + in_block;
        const auto weights = array_of<Stencil::coefficients>([&](int n) { return load_unchanging(first + n * lanes); });
        const auto value_at = [&](Index at) {
            const auto results = operands.evaluate(
                weights,
                [&](const auto* field, int slot) -> Real {
                    return load_unchanging(field + at * source_stride + vertices[slot]);
                },
                [&](const auto* field) -> Real { return load_unchanging(field + at * target_stride + edge); },
                [&](const Real* values) { return values[at]; });
            return static_cast<typename Stencil::Output>(results[0]);
        };
        auto* column = operands.outputs[0] + edge;

        if constexpr (has_loop) {
            // Each level's loads are under way before the first store waits for any.
            constexpr int together = 4;
            const Index end = std::min(level + levels_per_thread, operands.levels);
            TORUSBENCH_NO_UNROLL
            for (; level + together <= end; level += together) {
                const auto values = array_of<together>([&](int n) { return value_at(level + n); });
                TORUSBENCH_UNROLL
                for (int n = 0; n < together; ++n) column[(level + n) * target_stride] = values[n];
            }
            TORUSBENCH_NO_UNROLL
            for (; level < end; ++level) column[level * target_stride] = value_at(level);
        } else {
            column[level * target_stride] = value_at(level);
        }
    }

    Operands<Stencil> operands;
    Neighbours neighbours;
    EdgeRows edges;
    Index levels_per_thread;
    Index source_stride;
    Index target_stride;
};

struct StreamThread {
    StreamTask task;

    TORUSBENCH_INLINE void operator()(const Triple& place) const {
        const Index line = StreamTask::values_per_thread * task.block[0];
        const Index in_line = StreamTask::values_per_thread * place[0];
        const double* from = task.input + place[2] * task.reads * line + in_line;
        double* to = task.output + place[2] * task.writes * line + in_line;
        std::array<double, 2> sum{};
#ifdef __CUDA_ARCH__
#pragma unroll 4
#endif
        for (Index n = 0; n < task.reads; ++n) {
            const auto pair = load_pair(from + n * line);
            sum = {sum[0] + pair[0], sum[1] + pair[1]};
        }
        TORUSBENCH_NO_UNROLL
        for (Index n = 0; n < task.writes; ++n) store_pair(sum, to + n * line, task.stores);
    }

private:
    TORUSBENCH_INLINE static std::array<double, 2> load_pair(const double* from) {
#ifdef __CUDA_ARCH__
        const double2 pair = __ldg(reinterpret_cast<const double2*>(from));
        return {pair.x, pair.y};
#else
        return {from[0], from[1]};
#endif
    }

    TORUSBENCH_INLINE static void store_pair(const std::array<double, 2>& pair, double* to,
                                             [[maybe_unused]] Stores stores) {
#ifdef __CUDA_ARCH__
        // An assignment would become two narrow stores.
        if (stores == Stores::streaming)
            __stcs(reinterpret_cast<double2*>(to), {pair[0], pair[1]});
        else
            __stwb(reinterpret_cast<double2*>(to), {pair[0], pair[1]});
#else
        to[0] = pair[0];
        to[1] = pair[1];
#endif
    }
};

/// Calls `start(launch, thread)` for each launch of the task.
template <class Start>
void for_each_launch(const StreamTask& task, Start start) {
    for (const Launch& launch : launches_over(task.places(), task.block)) start(launch, StreamThread{task});
}

template <class Start>
void for_each_launch(const Nabla4Task& task, Start start) {
    const auto with_neighbours = [&]<class Stencil, class Neighbours>() {
        for (const Launch& launch : launches_over(task.places(), task.block))
            if (task.levels_per_thread > 1)
                start(launch, Nabla4Thread<Stencil, Neighbours, true>(task));
            else
                start(launch, Nabla4Thread<Stencil, Neighbours, false>(task));
    };
    in_precision<Nabla4>(task.precision, [&]<class Stencil>(Stencil) {
        if (task.access == Access::table)
            with_neighbours.template operator()<Stencil, TableNeighbours>();
        else
            with_neighbours.template operator()<Stencil, StridedNeighbours>();
    });
}

} // namespace torusbench::gpu
