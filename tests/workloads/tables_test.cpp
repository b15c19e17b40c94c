#include "cases.hpp"
#include "codegen/built_in.hpp"
#include "mesh/generators.hpp"
#include "support/catch.hpp"

namespace torusbench::testing {
namespace {

Problem replicated(const GridChoice& grid, Index levels = 5) {
    Problem problem = problem_on(grid, levels);
    problem.mode = Mode::replicate;
    return problem;
}

std::string reason_against(const Problem& problem, const std::string& variant, const Values& settings = {}) {
    const Job job(world(), node(), 1);
    return std::get<Refusal>(planned(job, workload_named(problem.workload), problem, variant, settings)).reason;
}

} // namespace

TEST_CASE("every form of table gives the same result, and reads the bytes that it should") {
    const Job job(world(), node(), 2);
    const Problem problem = replicated(torus(6, 10));
    const Verification strided = verification_of(*plan_of(job, problem, "structured-kfirst").build());
    const auto table_bytes = [&](const std::string& variant, const Values& settings) {
        CAPTURE(variant, to_text(settings));
        const Verification verification = verification_of(*plan_of(job, problem, variant, settings).build());
        CHECK(verification.mismatch.value_or("").empty());
        CHECK(verification.checksum == close_to(strided.checksum));
        return std::get<Index>(verification.details.at("table_bytes_per_rank"));
    };
    constexpr Index edges = 180;
    for (const Index bits : {32, 64})
        for (const Index e2ecv : {0, 1}) {
            Values settings{{"index_bits", bits}, {"e2ecv", e2ecv == 1 ? "table" : "computed"}};
            for (const char* variant : {"unstructured-ifirst", "unstructured-kfirst"})
                CHECK(table_bytes(variant, settings) == edges * 4 * (1 + e2ecv) * bits / 8);
            for (const Index exchange : {0, 1}) {
                settings["loop_exchange"] = exchange;
                CHECK(table_bytes("unstructured-nproma", settings) == edges * 4 * (2 + e2ecv) * bits / 8);
            }
        }
    // A pattern for each orientation of each row.
    CHECK(table_bytes("compressed-ifirst", {}) == edges * 2 + 6 * 3 * 4 * 4);
    for (const char* variant : {"structured-ifirst", "hybrid-kfirst-simd", "periodic-ifirst", "periodic-kfirst"})
        CHECK(table_bytes(variant, {}) == 0);
}

TEST_CASE("chased and composed tables take the bytes that they do on paper") {
    const Job job(world(), node(), 1);
    Problem problem = replicated(torus(6, 10));
    const auto entries_per_vertex = [&](const char* variant, const char* tables) {
        const Verification verification =
            verification_of(*plan_of(job, problem, variant, {{"tables", tables}}).build());
        CHECK(verification.mismatch.value_or("").empty());
        return std::get<Index>(verification.details.at("table_bytes_per_rank")) / 4 / 60;
    };
    // E2V and E2C of three edges, and C2V of two cells.
    CHECK(entries_per_vertex("unstructured-kfirst", "chased") == 3 * (2 + 2) + 2 * 3);
    // Seven vertices and six edges. C2V leads into a ring.
    problem.workload = "nabla4-chain";
    CHECK(entries_per_vertex("unstructured-kfirst-fused", "composed") == 7 + 6);
}

TEST_CASE("the periodic variants wrap any torus") {
    Dice dice(14);
    for (int trial = 0; trial < 8; ++trial)
        for (const char* variant : {"periodic-ifirst", "periodic-kfirst"}) {
            const Job job(world(), node(), static_cast<int>(dice.roll(1, 3)));
            const GridChoice grid = trial == 0 ? torus(3, 3) : torus(dice.roll(3, 9), dice.roll(3, 50));
            CAPTURE(variant, name_of(grid), job.threads);
            CHECK(verification_of(*plan_of(job, replicated(grid), variant).build()).mismatch.value_or("").empty());
        }
}

TEST_CASE("compressed tables and GridTools work on any grid, with an overlapped exchange") {
    const Job job(world(), node(), 2);
    const Values settings{{"halo", "isend"}, {"overlap", Index{1}}};
    for (const char* grid : {"torus:9x11", "sphere:R2B2", "plane:8x9"}) {
        const Problem problem = problem_on(parse_grid(grid), 3);
        CHECK(verification_of(*plan_of(job, problem, "compressed-ifirst", settings).build())
                  .mismatch.value_or("")
                  .empty());
        if (!kernel::has_gtfn())
            CHECK_THAT(reason_against(problem, "gtfn"), mentions("no GridTools"));
        else
            CHECK(verification_of(*plan_of(job, problem, "gtfn", settings).build()).mismatch.value_or("").empty());
    }
}

TEST_CASE("a table with more patterns than 16 bits can number is passed over") {
    if (world().size() > 1) return;
    const Job job(world(), node(), 1);
    CHECK_FALSE(verification_of(*plan_of(job, replicated(torus(21845, 3), 1), "compressed-ifirst").build()).mismatch);
    CHECK_THROWS_AS(plan_of(job, replicated(torus(21846, 3), 1), "compressed-ifirst").build(), CannotRunHere);
}

TEST_CASE("what a variant cannot do is refused, with the remedy") {
    const Problem sphere = problem_on(parse_grid("sphere:R2B1"), 2);
    CHECK_THAT(reason_against(sphere, "structured-kfirst"), mentions("hybrid-kfirst-simd"));
    CHECK_THAT(reason_against(sphere, "periodic-ifirst"), mentions("no regular torus"));
    CHECK_THAT(reason_against(problem_on(sphere.grid, 2, Precision::mixed, "diffusion"), "structured-kfirst-fused"),
               mentions("hybrid-kfirst-simd"));
    const Problem diffusion = problem_on(torus(8, 8), 2, Precision::all_double, "diffusion");
    CHECK_THAT(reason_against(diffusion, "structured-kfirst-fused", {{"tables", "composed"}}),
               mentions("diffusion has none"));
    CHECK_THAT(reason_against(diffusion, "unstructured-kfirst", {{"tables", "composed"}}), mentions("only the fused"));
    CHECK_THAT(reason_against(problem_on(torus(8, 8), 2, Precision::all_double, "divergence"), "unstructured-kfirst",
                              {{"tables", "chased"}}),
               mentions("none of the chains"));
    const Problem mixed = problem_on(torus(8, 8), 2, Precision::mixed);
    CHECK_THAT(reason_against(mixed, "compressed-ifirst"), mentions("only in double"));
    CHECK_THAT(reason_against(mixed, "unstructured-kfirst", {{"e2ecv", "table"}}), mentions("only in double"));
    CHECK_THAT(reason_against(replicated(torus(8, 8)), "periodic-kfirst", {{"halo", "isend"}}),
               mentions("--halo none"));
    if (world().size() > 1)
        CHECK_THAT(reason_against(problem_on(torus(8, 8), 2), "periodic-kfirst"), mentions("--mode replicate"));
}

} // namespace torusbench::testing
