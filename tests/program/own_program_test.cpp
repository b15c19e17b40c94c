#include "base/process.hpp"
#include "program.hpp"
#include "support/catch.hpp"

#include <filesystem>

namespace torusbench::testing {
namespace {

constexpr auto own_text = "input x : edge level\noutput y = max(x[C2E]) # the largest\n";

} // namespace

TEST_CASE_METHOD(Program,
                 "a program's file is compiled for the variants that are asked for, once, and names the results") {
    write_file(folder / "my $own.stencil", own_text);
    write_file(folder / "cxx", "case \"$*\" in *-shared*) echo >>log ;; esac\nexec " COMPILER " \"$@\"\n");
    const Names command{"env",      "CXX=sh cxx",   "XDG_CACHE_HOME=" + folder / "cache",
                        binary,     "--workload",   "my $own.stencil",
                        "--tile",   "8x8",          "--samples",
                        "2",        "--variant",    "*-kfirst",
                        "--output", "result.jsonl", "--overwrite"};
    for (int launch = 0; launch < 2; ++launch) {
        REQUIRE(start(command).code == 0);
        CHECK(contents_of(folder / "log").size() == 2);
    }
    REQUIRE(cases().size() == 2);
    CHECK(cases()[0].at("workload") == "my $own");
    CHECK(cases()[0].at("details").at("program") == "input x : edge level\noutput y = max(x[C2E])");
}

TEST_CASE_METHOD(Program, "a program can be tuned, saved as a study, and be the co-runner") {
    write_file(folder / "own.stencil", own_text);
    REQUIRE(run("tune --workload own.stencil --tile 8x8 --variant structured-kfirst-simd --budget 1 --save best.toml "
                "--output t.jsonl")
                .code == 0);
    CHECK(measure("--config best.toml").at(0).at("workload") == "own");
    for (const std::string corunner : {"own.stencil", "w-solve"})
        CHECK(measure("--tile 8x8 --variant structured-kfirst --corunner " + corunner, 2).at(0).at("corunner") ==
              corunner);
}

TEST_CASE_METHOD(Program, "several workloads are ranked, and a run is not resumed with a changed program") {
    write_file(folder / "own.stencil", own_text);
    const std::string words =
        "--workload own.stencil,vorticity --tile 8x8 --samples 2 --variant *nproma,*-kfirst --output result.jsonl";
    CHECK_THAT(run(words).out,
               mentions("Where strides and layout pay") && mentions("\nown ") && mentions("\nvorticity "));
    write_file(folder / "own.stencil", "input x : edge level\n\noutput y = max(x[C2E])");
    CHECK(run(words + " --resume").code == 0);
    write_file(folder / "own.stencil", "input x : edge level\noutput y = min(x[C2E])");
    CHECK_THAT(run(words + " --resume").err, mentions("'own' has changed"));
}

TEST_CASE_METHOD(Program, "in a list of workloads, a glob or a parameter applies to those that have it") {
    const std::string both = "--workload nabla4,w-solve --tile 8x8 ";
    const auto fused = measure(both + "--variant *-fused", 2);
    REQUIRE(fused.size() == 3);
    CHECK(fused[0].at("slowdown").is_number()); // since it has nothing to exchange
    CHECK(measure(both + "--variant unstructured-kfirst --set index_bits=32,64").size() == 3);
    CHECK_THAT(run(both + "--variant *-fussed").err, mentions("matches '*-fussed'"));
}

TEST_CASE_METHOD(Program, "what is wrong with a program's file is one message, before any file is written") {
    write_file(folder / "own.stencil", own_text);
    write_file(folder / "wrong.stencil", "input x : edge level\noutput y = x[C2V]");
    write_file(folder / "box.stencil", "r = u[0,0,0]");
    write_file(folder / "own", own_text);
    write_file(folder / "nabla4.txt", own_text);
    for (const auto& [words, message] : std::vector<std::pair<std::string, std::string>>{
             {"--workload wrong.stencil", "wrong.stencil:2:12: C2V leads to vertices"},
             {"--workload absent.stencil", "cannot read stencil file 'absent.stencil'"},
             {"--workload own", "write ./own"},
             {"--workload vorticty", "did you mean 'vorticity'"},
             {"--workload box.stencil", "--set stencil=box.stencil"},
             {"--workload stencil --set stencil=own.stencil", "--workload own.stencil"},
             {"--workload nabla4,nabla4.txt", "two workloads nabla4"},
             {"--workload own.stencil --csv own.stencil --overwrite", "named twice"}}) {
        const Outcome outcome = run(words + " --output result.jsonl", 2);
        CAPTURE(words, outcome.err);
        CHECK(outcome.code == 2);
        CHECK(occurrences(outcome.err, message) == 1);
        CHECK_FALSE(std::filesystem::exists(folder / "result.jsonl"));
    }
}

} // namespace torusbench::testing
