#include "program.hpp"
#include "support/catch.hpp"

#include <map>

namespace torusbench::testing {
namespace {

struct Simulator : Program {
    /// With 64 KiB of L2, and 8 MiB of L3 for 64 ranks, so that a rank has room for 192 KiB.
    [[nodiscard]] std::vector<nlohmann::json> simulate(const std::string& words, const Names& wrapper = {}) {
        const Outcome outcome = run("simulate --machine grace --l1 16KiB --l2 64KiB --l3 8MiB --ranks-per-l3 64 "
                                    "--output result.jsonl --overwrite " +
                                        words,
                                    1, wrapper);
        INFO(outcome.err);
        REQUIRE(outcome.code == 0);
        CHECK_THAT(outcome.out, mentions("Simulated, not measured: a model") && !mentions("GB/s"));
        for (const std::string& line : split(outcome.out, '\n')) CHECK(line.size() <= 100);
        said = outcome.out;
        return cases();
    }

    std::string said;
};

const nlohmann::json& level_of(const nlohmann::json& record, const std::string& level = "L3") {
    return record.at("counters").at("simulated::" + level + "_MISSES");
}
double l3(const nlohmann::json& record, const char* key) { return number(level_of(record).at(key)); }
double l3_of(const nlohmann::json& record, const std::string& array) {
    return number(level_of(record).at("by_array").at(array));
}

/// In the L1 and the last level, for each call of a kernel.
std::array<double, 2> misses_in_dump(const std::string& dump) {
    Names events;
    std::map<std::string, double> totals;
    double calls = 0;
    bool calls_kernel = false;
    for (const std::string& line : split(dump, '\n')) {
        const Names words = split(line, ' ');
        if (line.starts_with("events:")) events = words;
        if (line.starts_with("cfn=")) calls_kernel = matches_glob("cfn=torusbench::kernel::*::kernel(*", line);
        if (line.starts_with("calls=") && calls_kernel) calls += std::stod(line.substr(line.find('=') + 1));
        for (std::size_t n = 1; line.starts_with("totals:") && n < words.size(); ++n)
            totals[events.at(n)] = std::stod(words[n]);
    }
    return {(totals["D1mr"] + totals["D1mw"]) / calls, (totals["DLmr"] + totals["DLmw"]) / calls};
}

} // namespace

TEST_CASE_METHOD(Simulator, "simulated misses are those worked out on paper", "[.simulate-counts]") {
    // At 16 levels a column is two lines. A tile of 40x40 has 4,800 edges, each with two columns and 80 bytes of
    // coefficients, and reads the two fields of 42x42 vertices, but for two corners. Three of its rows fit the L2.
    constexpr double edges = 3 * 40 * 40;
    constexpr double lines = edges * (2 * 2 + 80.0 / 64) + (42 * 42 - 2) * 2 * 2;
    const auto all =
        simulate("--tile 40x40 --levels 16 --variant *structured-kfirst --cache warm,cold,step --state 10MiB");
    REQUIRE(all.size() == 6);
    const auto& table = all[0];
    const auto& strided = all[1];
    CHECK(l3(strided, "total") == close_to(lines, 0.01));
    CHECK(l3_of(table, "E2C2V") == close_to(edges * 4 * 4 / 64, 0.01));
    CHECK(l3_of(table, "coefficients") == close_to(edges * 80 / 64, 0.01));
    CHECK(l3_of(table, "u_vert") == close_to((42 * 42 - 2) * 2, 0.01));
    // The whole L3 holds it all, unless it was flushed. A step rewrites all inputs but the coefficients and the halo.
    CHECK(l3(strided, "solo") < 0.001 * lines);
    CHECK(l3(all[3], "solo") == close_to(lines, 0.01));
    CHECK(l3(all[5], "solo") == close_to(lines - edges * 2 - 40 * 40 * 2 * 2, 0.02));
    for (const auto& [record, cause] : {std::pair{1, "other_ranks"}, {3, "first_touch"}, {5, "own_rank"}})
        CHECK(number(level_of(all[record]).at("by_cause").at("z_nabla4_e2").at(cause)) == close_to(edges * 2, 0.01));

    CHECK(level_of(strided).at("source") == "simulated");
    for (const char* time : {"seconds", "solo_seconds", "slowdown", "limit_fraction", "speedup", "ns_per_point"})
        CHECK(strided.at(time).is_null());
    CHECK(number(records().front()["simulation"]["l3_share"]["bytes"]) == close_to(131'072, 0.001));
}

TEST_CASE_METHOD(Simulator, "with little room, ifirst fetches its table again for every level", "[.simulate-counts]") {
    // A pipe can be read only once.
    const auto all =
        simulate("--config /dev/stdin",
                 {"env", "STUDY=l3_policy='inclusive'\ntile='40x40'\nlevels=16\nvariant='unstructured-ifirst'", "bash",
                  "-c", R"(echo "$STUDY" | "$0" "$@")"});
    CHECK(l3_of(all.at(0), "E2C2V") / number(all.at(0)["points"]) == close_to(4.0 * 4 / 64, 0.02));
    CHECK(records().front()["simulation"]["l3_policy"] == "inclusive");
    std::ranges::replace(said, '\n', ' ');
    CHECK_THAT(said, mentions("again on every level: 14% of the misses"));
}

TEST_CASE_METHOD(Simulator, "active ranks and co-runners decide whether a tile keeps the L3", "[.simulate]") {
    const std::string tile = "--tile 40x40 --levels 16 --variant structured-kfirst --cache warm ";
    const auto traffic = [](const nlohmann::json& record) { return l3(record, "traffic_over_compulsory"); };
    const auto actives = simulate(tile + "--active 1,3,16");
    CHECK(actives.at(1).at("active") == 3);
    CHECK((traffic(actives.at(0)) < 0.01 && traffic(actives.at(1)) < 0.01 && traffic(actives.at(2)) > 0.95));
    const auto beside = simulate(tile + "--corunner spin,divergence");
    CHECK((traffic(beside.at(0)) < 0.01 && traffic(beside.at(1)) > 0.95));
    CHECK_THAT(run("simulate --machine grace --active 73").err, mentions("Raise --ranks-per-l3"));
}

TEST_CASE_METHOD(Simulator, "every kind of kernel reports its arrays by name", "[.simulate]") {
    const auto [words, array] = GENERATE(table<std::string, std::string>(
        {{"--tile 8x8 --variant structured-kfirst-simd --set convert=1", "z_nabla2_e in ICON's layout"},
         {"--tile 8x8 --workload theta-diffusion --variant hybrid-kfirst-fused", "theta_v"},
         {"--tile 40x40 --workload spmv", "values"},
         {"--tile 8x8 --workload halo --variant isend", "field data"},
         {"--size 32x32x8 --workload stencil", "u"},
         {"--size 40x40 --workload advection", "solution"},
         {"--size 3x3x3 --workload sweep", "input"}}));
    CAPTURE(words);
    // From cold caches, all of the compulsory bytes must show.
    for (const auto& record : simulate(words + " --cache cold")) {
        CAPTURE(record.at("variant"));
        CHECK(l3_of(record, array) > 0);
        CHECK(l3(record, "solo_traffic_over_compulsory") > (words.ends_with("advection") ? 0.45 : 0.95));
    }
}

TEST_CASE_METHOD(Simulator, "a streamed output misses once for each line, even where the L3 has room", "[.simulate]") {
    if (run("--tile 8x8 --variant structured-kfirst-simd --set stores=streaming --dry-run").code != 0)
        return skip("this build has no streaming stores");
    const auto all = simulate("--tile 16x16 --levels 16 --variant structured-kfirst-simd --cache warm --active 1 --set "
                              "stores=normal,streaming");
    CHECK(l3(all.at(0), "total") == 0);
    CHECK(l3(all.at(1), "total") == close_to(3 * 16 * 16 * 2, 0.001));
}

TEST_CASE_METHOD(Simulator, "a kernel file has the misses of the variant that it came from", "[.simulate-counts]") {
    for (const std::string file : {"own.cpp", "own.f90"}) {
        REQUIRE(
            run("--tile 8x8 --samples 1 --variant unstructured-ifirst --output emit.jsonl --overwrite --emit " + file)
                .code == 0);
        const auto all = simulate("--tile 40x40 --levels 16 --cache warm --kernel " + file);
        CHECK(l3(all.at(1), "total") == close_to(l3(all.at(0), "total"), 0.01));
        CHECK(l3_of(all.at(1), "inv_vert_vert_length") == close_to(3 * 40 * 40 * 16 / 8.0, 0.01));
    }
}

TEST_CASE_METHOD(Simulator, "a measurement without counters names the command that simulates its cases",
                 "[.simulate]") {
    const auto measured = measure("--grid sphere:R2B3 --levels 4 --variant *d-kfirst", 2);
    const std::string warnings = records().front()["warnings"].dump();
    const std::size_t at = warnings.find("`bench_mpi simulate");
    if (at == std::string::npos) return skip("this machine counts misses");
    const std::string command = warnings.substr(at + 1, warnings.find('`', at + 1) - at - 1);
    REQUIRE(
        start({"bash", "-c", binary + command.substr(command.find(' ')) + " --output result.jsonl --overwrite"}).code ==
        0);
    REQUIRE(cases().size() == measured.size());
    CHECK(number(cases().at(0).at("points")) == close_to(number(measured.at(0).at("points")) / 2, 0.02));
}

TEST_CASE_METHOD(Simulator, "a simulation that cannot run says why, and costs no earlier result", "[.simulate]") {
    write_file(folder / "result.jsonl", "precious");
    const std::string words = "simulate --machine grace --tile 4x4 --output result.jsonl --overwrite";
    CHECK_THAT(run(words, 1, {"env", "CXX=no-such-compiler"}).err, mentions("no-such-compiler"));
    CHECK_THAT(run(words, 2).err, mentions("--ranks-per-l3"));
    CHECK(contents_of(folder / "result.jsonl") == "precious");
}

// Callgrind's last level sees what passes its L1, as the L2 does. It runs the machine code that is timed.
TEST_CASE_METHOD(Simulator, "the L1 and the L2 agree with Callgrind to within 3%", "[.valgrind]") {
    if (start({"valgrind", "--version"}).code != 0) return skip("valgrind is not installed");
    const std::string variant = GENERATE("unstructured-nproma", "unstructured-ifirst",
                                         "structured-kfirst-simd --set stores=normal --set block_y=0");
    const std::string words = "--tile 40x40 --levels 24 --cache warm --variant " + variant;
    const auto simulated = simulate(words).at(0);
    const nlohmann::json header = records().front();
    if (header["build"]["vector_bits"] > 256 || header["build"]["vector_target"].get<std::string>().starts_with("SVE"))
        return skip("Valgrind runs neither AVX-512 nor SVE");
    REQUIRE(
        run(words + " --samples 4 --counters none --output timed.jsonl", 1,
            {"valgrind", "--tool=callgrind", "--cache-sim=yes", "--D1=16384,4,64", "--LL=65536,8,64",
             "--compress-strings=no", "--toggle-collect=torusbench::kernel::*::kernel(*", "--callgrind-out-file=dump"})
            .code == 0);
    const auto misses = misses_in_dump(contents_of(folder / "dump"));
    CAPTURE(variant);
    // ICON's loop fills this L1's sets with its columns, and the registers that it spills then count too.
    if (variant != "unstructured-nproma")
        CHECK(number(level_of(simulated, "L1").at("total")) == close_to(misses[0], 0.03));
    CHECK(number(level_of(simulated, "L2").at("total")) == close_to(misses[1], 0.03));
}

} // namespace torusbench::testing
