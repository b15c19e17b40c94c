#include "program.hpp"
#include "support/catch.hpp"

namespace torusbench::testing {
namespace {

nlohmann::json unavailable_in(const Program& program) {
    return nlohmann::json::parse(program.run("list --json").out)["workloads"]["nabla4"]["unavailable"];
}

} // namespace

TEST_CASE_METHOD(Program,
                 "without a GPU, its variants are listed with the reason, passed over by a glob and refused by name") {
    const Names hidden{"env", "CUDA_VISIBLE_DEVICES="};
    const std::string reason = nlohmann::json::parse(
        run("list --json", 1, hidden).out)["workloads"]["nabla4"]["unavailable"]["structured-gpu-kloop"];
    CHECK_THAT(reason, mentions("CUDA"));
    CHECK(occurrences(run("list", 1, hidden).out, "unavailable: " + reason) == 4);
    CHECK(measure("--tile 4x4 --levels 2 --variant *-gpu-*,structured-ifirst", 1, hidden).size() == 1);
    const Outcome named = run("--tile 4x4 --variant structured-gpu-naive", 2, hidden);
    CHECK(named.code == 2);
    CHECK_THAT(named.err, mentions("structured-gpu-naive cannot run"));
}

TEST_CASE_METHOD(Program,
                 "cases on an emulated GPU are a group with a limit of its own, and without the CPU's counters") {
    binary = FAULTY_BENCH_MPI;
    const auto all = measure("--tile 6x6 --levels 3 --variant *-gpu-kloop,structured-ifirst", 3);
    REQUIRE(all.size() == 3);
    CHECK(all[0]["limit"]["parameters"].contains("streams"));
    for (const auto& record : {all[1], all[2]}) {
        CHECK(record["details"]["device"] == "emulated on the host");
        CHECK(record["limit"]["parameters"].contains("block"));
        CHECK(record["counters"].empty());
        CHECK(number(record["checksum"]) == close_to(number(all[0]["checksum"])));
    }
    CHECK(number(all[2]["speedup"]["loaded"]["ratio"]) > 0);
    CHECK_THAT(records().front()["warnings"].dump(), mentions("shared-gpu"));
    CHECK_THAT(run("--tile 6x6 --variant structured-gpu-naive --halo isend").err,
               mentions("cannot run: the GPU variants"));
}

TEST_CASE_METHOD(Program, "the GPU variants verify on a real device", "[.gpu]") {
    if (const auto unavailable = unavailable_in(*this); unavailable.contains("structured-gpu-kloop"))
        return skip(unavailable["structured-gpu-kloop"]);
    CHECK(measure("--tile 3x3,37x45 --levels 1,65 --precision double,mixed,single --variant *-gpu-*").size() == 48);
    CHECK(measure("--grid sphere:R2B3 --levels 7 --variant unstructured-gpu-* --overwrite", 2).size() == 2);
}

} // namespace torusbench::testing
