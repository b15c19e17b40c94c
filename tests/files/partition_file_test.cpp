#include "mesh/files/partition_file.hpp"
#include "support/catch.hpp"
#include "support/grids.hpp"
#include "support/netcdf_file.hpp"
#include "support/scratch.hpp"

namespace torusbench::testing {

TEST_CASE("owners come from text as any tool saves it, and from any NetCDF variable") {
    const Scratch scratch;
    const Owners expected{2, 0, 1, 1};
    for (const char* text : {"2\n0\n1\n1\n",
                             "\xef\xbb\xbf"
                             "2\r\n0\r\n1\r\n1",
                             "# owners\n   2\n\t0 \n1\n1\n\n", "2.000e+00\n0.000e+00\n1.0\n1\n"})
        CHECK(read_owners(write_file(scratch / "a:b.txt", text), 4, 3) == expected);

    const Array owners{{"n"}, {4}, {2, 0, 1, 1}, Stored::int64};
    const Array other{{"time", "ncells"}, {1, 4}, {0, 1, 2, 2}};
    CHECK(read_owners(write_arrays(scratch / "one.nc", {{"domain", owners}, {"n", owners}}, Container::netcdf4), 4,
                      3) == expected);
    CHECK(read_owners(write_arrays(scratch / "two.nc", {{"cell_Owner", owners}, {"x", other}}, Container::cdf5), 4,
                      3) == expected);
    CHECK(read_owners(scratch / "two.nc:X", 4, 3) == Owners{0, 1, 2, 2});
    CHECK_THAT(error_of([&] {
                   read_owners(write_arrays(scratch / "3.nc", {{"x", other}, {"y", other}}), 4, 3);
               }),
               mentions("3.nc:VARIABLE"));
    CHECK_THAT(error_of([&] { read_owners(scratch / "one.nc", 5, 3); }),
               mentions("4 owners in domain, but the grid has 5"));
}

TEST_CASE("wrong owners are refused with their cause") {
    const Scratch scratch;
    for (const auto& [text, message] : std::vector<std::pair<std::string, const char*>>{
             {"0\n1\n", "2 owners, but the grid has 3 cells"},
             {"0\n1\n1\n0\n", "4 owners, but the grid has 3 cells"},
             {"0\n-1\n1\n", "gives cell 1 (from 0) the owner -1, but ranks go from 0 to 1"},
             {"0\n0.5\n1\n", "the owner 0.5"},
             {"0\nnan\n1\n", "no owner"},
             {"0\n1\n6\n", "Use --job-ranks 7"},
             {"1\n2\n2\n", "Count them from 0"},
             {"0\n0\n0\n", "gives no cell to rank 1"},
             {"0\n1 1\n", "line 2 of"},
             {std::string(5000, '0'), "line 1 of"},
             {std::string("\xff\xfe"
                          "0\0\n\0",
                          6),
              "UTF-8"},
             {"\x1f\x8b\x08", "not compressed"}})
        CHECK_THAT(error_of([&, &own = text] { read_owners(write_file(scratch / "owners", own), 3, 2); }),
                   mentions(message));
    CHECK_THAT(error_of([] { read_owners("icom", 3, 2); }), mentions("did you mean 'icon'"));
}

TEST_CASE("a grid file gives the places of its cells, and a limited area's outer rows") {
    const Scratch scratch;
    const Grid grid = generated("plane:2x3");
    Arrays arrays = arrays_of(grid);
    arrays["clon"] = arrays["clat"] = {{"cell"}, {4}, {0, 0.1, 0.2, 0.3}};
    arrays["vlon"] = arrays["vlat"] = {{"vertex"}, {6}, std::vector(6, 0.5)};
    arrays["refin_c_ctrl"] = {{"cell"}, {4}, {1, 3, 4, -4}};
    const CellPlaces places = read_places(write_arrays(scratch / "grid.nc", arrays), grid);
    CHECK(places.centres.latitudes == arrays["clat"].values);
    CHECK(places.in_outer_rows == std::vector{true, true, false, false});
    arrays["vlat"].values[2] = 45;
    CHECK_THAT(error_of([&] { read_places(write_arrays(scratch / "wrong.nc", arrays), grid); }),
               mentions("a value in vlat that is missing or no angle"));
}

} // namespace torusbench::testing
