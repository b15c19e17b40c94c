#include "program.hpp"
#include "support/catch.hpp"
#include "support/perf_events.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <filesystem>

namespace torusbench::testing {
namespace {

using Json = nlohmann::json;

void check_keys(const Json& record, const std::string& keys) {
    for (const std::string& key : split(keys, ' ')) {
        CAPTURE(key);
        CHECK(record.contains(key));
    }
}

} // namespace

TEST_CASE_METHOD(Program, "a run prints the table and the answer, and writes a result under a new name") {
    const Outcome outcome = run("--tile 8x8 --samples 6 --csv rows.csv", 2);
    REQUIRE(outcome.code == 0);
    CHECK(occurrences(outcome.out, "ns/point") == 1);
    CHECK_THAT(outcome.out, mentions("of 5 pairs") && mentions("ICON today") && mentions("13 cases verified") &&
                                mentions("The ways to change ICON") && mentions("Results: bench_mpi-2"));
    CHECK_THAT(outcome.err, mentions(" left\n"));
    CHECK(occurrences(outcome.err, "cannot be counted") <= 1);
    for (const std::string& line : split(outcome.out, '\n')) CHECK(line.size() <= 100);
    CHECK(occurrences(contents_of(folder / "rows.csv"), "\n") == 14);
    const std::string name = split(outcome.out.substr(outcome.out.rfind("bench_mpi-")), '\n').front();
    CHECK(occurrences(contents_of(folder / name), "\n") == 15);
}

TEST_CASE_METHOD(Program, "the result has the promised keys, and its figures follow from its samples") {
    const Json record = measure("--grid torus:64x48 --variant structured-kfirst-simd --samples 21", 2).at(0);
    check_keys(records().front(), "record format_version command ranks threads build machine warnings");
    check_keys(
        record,
        "record workload variant grid baseline cache mode levels precision halo active corunner parameters details "
        "points bytes flops verified max_error checksum seconds solo_seconds slowdown limit_bytes_per_second "
        "limit_fraction counters per_rank");
    check_keys(record["per_rank"][1], "rank host cpus l3 points samples counters");

    const auto samples_of = [&](int rank) { return record["per_rank"][rank]["samples"].get<std::vector<double>>(); };
    std::vector<double> slowest(21);
    std::ranges::transform(samples_of(0), samples_of(1), slowest.begin(), std::ranges::max);
    const Json& seconds = record["seconds"];
    CHECK(seconds["samples"].get<std::vector<double>>() == slowest);
    std::ranges::sort(slowest);
    CHECK(number(seconds["median"]) == slowest[10]);
    CHECK((number(seconds["ci_low"]) <= slowest[10] && slowest[10] <= number(seconds["ci_high"])));
    CHECK(number(record["points"]) == 3 * 64 * 48 * 80);
    CHECK(number(record["bytes_per_second"]) == close_to(number(record["bytes"]) / slowest[10]));
    CHECK((record["slowdown_rounds"] >= 3 && record["slowdown_rounds"] <= 8)); // without those that were preempted
    CHECK(record["limit_fraction_paired"] == true);
    CHECK(record["versus_fastest"]["verdict"] == "equal");
    for (const Json& counter : record["counters"])
        CHECK((counter.contains("unavailable") || number(counter.at("total")) > 0));
}

TEST_CASE_METHOD(Program,
                 "an exported grid and a written field file give the generated torus's result on other ranks") {
    const double checksum = number(
        measure("--grid torus:13x16 --levels 7 --variant structured-ifirst --write-fields f.nc", 3).at(0)["checksum"]);
    REQUIRE(run("grid export torus:13x16 g.nc", 2).code == 0);
    CHECK(
        run("grid info g.nc --json").out ==
        R"({"kind":"torus","vertices":208,"edges":624,"cells":416,"boundary_edges":0,"lattice":{"nx":13,"ny":16,"shift":8}})"
        "\n");
    for (const Json& record : measure("--grid g.nc --fields f.nc --seed 5 --variant *kfirst-simd --threads 2", 5)) {
        CHECK(number(record["levels"]) == 7);
        CHECK(number(record["expected_values_met"]) == 624 * 7);
        CHECK(number(record["checksum"]) == close_to(checksum));
    }
}

TEST_CASE_METHOD(Program, "72 ranks give the result of one", "[.large]") {
    const std::string words = "--grid torus:40x40 --levels 3 --variant structured-kfirst-simd --counters none";
    const double checksum = number(measure(words).at(0)["checksum"]);
    CHECK(number(measure(words, 72).at(0)["checksum"]) == close_to(checksum));
}

TEST_CASE_METHOD(Program, "a dry run lists cases and memory, and writes nothing") {
    write_file(folder / "study.toml",
               "tile = '1000x1000'\nlevels = [1, 80]\nvariant = 'structured-kfirst'\noutput = 'r.jsonl'\n");
    const Outcome outcome = run("--config study.toml --dry-run", 2);
    CHECK(outcome.code == 0);
    CHECK_THAT(outcome.out,
               mentions("torus:2000x1000, 80 levels") && mentions("5.1 GiB") && mentions("2 cases on 2 ranks"));
    CHECK_FALSE(std::filesystem::exists(folder / "r.jsonl"));
    CHECK_THAT(run("--dry-run --output study.toml").err, mentions("warning (output)"));
}

TEST_CASE_METHOD(Program, "list, machine, help and version answer once") {
    CHECK(Json::parse(run("list --json", 2).out)["workloads"]["nabla4"]["variants"].size() == 24);
    CHECK_THAT(run("list").out, mentions("nproma=16"));
    CHECK(occurrences(run("--help", 2).out, "--write-fields") == 1);
    CHECK(run("--version").out.starts_with("bench_mpi "));
    const Outcome machine = run("machine", 3, {"env", "HWLOC_SYNTHETIC=pack:1 l3:1(size=8388608) core:2 pu:1"});
    CHECK(machine.code == 0);
    CHECK_THAT(machine.out, mentions("L3 8.0 MiB") && mentions("Vector unit") && mentions("L3 misses") &&
                                mentions("warning (oversubscribed)"));
}

TEST_CASE_METHOD(Program, "the default state is ICON's for a rank, up to what empties the caches") {
    const Names machine{"env", "HWLOC_SYNTHETIC=pack:1 l3:1(size=41943040) l2:2(size=1048576) core:1 pu:1"};
    const auto cases = measure("--tile 4x4,40x40 --variant structured-kfirst-simd", 1, machine);
    CHECK((cases.at(0)["cache"] == "step" && cases.at(0)["state_bytes"] == 696 * 32 * 80));
    CHECK((cases.at(1)["model_state_bytes"] == 696 * 3200 * 80 && cases.at(1)["state_bytes"] == 82 << 20));
    CHECK((cases.at(0)["parameters"]["prefetch"] == 0 && cases.at(1)["parameters"]["prefetch"] == 2048));
}

TEST_CASE_METHOD(Program, "a study runs where only one variant's fields fit, and says that it is unpaired",
                 "[.large]") {
    const std::string study = "--tile 240x240 --cache warm --variant *kfirst --samples 1 --output result.jsonl";
    const Outcome outcome = run(study, 1, {"prlimit", fmt::format("--data={}", 600 << 20)});
    REQUIRE(outcome.code == 0);
    CHECK_THAT(outcome.err, mentions("warning (unpaired)"));
    CHECK(cases().at(1)["speedup"]["loaded"]["paired"] == false);
    CHECK(static_cast<double>(outcome.peak_bytes) < 1.25 * number(cases().at(1)["bytes"]));
}

TEST_CASE_METHOD(Program, "many small cases run within a ulimit, and a state beyond it is named", "[.large]") {
    const Names limited{"prlimit", fmt::format("--data={}", 120 << 20)};
    CHECK(measure("--tile 8x8 --levels 2 --cache warm --variant *first-simd --set block_x=1,2,3,4,5,6,7,8", 1, limited)
              .size() == 48);
    CHECK_THAT(run("--tile 120x120 --output other.jsonl", 1, limited).err, mentions("--cache warm"));
}

TEST_CASE_METHOD(Program, "a launch script can ask for the threads that a study file sets") {
    write_file(folder / "study.toml", "threads = 3\n");
    CHECK(start({binary, "--config", "study.toml", "--show-threads"}).out == "3\n");
    CHECK(start({binary, "tune", "--config", "study.toml", "--threads", "2", "--show-threads"}).out == "2\n");
}

TEST_CASE_METHOD(Program, "MPI's settings are recorded, and one that favours a strategy gets a warning") {
    CHECK_FALSE(measure("--workload halo --tile 8x8 --levels 2", 2, {"env", "MPICH_GPU_SUPPORT_ENABLED=1"}).empty());
    CHECK_THAT(records().front()["machine"]["mpi_settings"].get<std::string>(),
               mentions("MPICH_GPU_SUPPORT_ENABLED=1"));
    CHECK_THAT(records().front()["warnings"].dump(), mentions("gpu-aware-mpi"));
}

TEST_CASE_METHOD(Program, "a run that is refused for its CSV file leaves its result file as it was") {
    write_file(folder / "result.jsonl", "earlier");
    const int held = open(write_file(folder / "rows.csv", "").c_str(), O_WRONLY | O_CLOEXEC);
    REQUIRE(flock(held, LOCK_EX) == 0);
    const Outcome outcome = run("--tile 8x8 --output result.jsonl --csv rows.csv --overwrite");
    close(held);
    CHECK_THAT(outcome.err, mentions("is writing 'rows.csv'"));
    CHECK(contents_of(folder / "result.jsonl") == "earlier");
}

TEST_CASE_METHOD(Program, "a level's event reaches the table and the result, with its trial", "[.perf]") {
    if (!has_software_events()) return;
    // A clock counts without a PMU, and its terms have a comma.
    const std::string event = "software/config=0x1,config1=0/";
    const Outcome outcome = run("--tile 16x16 --variant structured-kfirst --samples 2 --output result.jsonl "
                                "--require-counters --counters perf::TASK-CLOCK,L3=" +
                                    event,
                                2);
    REQUIRE(outcome.code == 0);
    const Json record = records().at(1);
    const Json& reduced = record["counters"][event];
    INFO(reduced.dump());
    const auto count_of = [&](int rank) { return number(record["per_rank"][rank]["counters"][event]); };
    CHECK(number(reduced.at("total")) == close_to(count_of(0) + count_of(1)));
    CHECK(number(reduced.at("max")) == std::max(count_of(0), count_of(1)));
    CHECK(number(reduced.at("solo")) > 0);
    CHECK(reduced.at("source") == "kernel");
    CHECK_THAT(outcome.out, mentions("L3 misses per point (" + event) && mentions("streams through memory"));
    CHECK(number(records().front().at("stream_check").at(event).at("streaming_stores")) > 0);
    CHECK(records().front().at("event_trials").at(0).at("for") == "L3 misses");
}

} // namespace torusbench::testing
