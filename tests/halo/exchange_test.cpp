#include "core/arena.hpp"
#include "grid/partition.hpp"
#include "halo/exchange.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"
#include "support/mpi.hpp"

namespace torusbench::testing {

TEST_CASE("an exchange fills halos of any depth, location, layout and type, time and again") {
    Dice dice(8);
    for (int trial = 0; trial < 30; ++trial) {
        const Partition partition(icon_torus({dice.roll(3, 9), dice.roll(3, 9)}), world().size());
        const Patch tile = partition.tile(world().rank());
        const auto location = static_cast<Location>(trial % 3);
        const Index depth = dice.roll(1, 4);
        const Index levels = dice.roll(1, 5);
        const Numbering numbering =
            number_tile(tile.extent(), location, depth, static_cast<PointOrder>(dice.roll(0, 1)));
        const Arena arena(std::vector<FieldShape>{{ValueType::float64, kfirst_layout(numbering.size, levels)},
                                                  {ValueType::float32, ifirst_layout(numbering.size, levels, 4)},
                                                  {ValueType::float64, blocked_layout(numbering.size, levels, 5)}});
        HaloExchange exchange(world(), partition.halo_pattern(world().rank(), depth, numbering), arena.fields());

        // Visits each row of values within `reach` of the tile, with what it must hold in this step.
        const auto for_each_row = [&](Index reach, Index step, auto visit) {
            const Extent size{tile.i.size() + 2 * reach, tile.j.size() + 2 * reach};
            std::vector<Index> points;
            std::vector<double> values;
            for (Index n = 0; n < size.vertices() * numbering.kinds; ++n) {
                const Site site = Site{-reach, -reach}.moved(site_at(n, size.ny, numbering.kinds));
                points.push_back(numbering.at(site));
                values.push_back(static_cast<double>(
                    100 * partition.lattice().id(location, Site{tile.i.begin, tile.j.begin}.moved(site)) + 50 * step));
            }
            for (const FieldView& field : arena.fields())
                for (Index level = 0; level < levels; ++level) {
                    for (double& value : values) ++value;
                    visit(FieldPoints(field, points), level, values);
                }
        };
        for (const Index step : {0, 1}) {
            for_each_row(0, step,
                         [](const FieldPoints& row, Index level, const auto& values) { row.write(level, values); });
            exchange.start();
            exchange.wait();
            for_each_row(depth, step, [](const FieldPoints& row, Index level, const auto& values) {
                CHECK(row.read(level) == values);
            });
        }
    }
}

} // namespace torusbench::testing
