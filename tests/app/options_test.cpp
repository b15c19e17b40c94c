#include "app/cases.hpp"
#include "app/commands.hpp"
#include "app/resume.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "workloads/catalogue.hpp"

namespace torusbench::testing {
namespace {

CommandLine parsed(Names words) {
    words.insert(words.begin(), "bench_mpi");
    return parse_command_line(words);
}

Options options_of(const std::string& words) {
    return read_options(parsed(words.empty() ? Names{} : split(words, ' ')).options);
}

const std::deque<Workload>& workloads() {
    static const Catalogue catalogue(halo_strategies());
    return catalogue.workloads();
}

CaseList cases_of(const std::string& words) {
    const Options options = options_of(words);
    return list_cases(options, workloads()[find_name(options.workloads.front(), names_of(workloads()), "workload")],
                      {1 << 20, 16 << 20});
}

/// "variant halo parameters" for each case of one problem.
Names candidates_of(const std::string& words) {
    Names all;
    for (const Candidate& candidate : cases_of(words).candidates)
        all.push_back(candidate.variant->name + " " + candidate.halo + " " + to_text(candidate.parameters));
    return all;
}

std::string error_in(const std::string& words) {
    return error_of([&] { candidates_of(words); });
}

} // namespace

TEST_CASE("without options, 13 cases run on two tiles at 80 levels") {
    const CaseList cases = cases_of("");
    CHECK(std::ranges::count(cases.candidates, true, &Candidate::on_lattices) == 13);
    REQUIRE(cases.problems.size() == 2);
    CHECK(cases.problems[0].grid.extent == Extent{24, 24});
    CHECK(cases.problems[1].grid.extent == Extent{120, 120});
    CHECK(cases.problems[1].levels == 80);
}

TEST_CASE("every parameter of a variant has values to tune, which --set would take too") {
    for (const Workload& workload : workloads())
        for (const Variant& variant : workload.variants)
            for (const Parameter& parameter : variant.parameters) {
                CAPTURE(variant.name, parameter.name);
                // These ask another question, and are no way to speed.
                CHECK((parameter.trials.size() > 1) !=
                      contains(Names{"recompute", "convert", "convert_nproma", "tables"}, parameter.name));
                for (const Value& value : parameter.trials) CHECK((parameter.parse(to_text(value)) == value));
            }
}

TEST_CASE("lists are given with commas or by repeating, in any letter case, and are multiplied") {
    const Options options =
        options_of("--LEVELS 3,5 --levels=3 --levels 7 --precision Mixed,SINGLE --grid a,b.nc --tile 4x4");
    CHECK(options.levels == std::vector<Index>{3, 5, 7});
    CHECK(options.grids.at(0).path == "a,b.nc");
    CHECK(list_cases(options, workloads().front(), {}).problems.size() == 3 * 2 * 2);
}

constexpr auto of_plain_strides = " convert=0 convert_nproma=16 overlap=0 recompute=0";

TEST_CASE("globs choose variants, and --set applies to those that declare the name") {
    const std::string kfirst = std::string("structured-kfirst none") + of_plain_strides;
    const auto icons = [](int loop_exchange, int nproma) {
        return fmt::format(
            "unstructured-nproma none e2ecv=computed index_bits=32 loop_exchange={} nproma={} order=auto "
            "overlap=0 recompute=0 tables=stored",
            loop_exchange, nproma);
    };
    CHECK(candidates_of("--variant [s]*FIRST,structured-ifirst") ==
          Names{std::string("structured-ifirst none") + of_plain_strides, kfirst});
    CHECK(candidates_of("--variant [uh]*a") == Names{icons(1, 16)});
    CHECK(candidates_of("--variant un*nproma,structured-kfirst --set NPROMA=8,32 --set loop_exchange=0") ==
          Names{icons(0, 8), icons(0, 32), kfirst});
}

TEST_CASE("strategies share a group, and a workload's own parameters make groups") {
    const auto with = [](const char* halo) { return fmt::format("structured-kfirst {}{}", halo, of_plain_strides); };
    CHECK(candidates_of("--workload diffusion --variant structured-kfirst") == Names{with("isend")});
    CHECK(candidates_of("--variant structured-kfirst --halo RMA,s*,rma") ==
          Names{with("rma"), with("sendrecv"), with("shared")});
    CHECK(candidates_of("--workload halo --variant rma --set depth=1,3") == Names{"rma rma "});
    CHECK(cases_of("--workload halo --tile 4x4 --set depth=1,3 --set location=EDGE,cell").problems.size() == 4);
}

TEST_CASE("a footprint is a tile of whole vectors, in bytes or in caches") {
    const auto tiles_of = [](const std::string& words) {
        std::vector<Extent> tiles;
        for (const Problem& problem : cases_of(words).problems) tiles.push_back(problem.grid.extent);
        return tiles;
    };
    // A vertex has 8 * (80 * (2 + 2 * 3) + 10 * 3) = 5,360 bytes, so 8 MiB hold 1,565.
    CHECK(tiles_of("--footprint 8MiB,0.5L3,8l2,8192kib") == std::vector<Extent>{{49, 32}});
    CHECK(tiles_of("--footprint 8MB --levels 1,80") == std::vector<Extent>{{164, 160}, {47, 32}});
    CHECK(tiles_of("--footprint 1MiB --workload halo --levels 64") == std::vector<Extent>{{32, 32}});
    CHECK(tiles_of("--footprint 8MiB --tile 5x5").size() == 2);
    CHECK_THAT(error_in("--footprint 8"), mentions("needs a number with a unit"));
    CHECK_THAT(error_in("--footprint 8XB"), mentions("unknown unit"));
    CHECK_THAT(error_in("--footprint 1PiB"), mentions("must be from"));
    CHECK_THAT(error_in("--footprint 8KiB"), mentions("less than the 83.8 KiB"));
    for (const char* size : {"-1MiB", "0L3", "nanMiB", "infL3", "1e9GiB"})
        CHECK_THAT(error_in(std::string("--footprint=") + size), mentions("must be from"));
}

TEST_CASE("ICON's kernels find the cache as in a model step, unless a footprint asks about a warm one") {
    const auto cache_of = [](const std::string& options) { return cases_of(options).problems.front().cache; };
    CHECK(cache_of("--tile 4x4") == CacheState::step);
    CHECK(cache_of("--workload diffusion --state 1MiB") == CacheState::step);
    CHECK(cache_of("--footprint 1MiB") == CacheState::warm);
    CHECK(cache_of("--footprint 1MiB --cache step") == CacheState::step);
    CHECK(cache_of("--workload halo") == CacheState::warm);
}

TEST_CASE("loads and cache states make groups") {
    const auto problems =
        cases_of("--tile 4x4 --active 2,ALL --corunner Same,THRASH --cache cold,step --state 1MiB").problems;
    REQUIRE(problems.size() == 8);
    CHECK((problems.front().load == Load{2, ""} && problems.front().cache == CacheState::cold));
    CHECK((problems.back().load == Load{0, "thrash"} && problems.back().state_bytes == 1 << 20));
    CHECK_THAT(error_in("--corunner trash"), mentions("did you mean 'thrash'"));
    CHECK_THAT(error_in("--active 0"), mentions("from 1 to"));
    CHECK_THAT(error_in("--state 1MiB --cache warm"), mentions("--cache step"));
    CHECK_THAT(error_in("--resume"), mentions("needs --output"));
    CHECK_THAT(error_in("--resume --overwrite --output r"), mentions("contradicts"));
    CHECK_THAT(error_in("simulate --samples 2"), mentions("simulate has no option '--samples'"));
}

TEST_CASE("options that give the same cases are the same for a resumed run") {
    const auto decisive = [](const std::string& words) {
        RunRecord run;
        describe_options(options_of(words), {cases_of(words)}, {}, run);
        return run.options;
    };
    CHECK(decisive("") == decisive("--tile 120x120,24X24 --levels 80 --set nproma=16 --csv rows"));
    CHECK(decisive("--variant *structured*") == decisive("--variant s*,U*"));
    for (const char* other : {"--levels 65", "--tile 24x24", "--samples 9", "--seed 2", "--set nproma=8", "--active 1",
                              "--cache cold", "--corunner spin", "--counters none", "--halo rma", "--mode replicate",
                              "--precision mixed", "--variant *", "--workload interpolate", "--state 1MiB"}) {
        CAPTURE(other);
        CHECK(decisive("") != decisive(other));
    }
}

TEST_CASE("the study of all programs names each of them") {
    Names programs;
    for (const Workload& workload : workloads())
        if (workload.is_mesh_program) programs.push_back(workload.name);
    CHECK(std::ranges::is_permutation(read_options({{"config", {LAUNCH_FOLDER "/studies/programs.toml"}}}).workloads,
                                      programs));
}

TEST_CASE("wrong options are named, with a hint") {
    CHECK_THAT(error_in("--level 3"), mentions("did you mean '--levels'"));
    CHECK_THAT(error_in("--levels 3 5"), mentions("unexpected word '5'"));
    CHECK_THAT(error_in("--output --dry-run"), mentions("--output lacks its value"));
    CHECK_THAT(error_in("--precision float"),
               mentions("not one of double, mixed, single") && !mentions("did you mean"));
    CHECK_THAT(error_in("--grid 24x24"), mentions("did you mean 'torus:24x24'"));
    CHECK_THAT(error_in("-n 4"), mentions("mpirun"));
    CHECK_THAT(error_in("--counters none --require-counters"), mentions("contradicts"));
    CHECK_THAT(error_in("--levels 3,"), mentions("empty value"));
    CHECK_THAT(error_in("--levels"), mentions("--levels"));
    CHECK_THAT(error_in("--levels 4097"), mentions("from 1 to 4096"));
    CHECK_THAT(error_in("--samples 3 --samples 4"), mentions("takes one value"));
    CHECK_THAT(error_in("--variant structured-kfrist"), mentions("did you mean 'structured-kfirst'"));
    CHECK_THAT(error_in("--variant gpu*"), mentions("no variant of nabla4 matches"));
    CHECK_THAT(error_in("--set nprom=8"), mentions("did you mean 'nproma'"));
    CHECK_THAT(error_in("--set nproma"), mentions("NAME=VALUE"));
    CHECK_THAT(error_in("--set nproma=8 --variant structured-kfirst"), mentions("only to unstructured-nproma"));
    CHECK_THAT(error_in("--write-fields f.nc"), mentions("needs one case"));
    CHECK_THAT(error_in("--halo neighbour"), mentions("did you mean 'neighbor'"));
    CHECK_THAT(error_in("--workload halo --halo rma"), mentions("--variant instead"));
    CHECK_THAT(error_in("--workload halo --fields f.nc"), mentions("no field files"));
    CHECK_THAT(error_in("--workload halo --set depth=65"), mentions("from 1 to 64"));
    CHECK_THAT(error_in("--set depth=2"), mentions("unknown parameter 'depth' of nabla4"));
    CHECK_THAT(error_in("machnie"), mentions("did you mean 'machine'"));
    CHECK_THAT(error_in("grid"), mentions("grid info GRID"));
}

TEST_CASE("an option that a command would ignore is an error") {
    CHECK_THAT(error_in("--csv rows.csv machine"), mentions("machine has no option '--csv'"));
    CHECK_THAT(error_in("machine --csv rows.csv"), mentions("machine has no option '--csv'"));
    CHECK(options_of("--threads 2 machine").threads == 2);
}

TEST_CASE("more than 100,000 cases are refused before any is made") {
    Names numbers;
    for (int n = 1; n <= 1000; ++n) numbers.push_back(std::to_string(n));
    const std::string list = join(numbers, ",");
    CHECK_THAT(error_in(fmt::format("--levels {0} --set block_x={0} --set block_y={0}", list)),
               mentions("limit of 100000"));
}

TEST_CASE("a study file reads the same with a byte-order mark, CRLF and other letter case") {
    const Scratch scratch;
    for (const char* text : {"levels = [3, 5]\ntile = \"16x16\"\ndry-run = true\nset = \"nproma=8,32\"\n",
                             "\xEF\xBB\xBFLevels = [\r\n 3, # few\r\n 5,\r\n]\r\nTILE = '16X16'\r\ndry_run = "
                             "true\r\n[set]\r\nNproma = [8, 32]"}) {
        const Options options = options_of("--config " + write_file(scratch / "study.toml", text));
        CHECK(options.levels == std::vector<Index>{3, 5});
        CHECK(options.grids == std::vector{GridChoice{GridChoice::Kind::tile, {16, 16}, ""}});
        CHECK(options.dry_run);
        CHECK(options.settings.at("nproma") == Names{"8", "32"});
    }
}

TEST_CASE("the command line overrides a study file") {
    const Scratch scratch;
    write_file(scratch / "study.toml",
               "levels = [3, 5]\ntile = '16x16'\nseed = 4\n[set]\nnproma = 8\nloop_exchange = 0\n");
    const Options options = options_of("--levels 9 --grid torus:5x5 --set nproma=2 --config " + scratch / "study.toml");
    CHECK(options.levels == std::vector<Index>{9});
    CHECK(options.grids == std::vector{GridChoice{GridChoice::Kind::torus, {5, 5}, ""}});
    CHECK(options.seed == 4);
    CHECK(options.settings == std::map<std::string, Names>{{"nproma", {"2"}}, {"loop_exchange", {"0"}}});
}

TEST_CASE("what is wrong with a study file is named, with its line") {
    const Scratch scratch;
    const auto error_with = [&](std::string_view text) {
        return error_in("--config " + write_file(scratch / "study.toml", text));
    };
    CHECK_THAT(error_with("seed = 1\nlevles = 3\n"),
               mentions("study.toml:2: unknown key 'levles'; did you mean 'levels'"));
    CHECK_THAT(error_with("tile = 16x16\n"), mentions("study.toml:1:") && mentions("in quotes"));
    CHECK_THAT(error_with("levels = 2.5\n"), mentions("whole numbers"));
    CHECK_THAT(error_with("[set]\nnproma = 8\nlevels = 3\n"), mentions("must stand above [set]"));
    CHECK_THAT(error_with("levels = []\n"), mentions("empty list"));
    CHECK_THAT(error_with("levels = 1\nLEVELS = 2\n"), mentions("given twice"));
    CHECK_THAT(error_with("overwrite = 'yes'\n"), mentions("true or false"));
    CHECK_THAT(error_with(std::string_view("\xFF\xFEs\0e\0", 6)), mentions("UTF-8"));
    CHECK_THAT(error_in("--config " + scratch / "absent.toml"), mentions("absent.toml"));
}

} // namespace torusbench::testing
