#include "io/grid_export.hpp"
#include "support/catch.hpp"
#include "support/grids.hpp"
#include "support/mpi.hpp"
#include "support/netcdf_file.hpp"

#include <sys/stat.h>

#include <filesystem>

namespace torusbench::testing {

namespace fs = std::filesystem;

TEST_CASE("the ranks together write the lattice's tables, and leave no other file") {
    const SharedScratch scratch;
    const Lattice lattice = icon_torus({5, 7});
    world().on_root([&] { fs::create_directory(scratch / "12:30"); });
    export_grid(world(), lattice, scratch / "12:30/a:b.nc");

    const Arrays written = read_arrays(scratch / "12:30/a:b.nc");
    for (const auto& [name, table] : arrays_of(tables_of(lattice))) {
        CHECK(written.at(name).dimensions == table.dimensions);
        CHECK(written.at(name).values == table.values);
    }
    CHECK(written.at("cartesian_x_vertices").at(0, 7 + 2) == 2000);
    CHECK(std::distance(fs::directory_iterator(scratch / "12:30"), {}) == 1);
}

TEST_CASE("an export replaces nothing but a regular file") {
    const SharedScratch scratch;
    world().on_root([&] { mkfifo((scratch / "pipe").c_str(), 0600); });
    CHECK_THAT(error_of([&] {
                   export_grid(world(), icon_torus({3, 3}), scratch / "pipe");
               }),
               mentions("not a regular file"));
    CHECK(fs::is_fifo(scratch / "pipe"));
}

TEST_CASE("a torus that 32-bit tables cannot number is not exported") {
    const SharedScratch scratch;
    CHECK_THAT(error_of([&] {
                   export_grid(world(), icon_torus({30000, 30000}), scratch / "huge.nc");
               }),
               mentions("32-bit"));
}

} // namespace torusbench::testing
