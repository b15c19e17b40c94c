#include "mesh/files/grid_file.hpp"
#include "support/catch.hpp"
#include "support/grids.hpp"
#include "support/netcdf_file.hpp"
#include "support/scratch.hpp"

#include <numeric>

namespace torusbench::testing {

TEST_CASE("a renumbered file is the same grid in rows, with all its variables and its boundary rows in place") {
    const Scratch scratch;
    const Container container = GENERATE(Container::cdf2, Container::netcdf4);
    const Grid grid = shuffled(generated("plane:20x30"), 1);
    const auto cells = static_cast<std::size_t>(grid.count(Location::cell));
    Arrays arrays = arrays_of(grid);
    Array& numbers = arrays["pairs"] = {{"cell", "two"}, {cells, 2}, std::vector<double>(2 * cells), Stored::float32};
    std::iota(numbers.values.begin(), numbers.values.end(), 0);
    arrays["refin_c_ctrl"] = {{"cell"}, {cells}, std::vector<double>(cells), Stored::int32};
    std::fill_n(arrays["refin_c_ctrl"].values.begin(), 10, 2);
    arrays["start_idx_c"] = {{"zone"}, {2}, {1, 31}, Stored::int32};
    arrays["end_idx_c"] = {{"zone"}, {2}, {30, static_cast<double>(cells)}, Stored::int32};
    const std::string source = write_arrays(scratch / "source.nc", arrays, container);
    export_renumbered(source, read_grid_file(source).tables, scratch / "once.nc");
    export_renumbered(scratch / "once.nc", read_grid_file(scratch / "once.nc").tables, scratch / "twice.nc");

    for (const char* name : {"once.nc", "twice.nc"}) {
        const Arrays written = read_arrays(scratch / name);
        const Grid renumbered = read_grid_file(scratch / name).tables;
        const auto original = [&](Location location, Index point) {
            const Array& all = written.at(fmt::format("original_{}_index", name_of(location)));
            return point == no_neighbour ? no_neighbour : static_cast<Index>(all.values.at(point)) - 1;
        };
        for (const Connectivity* table : std::span(connectivities).first(required_tables))
            for (Index point = 0; point < grid.count(table->from); ++point)
                for (int slot = 0; slot < table->slots; ++slot)
                    REQUIRE(original(table->to, renumbered.table(*table)[point][slot]) ==
                            grid.table(*table)[original(table->from, point)][slot]);
        for (Index cell = 0; cell < grid.count(Location::cell); ++cell) {
            REQUIRE(written.at("pairs").values[2 * cell + 1] ==
                    static_cast<double>(2 * original(Location::cell, cell) + 1));
            if (cell < 30) REQUIRE(original(Location::cell, cell) == cell);
        }
        Index advancing = 0;
        for (Index edge = 1; edge < grid.count(Location::edge); ++edge)
            advancing +=
                std::ranges::min(renumbered.table(e2v)[edge]) == std::ranges::min(renumbered.table(e2v)[edge - 1]) + 1
                    ? 1
                    : 0;
        CHECK(10 * advancing > 9 * grid.count(Location::edge));
    }
}

} // namespace torusbench::testing
