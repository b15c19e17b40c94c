#include "cases.hpp"
#include "machine/vector_unit.hpp"
#include "support/catch.hpp"
#include "support/dice.hpp"
#include "workloads/stream/loop.hpp"

namespace torusbench::testing {

TEST_CASE("all variants verify and agree with a single rank, whatever the size, threads, exchange and parameters",
          "[.tori]") {
    Dice dice(9);
    for (const std::string& workload : mesh_workloads())
        for (int trial = 0; trial < 6; ++trial) {
            // Two rank counts between them have every trial of every workload.
            if ((trial + world().size()) % 2 == 0) continue;
            const Workload own = workload_named(workload);
            const Job job(world(), node(), static_cast<int>(dice.roll(1, 3)));
            const auto precision = static_cast<Precision>(trial % 3);
            const GridChoice grid = trial == 0 ? torus(3, dice.roll(3, 4)) : torus(dice.roll(3, 24), dice.roll(3, 90));
            const Problem problem = problem_on(grid, trial == 1 ? 65 : random_levels(dice, 2), precision, workload);
            CAPTURE(workload, grid.extent.nx, grid.extent.ny, problem.levels, precision, job.threads);

            Problem whole = problem;
            whole.mode = Mode::replicate;
            const Verification alone = verification_of(*plan_of(job, whole, "unstructured-ifirst").build());
            CHECK_FALSE(alone.mismatch);
            CHECK(alone.checksum > 0);
            for (const std::string& variant : main_variants(workload)) {
                const Values settings = random_settings(dice, trial % 2 == 1);
                CAPTURE(variant, to_text(settings));
                const auto instance = std::get<Plan>(planned(job, own, problem, variant, settings)).build();
                instance->rewrite_inputs();
                instance->flush();
                const Verification verification = verification_of(*instance);
                CHECK(verification.mismatch.value_or("").empty());
                CHECK(verification.checksum ==
                      close_to(alone.checksum, precision == Precision::all_double ? 1e-12 : 1e-6));
            }
        }
}

TEST_CASE("inputs depend on the seed, and not on the precision") {
    const Job job(world(), node(), 1);
    const auto checksum = [&](std::uint64_t seed, Precision precision) {
        Problem problem = problem_on(torus(9, 8), 3, precision);
        problem.seed = seed;
        return verification_of(*plan_of(job, problem, "structured-kfirst").build()).checksum;
    };
    const double first = checksum(1, Precision::all_double);
    CHECK(checksum(2, Precision::all_double) != close_to(first, 1e-4));
    CHECK(checksum(1, Precision::all_single) == close_to(first, 1e-6));
}

TEST_CASE("bytes are the compulsory ones, and the same for every variant") {
    const Job job(world(), node(), 1);
    constexpr Index vertices = 12 * 10;
    constexpr Index edges = 3 * vertices;
    for (const auto& [precision, bytes] :
         {std::pair{Precision::all_double, 8 * (80 * (2 * vertices + 2 * edges) + 10 * edges)},
          {Precision::mixed, 80 * (4 * (2 * vertices + edges) + 8 * edges) + 8 * 10 * edges},
          {Precision::all_single, 4 * (80 * (2 * vertices + 2 * edges) + 10 * edges)}})
        for (const std::string& variant : main_variants()) {
            const Traffic traffic = plan_of(job, problem_on(torus(12, 10), 80, precision), variant).traffic;
            CHECK(world().sum(static_cast<double>(traffic.bytes())) == bytes);
            CHECK(world().sum(static_cast<double>(traffic.points)) == 80 * edges);
        }
}

TEST_CASE("the other workloads count their inputs and outputs, and no intermediate") {
    const Job job(world(), node(), 1);
    constexpr Index vertices = 12 * 10;
    const Index per_level = world().size() * (3 * 80 + 1);
    for (const auto& [workload, values] : {std::pair{"interpolate", vertices * (80 * (3 + 2) + 12)},
                                           {"verts2cells", vertices * (80 * (2 + 2) + 2 * 6)},
                                           {"diffusion", vertices * (80 * (3 + 3) + 12 + 3 * 20) + per_level}})
        for (const std::string& variant : main_variants(workload)) {
            const Traffic traffic =
                plan_of(job, problem_on(torus(12, 10), 80, Precision::all_double, workload), variant).traffic;
            CHECK(world().sum(static_cast<double>(traffic.bytes())) == 8 * values);
        }
}

TEST_CASE("the flops are those of the formulas") {
    const Job job(world(), node(), 1);
    for (const auto& [workload, per_vertex] :
         {std::pair{"nabla4", 3 * 21}, {"interpolate", 22}, {"verts2cells", 2 * 12}, {"diffusion", 3 * 75 + 44}}) {
        const Plan plan =
            plan_of(job, problem_on(torus(12, 10), 7, Precision::all_double, workload), "structured-kfirst-simd");
        CHECK(world().sum(static_cast<double>(plan.traffic.flops)) == 120 * 7 * per_vertex);
    }
}

TEST_CASE("a strided variant and its baseline get the same tuning, chosen by the footprint") {
    const Job job(world(), node(), 1);
    for (const Index side : {3, 4000})
        for (const Workload nabla4 = workload_named("nabla4"); const Variant& variant : nabla4.variants) {
            if (!matches_glob("structured-?first*", variant.name)) continue;
            const Problem problem = problem_on({GridChoice::Kind::tile, {side, side}, ""}, 16);
            const Plan own = plan_of(job, problem, variant.name);
            const Plan baseline = plan_of(job, problem, variant.lineage.baseline);
            for (const auto& [name, value] : own.parameters) CHECK(baseline.parameters.at(name) == value);
            const bool streams = variant.name.ends_with("simd") && vector_unit().has_streaming_stores &&
                                 own.traffic.bytes() > job.l3_share;
            CHECK(std::ranges::count(own.moves, Move::streaming_store) == (streams ? 1 : 0));
        }
}

TEST_CASE("the limit loops have the case's footprint and mix, and verify") {
    const Job job(world(), node(), 2);
    for (const Traffic& traffic :
         {Traffic{.read = 2'500'000, .written = 1'500'000}, Traffic{.read = 3'900'000, .written = 300'000}}) {
        const auto plans = limit_plans(job, traffic);
        REQUIRE_FALSE(plans.empty());
        for (const Plan& plan : plans) {
            CHECK(static_cast<double>(plan.traffic.read) == close_to(static_cast<double>(traffic.read), 0.03));
            CHECK(static_cast<double>(plan.traffic.written) == close_to(static_cast<double>(traffic.written), 0.03));
            CHECK_FALSE(verification_of(*plan.build()).mismatch);
        }
    }
}

TEST_CASE("all ranks get a limit loop for the caches if the bytes of each fit") {
    Job job(world(), node(), 1);
    job.l3_share = 1'000'000;
    const auto loops_of_one_stream = [&](Bytes on_root) {
        const Traffic traffic{.read = job.world.is_root() ? on_root : 300'000, .written = 100'000};
        return std::ranges::count(limit_plans(job, traffic), Value{Index{1}},
                                  [](const Plan& loop) { return loop.parameters.at("streams"); });
    };
    CHECK(loops_of_one_stream(900'000) == 1);
    CHECK(loops_of_one_stream(900'001) == 0);
}

TEST_CASE("one limit loop stores and fetches ahead as the tuned kernel does beyond the cache") {
    Job job(world(), node(), 1);
    job.l3_share = 1;
    const Plan kernel = plan_of(job, problem_on(torus(12, 12), 8), "structured-kfirst-simd");
    REQUIRE(kernel.parameters.at("prefetch") != Value{Index{0}});
    CHECK(std::ranges::any_of(limit_plans(job, kernel.traffic), [&](const Plan& loop) {
        return loop.parameters.at("prefetch") == kernel.parameters.at("prefetch") &&
               loop.parameters.at("stores") == kernel.parameters.at("stores");
    }));
}

TEST_CASE("kfirst strips fit the L2, or the L3 where the L2 is small") {
    const auto strip = [](Bytes l2, Bytes l3_share) {
        Job job(world(), node(), 1);
        job.places.front().hardware.l2_bytes = l2;
        job.l3_share = l3_share;
        const GridChoice tile{GridChoice::Kind::tile, {4, 1200}, ""};
        return std::get<Index>(plan_of(job, problem_on(tile, 80), "structured-kfirst-simd").parameters.at("block_y"));
    };
    CHECK(strip(1 << 20, 16 << 20) == 86);
    CHECK(strip(512 << 10, 16 << 20) == 400);
    CHECK(strip(512 << 10, 2 << 20) == 172);
    CHECK(strip(512 << 10, 1) == 48);
}

TEST_CASE("the footprint counts the intermediates of separate stages, and only rings for fused ones") {
    const Job job(world(), node(), 1);
    const GridChoice tile{GridChoice::Kind::tile, {100, 10}, ""};
    const Problem diffusion = problem_on(tile, 5, Precision::all_double, "diffusion");
    constexpr Bytes column = Bytes{5} * 8;
    CHECK(plan_of(job, problem_on(tile, 5), "structured-kfirst").intermediates == 0);
    // u_vert and v_vert, and z_nabla2_e and kh on three edges each.
    CHECK(plan_of(job, diffusion, "structured-kfirst").intermediates == column * 1000 * (2 + 6));
    // Rows of 14 vertices: three of each of the two winds, and two of edges.
    CHECK(plan_of(job, diffusion, "structured-kfirst-fused").intermediates == column * 14 * (2 * 3 * 2 + 2 * 6));
}

} // namespace torusbench::testing
