#include "core/arena.hpp"
#include "gpu/threads.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"
#include "support/gpu_threads.hpp"

namespace torusbench::testing {

TEST_CASE("launches give each place one thread, also past the size of CUDA's grids") {
    Dice dice(4);
    std::vector<std::pair<Triple, Triple>> shapes{
        {{3, 65'536, 1}, {2, 1, 1}}, {{131'071, 1, 2}, {2, 1, 3}}, {{5, 0, 5}, {1, 1, 1}}};
    const auto triple = [&](Index most) { return Triple{dice.roll(1, most), dice.roll(1, most), dice.roll(1, most)}; };
    while (shapes.size() < 20) shapes.emplace_back(triple(20), triple(8));
    for (const auto& shape : shapes) {
        const Triple& places = shape.first;
        CAPTURE(size_text(places), size_text(shape.second));
        std::vector<int> threads(volume_of(places));
        for (const gpu::Launch& launch : gpu::launches_over(places, shape.second))
            run_threads(launch, [&](const Triple& place) {
                if (place[0] < places[0] && place[1] < places[1] && place[2] < places[2])
                    ++threads[number_in(places, place)];
            });
        CHECK(std::ranges::count(threads, 1) == volume_of(places));
    }
}

TEST_CASE("the threads at ragged ends write nothing, and the others what the CPU's kernel does") {
    Dice dice(5);
    for (int n = 0; n < 40; ++n) {
        const Extent tile{dice.roll(1, 6), dice.roll(1, 40)};
        const Index levels = dice.roll(1, 14);
        const Numbering vertices = number_tile(tile, Location::vertex, 1, PointOrder::per_orientation, gpu::lanes);
        const Numbering edges = number_tile(tile, Location::edge, 0, PointOrder::per_orientation, gpu::lanes);
        const auto ifirst = [](Index points, Index count) {
            return FieldShape{ValueType::float64, ifirst_layout(points, count, 8)};
        };
        const FieldShape on_vertices = ifirst(vertices.size, levels);
        const FieldShape on_edges = ifirst(edges.size, levels + 3); // with room for a thread that goes too far
        const Arena arena(std::vector{on_vertices, on_vertices, on_edges, on_edges, on_edges, ifirst(edges.size, 10),
                                      FieldShape{ValueType::float64, blocked_layout(edges.size, 10, gpu::lanes)},
                                      FieldShape{ValueType::int32, ifirst_layout(edges.size, 4, 8)}});
        auto fields = arena.fields();
        for (const int input : {0, 1, 2, 5})
            std::generate_n(fields[input].as<double>(), fields[input].layout.size(),
                            [&] { return static_cast<double>(dice.roll(1, 99)); });
        for (const int on_edge : {2, 3, 4}) fields[on_edge].layout.levels = levels;
        const std::vector patches{whole(tile)};
        for (const Site& site : sites_in(patches, Location::edge))
            for (int row = 0; row < 10; ++row) {
                const auto at = [&](int field) { return fields[field].layout.offset(edges.at(site), row); };
                fields[6].as<double>()[at(6)] = fields[5].as<double>()[at(5)];
                if (row < 4)
                    fields[7].as<std::int32_t>()[at(7)] = static_cast<std::int32_t>(
                        vertices.at(site.moved(Nabla4<double, double>::steps[site.kind][row])));
            }

        StencilArguments arguments{
            {fields[0], fields[1]}, {fields[2]}, {fields[3]}, fields[5], {}, fields[7], vertices, edges};
        const Region region = region_of(patches, edges);
        nabla4_stencil().kernel(Arrangement::ifirst, {Access::strided})(arguments, region);
        arguments.outputs = {fields[4]};
        arguments.coefficients = fields[6];
        const gpu::Nabla4Task task{arguments,
                                   n % 2 == 0 ? Access::table : Access::strided,
                                   Precision::all_double,
                                   {edges.origin, region.table_rows.back().end, edges.kind_stride, tile.ny},
                                   n % 4 < 2 ? 1 : dice.roll(2, 16),
                                   {dice.roll(1, 32), dice.roll(1, 4), dice.roll(1, 4)}};
        CAPTURE(n, tile.nx, tile.ny, levels, task.levels_per_thread, size_text(task.block));
        gpu::for_each_launch(task, [](const gpu::Launch& launch, const auto& thread) { run_threads(launch, thread); });

        const auto values = [&](int field) { return std::span(fields[field].as<double>(), on_edges.layout.size()); };
        CHECK(std::ranges::equal(values(3), values(4)));
        CHECK(std::ranges::count(values(4), 0.0) == on_edges.layout.size() - 3 * tile.vertices() * levels);
    }
}

} // namespace torusbench::testing
