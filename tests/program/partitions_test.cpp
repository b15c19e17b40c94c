#include "program.hpp"
#include "support/catch.hpp"

namespace torusbench::testing {

TEST_CASE_METHOD(Program, "grid info gives the parts of a job, and what they send within and between nodes") {
    const std::string words = "grid info torus:16x16 --job-ranks 4 --ranks-per-node 2 --levels 10";
    const auto tiles = nlohmann::json::parse(run(words + " --json").out);
    CHECK(tiles["parts"][3] == nlohmann::json{{"cells", 128},
                                              {"edges", 192},
                                              {"vertices", 64},
                                              {"halo_cells", 72},
                                              {"halo_edges", 108},
                                              {"halo_vertices", 36},
                                              {"neighbours", 3},
                                              {"strided_fraction", 1.0}});
    const auto& sent = tiles["exchanges"]["vertices"];
    CHECK(number(sent["bytes_within_nodes"]) + number(sent["bytes_between_nodes"]) == 4 * 36 * 10 * 8);
    CHECK((sent["messages_within_nodes"] == 4 && sent["messages_between_nodes"] == 8));
    CHECK_THAT(run(words).out, mentions("of 4 with --partition tiles") && mentions("on 2 nodes of 2 ranks"));
    CHECK_THAT(run("grid info torus:16x16 --partition icon").err, mentions("--partition needs --job-ranks"));

    // An exported grid has the generator's coordinates.
    for (const std::string grid : {"sphere:R2B3", "torus:20x14"}) {
        REQUIRE(run("grid export " + grid + " grid.nc --overwrite").code == 0);
        const std::string options = " --job-ranks 7 --partition icon --json";
        CHECK(nlohmann::json::parse(run("grid info grid.nc" + options).out)["parts"] ==
              nlohmann::json::parse(run(fmt::format("grid info {}{}", grid, options)).out)["parts"]);
    }
}

TEST_CASE_METHOD(Program, "a run says which parts it has, what it does not time, and what recomputing costs") {
    const Outcome outcome = run("--workload diffusion --grid sphere:R2B3 --levels 3 --partition icon --job-ranks 12 "
                                "--variant unstructured-nproma --halo icon,isend --set recompute=0,1 --samples 2 "
                                "--output result.jsonl",
                                2);
    REQUIRE(outcome.code == 0);
    std::string text = outcome.out;
    std::ranges::replace(text, '\n', ' ');
    CHECK_THAT(text, mentions("of the job's 12") && mentions("those exchanges are not timed") &&
                         mentions("reads further") && mentions("It sends 2 messages") &&
                         mentions("exchanging 6 messages") && mentions("against ICON's"));
    const auto info = nlohmann::json::parse(run("grid info sphere:R2B3 --partition icon --job-ranks 12 --json").out);
    for (const auto& record : cases()) {
        CHECK((record["partition"] == "icon" && record["job_ranks"] == 12));
        CHECK(record["versus_icon_halo"].is_null() == (record["halo"] == "icon"));
        CHECK(record["versus_exchanging"].is_null() == (record["parameters"]["recompute"] == 0));
        CHECK(record["details"]["exchanges"]["bytes_from_absent_ranks"] > 0);
        const Names parts = split(record["details"]["parts"].get<std::string>(), ',');
        for (const int rank : {0, 1})
            CHECK(record["per_rank"][rank]["points"] == 3 * number(info["parts"][std::stoi(parts.at(rank))]["edges"]));
    }
}

TEST_CASE_METHOD(Program, "a file of owners counts by its contents, and boxes take none") {
    const auto resumed = [&](const char* owners) {
        write_file(folder / "owners", owners);
        return run("--grid plane:2x3 --levels 2 --workload divergence --variant *nproma --partition owners --samples 1 "
                   "--output result.jsonl --resume",
                   2);
    };
    CHECK(resumed("0\n0\n1\n1\n").code == 0);
    CHECK(resumed("0\r\n0\r\n1\r\n1").code == 0);
    CHECK_THAT(resumed("0\n1\n1\n1\n").err, mentions("'owners' has changed"));
    CHECK_THAT(run("--job-ranks 4 --write-fields f.nc").err, mentions("needs all ranks"));
    CHECK_THAT(run("--workload halo --grid sphere:R2B2 --job-ranks 4").err, mentions("all neighbours are absent"));
    CHECK_THAT(run("--workload vorticity --grid sphere:R2B0 --partition icon --job-ranks 80").err,
               mentions("own no vertex"));
    CHECK_THAT(run("--workload stencil --job-ranks 4").err, mentions("Leave out --partition and --job-ranks"));
}

} // namespace torusbench::testing
