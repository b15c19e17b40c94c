#include "program.hpp"
#include "support/catch.hpp"

#include <set>

namespace torusbench::testing {

TEST_CASE_METHOD(Program, "the main set pairs tables with strides on a lattice, and with hybrids elsewhere") {
    std::map<std::string, std::set<std::string>> paired;
    const auto all = measure("--grid torus:8x8 --grid sphere:R2B1 --levels 2", 2);
    for (const auto& record : all)
        if (!record["baseline"].is_null()) paired[record["grid"]].insert(record["variant"].get<std::string>());
    CHECK(all.size() == 13 + 11);
    CHECK(paired["torus:8x8"].size() == 5);
    CHECK(paired["sphere:R2B1"] ==
          std::set<std::string>{"hybrid-ifirst-simd", "hybrid-kfirst-simd", "hybrid-nproma-simd"});
    CHECK(records().front()["warnings"].dump().find("passed-over") == std::string::npos);
}

TEST_CASE_METHOD(Program, "the answer prices the three ways to change ICON") {
    const Outcome outcome = run("--tile 8x8 --levels 4 --samples 1 --output result.jsonl");
    CHECK_THAT(outcome.out, mentions("keep its layout") && mentions("convert around the kernel") &&
                                mentions("change the model's layout"));
    std::set<std::string> ways;
    for (const auto& record : cases()) {
        if (record["variant"] == "unstructured-nproma") continue;
        const std::string way = *ways.insert(record["details"]["way"].get<std::string>()).first;
        CHECK(record["versus_production"]["proviso"].is_null() == (way != "change-layout"));
        CHECK(occurrences(record["details"]["phases"].dump(), "convert") == (way == "convert" ? 2 : 0));
    }
    CHECK(ways.size() == 3);
}

TEST_CASE_METHOD(Program, "strides are compared only with tables in the same order") {
    const std::string options = "--grid sphere:R2B1 --levels 2 --variant *-kfirst-simd --samples 1 --set order=";
    CHECK_THAT(run(options + "random").out, mentions("simd with order=per-vertex") && mentions("  order=random") &&
                                                mentions("computed with strides"));
    CHECK_THAT(run(options + "random,per-vertex --output second.jsonl").out, mentions("like for like"));
}

TEST_CASE_METHOD(Program, "a table that was made slower is named wherever it is compared") {
    const std::string out =
        run("--tile 8x8 --levels 2 --samples 1 --variant *nproma,*structured-kfirst --set index_bits=64").out;
    CHECK_THAT(out, mentions("against index_bits=64"));
    CHECK(occurrences(out, "\n  index_bits=64") == 2);
}

TEST_CASE_METHOD(Program,
                 "variants that cannot run for one reason share a warning, and a foreign one is no misspelling") {
    CHECK(occurrences(run("--grid sphere:R2B0 --variant *structured-?first*,periodic* --dry-run").err, "passed-over") ==
          1);
    CHECK_THAT(run("--workload diffusion --variant periodic-kfirst").err, mentions("of nabla4, but not of diffusion"));
}

TEST_CASE_METHOD(Program, "an exported sphere or plane is the generated one") {
    for (const std::string grid : {"sphere:R3B1", "plane:6x9"}) {
        REQUIRE(run("grid export " + grid + " grid.nc --overwrite", 3).code == 0);
        CHECK(run("grid info grid.nc --json").out == run("grid info " + grid + " --json").out);
        const auto both = measure(
            "--workload diffusion --variant unstructured-kfirst --levels 2 --overwrite --grid grid.nc --grid " + grid,
            2);
        CHECK(number(both.at(0)["checksum"]) == close_to(number(both.at(1)["checksum"])));
    }
    CHECK(run("grid export sphere:R2B1 absent/grid.nc", 2).code != 0);
}

TEST_CASE_METHOD(Program, "ranks that own no edge take part") {
    const auto all = measure("--grid plane:2x2 --levels 2 --variant hybrid* --halo none,isend", 4);
    CHECK(all.size() == 6);
    for (const auto& record : all) CHECK(record["points"] == 2);
}

TEST_CASE_METHOD(Program, "spmv has stages in the place of levels") {
    CHECK(measure("--workload spmv --grid sphere:R2B1 --set stages=1,3", 2).back()["points"] == 3 * 162);
    const auto one = measure("--workload spmv --grid sphere:R2B1 --overwrite");
    CHECK(one.back()["baseline"] == "csr"); // with one stage it has sell's kernel
    CHECK_THAT(run("--workload spmv --tile 8x8 --set stages=8 --samples 1").out, mentions("with its stored matrix"));
    CHECK_THAT(run("--workload spmv --levels 80").err, mentions("no levels"));
}

} // namespace torusbench::testing
