#include "program.hpp"
#include "support/catch.hpp"

#include <filesystem>
#include <set>

namespace torusbench::testing {
namespace {

using nlohmann::json;

/// These searches end by running out of combinations, on a machine of any speed.
const std::string tune = "tune --budget 9999 --samples 6 ";

json chosen_among(const std::vector<json>& cases) {
    for (const json& record : cases)
        if (record.at("search").at("stage") == "final" && record.at("search").at("outcome") == "leads") return record;
    FAIL("nothing was chosen");
    return {};
}

} // namespace

TEST_CASE_METHOD(Program, "a saved search runs its choice again, and a search tries what --set lists") {
    write_file(folder / "it's\"$(x)\\.txt", "r = u[1,0,0] - u[0,0,-1]");
    const auto cases =
        measure(tune + "--workload stencil --set stencil=it's\"$(x)\\.txt --size 32x8x8 --precision single "
                       "--halo rma --cache step --state 8KiB --seed 5 --set block_x=0 --set block_y=4 --set block_z=0 "
                       "--set threads_y=1,2 --set unroll_x=1 --set unroll_y=2,4 --set unroll_z=1 --set stores=normal "
                       "--set prefetch=0 --set prefetch_rows=0 --save best.toml --emit best.cpp --csv rows.csv",
                2);
    std::multiset<int> tried;
    for (const json& record : cases)
        if (record.at("search").at("stage") == "trial") tried.insert(record.at("parameters").at("unroll_y").get<int>());
    CHECK(tried == std::multiset{1, 2, 4});
    const json chosen = chosen_among(cases);
    CHECK(chosen.at("search").at("illegal") == 3);
    CHECK(occurrences(contents_of(folder / "rows.csv"), ",trial,") == 3);
    CHECK_THAT(run("--config best.toml --output result.jsonl --resume", 2).err, mentions("holds a search"));

    const auto again = measure("--config best.toml --emit again.cpp", 2);
    REQUIRE(again.size() == 1);
    for (const char* key :
         {"variant", "grid", "precision", "halo", "cache", "state_bytes", "seed", "parameters", "checksum"})
        CHECK(again.front().at(key) == chosen.at(key));
    CHECK_THAT(contents_of(folder / "best.cpp"),
               mentions("extern \"C\" void stencil_it_s_x_(") && mentions("cache_block"));
    CHECK(contents_of(folder / "again.cpp") == contents_of(folder / "best.cpp"));
}

TEST_CASE_METHOD(Program, "one run tunes alone and under load, and passes over what has nothing to tune") {
    const auto cases = measure(
        tune + "--tile 8x8 --levels 2 --variant structured-kfirst*,un*nproma --set nproma=4,16 --set order=per-vertex "
               "--set loop_exchange=1 --set index_bits=32 --set e2ecv=computed --set overlap=0 --set stores=normal "
               "--set prefetch=0 --set block_x=0 --set block_y=0 --active 1,all",
        2);
    std::set<std::pair<int, std::size_t>> loads;
    for (const json& record : cases) {
        CHECK(record.at("variant") == "unstructured-nproma");
        loads.insert({record.at("active").get<int>(), record.at("per_rank").size()});
    }
    CHECK(loads == std::set<std::pair<int, std::size_t>>{{1, 1}, {2, 2}});
}

TEST_CASE_METHOD(Program, "what cannot be tuned or emitted is refused before any file is written") {
    const std::string stencil = "--workload stencil --size 8x8x8 ";
    write_file(folder / "s.txt", "r = u[0,0,0] / 0");
    for (const auto& [words, message] : std::vector<std::pair<std::string, std::string>>{
             {"tune --workload halo", "none of these variants has a parameter"},
             {"tune " + stencil + "--variant naive", "naive has no parameter"},
             {"tune --variant *kfirst-simd --save best.toml", "need one search"},
             {"tune --budget 0", "--budget"},
             {"tune --resume", "no option '--resume'"},
             {"--workload spmv --emit code.cpp", "of spmv is none"},
             {stencil + "--emit code.cpp --set unroll_y=1,2", "writes one kernel"},
             {stencil + "--set stencil=s.txt --emit s.txt --overwrite", "named twice"},
             {stencil + "--set stencil=s.txt", "divides by 0"},
             {stencil + "--tile 8x8", "Give --size"},
             {"--size 8x8", "Give --grid or --tile"},
             {"--workload stencil --size 99999x99999x99999", "past the limit"}}) {
        const Outcome outcome = run(words + " --output result.jsonl", 2);
        CAPTURE(words, outcome.err);
        CHECK(outcome.code == 2);
        CHECK(occurrences(outcome.err, message) == 1);
        CHECK_FALSE(std::filesystem::exists(folder / "result.jsonl"));
    }
}

TEST_CASE_METHOD(Program, "only rank 0 compiles, once for each variant, and a missing compiler is one message") {
    write_file(folder / "cxx", "case \"$*\" in *-shared*) echo >>log ;; esac\nexec " COMPILER " \"$@\"\n");
    const Names without_cache{"env", "CXX=sh cxx", "XDG_CACHE_HOME=/dev/null"};
    CHECK(measure("--workload stencil --size 16x8x8 --samples 4", 3, without_cache).size() == 2);
    CHECK(contents_of(folder / "log").size() == 2);

    const Outcome outcome = run("--workload stencil", 3, {"env", "CXX=no-such-c++"});
    CHECK(outcome.code == 1);
    CHECK(occurrences(outcome.err, "cannot start no-such-c++") == 1);
}

TEST_CASE_METHOD(Program, "generated code that is wrong at one kind of point is not reported") {
    // This compiler leaves out what the register blocks leave over in x.
    write_file(folder / "cxx",
               "for word; do case $word in *.cpp) sed -i 's/fast_x.end < xs.end/false/' \"$word\" ;; esac; done\n"
               "exec " COMPILER " \"$@\"\n");
    const Outcome outcome = run("--workload stencil --size 33x4x4 --variant generated", 2, {"env", "CXX=sh cxx"});
    CHECK(outcome.code == 3);
    CHECK_THAT(outcome.err, mentions("out at x = 32, y = 0, z = 0 (from 0) is nan"));
}

} // namespace torusbench::testing
