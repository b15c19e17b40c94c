#include "cases.hpp"
#include "mesh/generators.hpp"
#include "support/catch.hpp"
#include "support/grids.hpp"
#include "support/netcdf_file.hpp"

namespace torusbench::testing {
namespace {

Problem as_in_icon(Problem problem, int job_ranks = 0) {
    problem.partition = {PartitionChoice::Kind::icon};
    problem.job_ranks = job_ranks;
    return problem;
}

/// The checksum is the whole grid's, unless ranks are absent.
void check_variants(const Problem& problem, Dice& dice, double whole) {
    const Job job(world(), node(), static_cast<int>(dice.roll(1, 3)));
    const Workload workload = workload_named(problem.workload);
    for (const Variant& variant : workload.variants) {
        if (variant.is_on_device || !(variant.is_main_elsewhere || variant.is_main_on_lattices)) continue;
        const Values settings = random_settings(dice, dice.roll(0, 1) == 1);
        CAPTURE(problem.workload, name_of(problem.grid), name_of(problem.partition), problem.job_ranks, problem.levels,
                job.threads, variant.name, to_text(settings));
        const Planned plan = planned(job, workload, problem, variant.name, settings);
        if (const auto* refusal = std::get_if<Refusal>(&plan)) {
            REQUIRE_THAT(refusal->reason, mentions("no regular torus"));
            continue;
        }
        const auto instance = std::get<Plan>(plan).build();
        instance->run(2);
        const Verification verification = verification_of(*instance);
        REQUIRE(verification.mismatch.value_or("") == "");
        if (problem.job_ranks == 0) CHECK(verification.checksum == close_to(whole, 1e-12));
    }
}

double checksum_alone(Problem problem) {
    problem.mode = Mode::replicate;
    return verification_of(*plan_of(Job(world(), node(), 1), problem, "unstructured-nproma").build()).checksum;
}

} // namespace

TEST_CASE("every program and variant verifies with any partition, also as a part of a larger job", "[.partitions]") {
    Dice dice(21 + world().size());
    const SharedScratch scratch;
    world().on_root([&] { write_arrays(scratch / "ocean.nc", arrays_of(with_holes(generated("sphere:R2B2"), 1))); });
    const std::vector grids{torus(13, 30), torus(4, 4), parse_grid("sphere:R2B2"), grid_file(scratch / "ocean.nc")};
    for (const std::string& workload : mesh_workloads())
        for (const GridChoice& grid : grids) {
            const Problem problem = problem_on(grid, dice.roll(2, 7), Precision::all_double, workload);
            if (dice.roll(0, 1) == 0)
                check_variants(shared_at_random(problem, dice, scratch / "owners"), dice, checksum_alone(problem));
        }
}

TEST_CASE("dynamics verifies on tiles and on ICON's parts, with any number of levels", "[.partitions]") {
    Dice dice(22 + world().size());
    Problem tiles = problem_on(torus(9, 12), dice.roll(1, 3), Precision::all_double, "dynamics");
    tiles.job_ranks = world().size() % 2 == 0 ? 0 : 6;
    const Problem sphere = problem_on(parse_grid("sphere:R2B2"), dice.roll(4, 9), Precision::all_double, "dynamics");
    check_variants(tiles, dice, checksum_alone(tiles));
    check_variants(as_in_icon(sphere, tiles.job_ranks == 0 ? 9 : 0), dice, checksum_alone(sphere));
    for (const Precision precision : {Precision::mixed, Precision::all_single})
        CHECK(checksum_alone(problem_on(parse_grid("plane:7x9"), 5, precision, "dynamics")) > 0);
}

TEST_CASE("the strided GPU variants and the periodic ones take any partition of a torus", "[.partitions]") {
    Dice dice(23 + world().size());
    const Job job(world(), node(), 1);
    for (const std::string workload : {"nabla4", "diffusion", "vn-advection", "w-solve"})
        for (const char* variant : {"structured-gpu-naive", "structured-gpu-kloop"}) {
            const Problem whole =
                problem_on(torus(dice.roll(5, 12), dice.roll(5, 40)), 5, Precision::all_double, workload);
            Problem problem = as_in_icon(whole, dice.roll(0, 2) == 0 ? world().size() + 2 : 0);
            if (dice.roll(0, 2) == 0) problem.partition = {PartitionChoice::Kind::metis};
            const Values settings{
                {"block_edges", dice.roll(1, 32)}, {"block_rows", dice.roll(1, 4)}, {"halo", no_halo}};
            CAPTURE(workload, variant, name_of(problem.grid), name_of(problem.partition), to_text(settings));
            const Verification verification = verification_of(*plan_of(job, problem, variant, settings).build());
            REQUIRE(verification.mismatch.value_or("") == "");
            if (problem.job_ranks == 0) CHECK(verification.checksum == close_to(checksum_alone(whole), 1e-12));
        }
    for (const char* variant : {"periodic-ifirst", "periodic-kfirst"}) {
        Problem problem = as_in_icon(problem_on(torus(7, 9), 5, Precision::all_double, "nabla4"));
        problem.mode = Mode::replicate;
        CHECK(verification_of(*plan_of(job, problem, variant).build()).mismatch.value_or("") == "");
    }
}

TEST_CASE("ICON's programs stay within its halo, unless they recompute") {
    const Job job(world(), node(), 1);
    const auto rows = [&](const char* workload, Index recompute) {
        const Problem problem =
            as_in_icon(problem_on(parse_grid("sphere:R2B3"), 2, Precision::all_double, workload), 17);
        const auto instance =
            plan_of(job, problem, "unstructured-nproma", {{"halo", "icon"}, {"recompute", recompute}}).build();
        const Verification verification = verification_of(*instance);
        CHECK_FALSE(verification.mismatch);
        return std::get<Index>(verification.details.at("halo_rows"));
    };
    for (const char* workload : {"diffusion", "dynamics"}) {
        CHECK(rows(workload, 0) == 1);
        CHECK(rows(workload, 1) > 1);
    }
}

TEST_CASE("the exchange alone and the sparse product take any partition") {
    const Job job(world(), node(), 1);
    Dice dice(23);
    for (const NamedStrategy& strategy : halo_strategies())
        for (const GridChoice& grid : {torus(8, 9), parse_grid("sphere:R2B1")}) {
            Problem problem = shared_at_random(problem_on(grid, 1, Precision::all_double, "halo"), dice, "");
            if (world().size() == 1) problem.job_ranks = 0; // or nothing would be exchanged
            CAPTURE(strategy.name, name_of(grid), name_of(problem.partition), problem.job_ranks);
            const Values settings{{"depth", dice.roll(1, 3)}, {"location", name_of(locations[dice.roll(0, 2)])}};
            CHECK_FALSE(verification_of(*plan_of(job, problem, strategy.name, settings).build()).mismatch);
            problem.workload = "spmv";
            for (const Workload spmv = workload_named("spmv"); const Parameter& parameter : spmv.parameters)
                problem.parameters[parameter.name] = parameter.fallback;
            CHECK(verification_of(*plan_of(job, problem, "sell-simd", {{"halo", strategy.name}}).build())
                      .mismatch.value_or("") == "");
        }
}

} // namespace torusbench::testing
