#include "program.hpp"
#include "support/catch.hpp"

#include <span>

namespace torusbench::testing {

using Json = nlohmann::json;

TEST_CASE_METHOD(Program, "diffusion reports its phases, its messages and what overlap hid") {
    const Outcome outcome =
        run("--workload diffusion --tile 8x8 --levels 4 --variant structured-kfirst-[sf]* --halo none,persistent "
            "--set overlap=0,1 --samples 6 --output result.jsonl --csv rows.csv",
            2);
    REQUIRE(outcome.code == 0);
    CHECK_THAT(outcome.out, mentions("Shares of a call") && mentions("between nodes") &&
                                mentions("What overlap hides") && mentions("Speed-up from fusion") &&
                                mentions("6 cases verified"));
    CHECK_THAT(outcome.err, mentions("warning (one-node)") && mentions("overlap=1 cannot run with --halo none"));
    for (const std::string& line : split(outcome.out, '\n')) CHECK(line.size() <= 100);
    CHECK_THAT(contents_of(folder / "rows.csv"), mentions("halo_late_seconds") && mentions("overlap_hidden_ci_low"));

    const auto all = records();
    for (const Json& record : std::span(all).subspan(1, 6)) {
        const Json& details = record["details"];
        const bool timed = record["halo"] != "none";
        CHECK(record["solo_seconds"].is_null() == timed);
        CHECK(details["exchanges"].is_null() != timed);
        CHECK(details["overlap"].is_null() == (record["parameters"]["overlap"] == 0));
        if (!timed) continue;
        double shares = 0;
        for (const Json& phase : details["phases"]) shares += phase["share"].get<double>();
        CHECK(shares == close_to(1));
        // One edge field 3 deep; or twice two vertex fields, and one edge field, 1 deep.
        const bool fused = record["change"] == "fusion";
        const Json& sent = details["exchanges"];
        CHECK(sent["bytes_within_nodes"].get<int>() + sent["bytes_to_self"].get<int>() ==
              2 * 4 * 8 * (fused ? 3 * (14 * 14 - 64) : 7 * 36));
        CHECK(sent["messages"].get<int>() == (fused ? 2 : 6));
    }
}

TEST_CASE_METHOD(Program, "a strategy that is not supported is skipped with its reason") {
    binary = FAULTY_BENCH_MPI;
    const auto cases = measure("--workload halo --tile 4x4 --levels 1,80 --variant absent,small-only,isend", 2);
    CHECK(cases.size() == 3);
    CHECK_THAT(records().back()["warnings"].dump(),
               mentions("absent is not supported here: it needs MPI 9") && mentions("too large"));

    const Outcome nothing = run("--tile 4x4 --halo absent", 2);
    CHECK(nothing.code == 1);
    CHECK_THAT(nothing.err, mentions("nothing was measured") && mentions("MPI 9"));
}

TEST_CASE_METHOD(Program, "a race that needs a slow rank fails verification") {
    binary = FAULTY_BENCH_MPI;
    const Outcome outcome = run("--workload halo --tile 4x4 --levels 2 --variant one-buffer --samples 8", 2);
    CHECK(outcome.code == 3);
    CHECK(occurrences(outcome.err, "one-buffer fails verification") == 1);
}

TEST_CASE_METHOD(Program, "a strategy that goes stale with use fails verification") {
    binary = FAULTY_BENCH_MPI;
    for (const char* words : {"--workload halo --variant lapses", "--variant structured-kfirst --halo lapses"}) {
        const Outcome outcome = run(std::string(words) + " --tile 4x4 --levels 2 --samples 1", 2);
        CHECK(outcome.code == 3);
        CHECK_THAT(outcome.err, mentions("after its samples"));
    }
}

TEST_CASE_METHOD(Program, "an MPI without shared windows costs only the strategy that needs them") {
    const auto all =
        measure("--workload halo --tile 4x4 --levels 2 --variant isend,shared", 2, {"env", "OMPI_MCA_osc=^sm"});
    CHECK(all.at(0)["variant"] == "isend");
    CHECK((all.size() == 2 || occurrences(records().back().dump(), "shared is not supported") == 1));
}

TEST_CASE_METHOD(Program, "a strategy that throws on one rank ends the job with its message") {
    binary = FAULTY_BENCH_MPI;
    const Outcome outcome = run("--workload diffusion --tile 4x4 --levels 2 --halo throws", 3);
    CHECK(outcome.code == 1);
    CHECK_THAT(outcome.err, mentions("rank 2: halo strategy throws failed: out of luck"));
}

TEST_CASE_METHOD(Program, "the example's strategy is verified and timed beside the others", "[.example]") {
    binary = EXAMPLE_BENCH_MPI;
    CHECK(Json::parse(run("list --json").out)["halo_strategies"].back() == "preposted");
    for (const int ranks : {1, 3}) {
        CHECK(measure("--workload halo --tile 5x5 --levels 3 --variant preposted --set depth=1,7", ranks).size() == 2);
        CHECK(measure("--workload diffusion --tile 8x8 --variant *fused --halo isend,preposted --set overlap=1", ranks)
                  .at(1)["halo"] == "preposted");
    }
}

} // namespace torusbench::testing
