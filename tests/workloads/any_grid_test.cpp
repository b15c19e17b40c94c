#include "cases.hpp"
#include "mesh/files/netcdf_writer.hpp"
#include "mesh/generators.hpp"
#include "mesh/ordering.hpp"
#include "support/catch.hpp"
#include "support/grids.hpp"
#include "support/netcdf_file.hpp"
#include "support/real_data.hpp"

namespace torusbench::testing {
namespace {

/// Grid files on all ranks.
struct Files {
    const SharedScratch scratch;

    [[nodiscard]] GridChoice of(const Grid& grid, const std::string& name = "grid.nc") const {
        world().on_root([&] { write_arrays(scratch / name, arrays_of(grid)); });
        return grid_file(scratch / name);
    }
};

/// Some generators fill a pentagon's sixth slot with its fifth edge.
Grid with_repeated_edges(Grid sphere) {
    auto& entries = sphere.table(v2e).entries;
    for (std::size_t n = 1; n < entries.size(); ++n)
        if (entries[n] == no_neighbour) entries[n] = entries[n - 1];
    return sphere;
}

void check_variants_agree(const Job& job, const Problem& problem, Dice& dice) {
    const Workload workload = workload_named(problem.workload);
    Problem whole = problem;
    whole.mode = Mode::replicate;
    const Planned first = planned(job, workload, whole, "unstructured-kfirst");
    // All of the smallest plane may be too near its boundary.
    if (std::holds_alternative<Refusal>(first) && problem.grid == parse_grid("plane:2x3")) return;
    const double alone = verification_of(*std::get<Plan>(first).build()).checksum;
    CHECK(alone > 0);
    for (const Variant& variant : workload.variants) {
        if (!variant.is_main_elsewhere) continue;
        Values settings = random_settings(dice, dice.roll(0, 1) == 1);
        settings["order"] = point_order_names()[dice.roll(0, 4)];
        CAPTURE(problem.workload, name_of(problem.grid), problem.levels, job.threads, variant.name, to_text(settings));
        const auto instance = std::get<Plan>(planned(job, workload, problem, variant.name, settings)).build();
        instance->rewrite_inputs();
        const Verification verification = verification_of(*instance);
        CHECK(verification.mismatch.value_or("").empty());
        CHECK(verification.checksum == close_to(alone, problem.precision == Precision::all_double ? 1e-12 : 1e-6));
    }
}

double strided_fraction(const Job& job, const GridChoice& grid, const std::string& variant,
                        const std::string& workload = "nabla4") {
    Problem problem = problem_on(grid, 1, Precision::all_double, workload);
    problem.mode = Mode::replicate;
    const Verification verification = verification_of(*plan_of(job, problem, variant, {{"stores", "normal"}}).build());
    CHECK_FALSE(verification.mismatch);
    return std::get<double>(verification.details.at("strided_fraction"));
}

} // namespace

TEST_CASE_METHOD(Files, "table and hybrid variants agree on any grid, in any order, with any exchange") {
    Dice dice(11 + world().size());
    const std::vector grids{of(shuffled(with_holes(generated("sphere:R2B2"), 1), 2), "ocean.nc"),
                            of(with_repeated_edges(generated("sphere:R3B1")), "sphere.nc"), parse_grid("plane:9x70"),
                            parse_grid("plane:2x3"), torus(7, 40)};
    // Two rank counts between them have every workload on every grid.
    std::size_t turn = world().size();
    for (const std::string& workload : mesh_workloads())
        for (const GridChoice& grid : grids)
            if (++turn % 2 == 0)
                check_variants_agree(
                    Job(world(), node(), static_cast<int>(dice.roll(1, 3))),
                    problem_on(grid, random_levels(dice, 2), static_cast<Precision>(dice.roll(0, 2)), workload), dice);
}

TEST_CASE("the real ocean and limited-area grids verify", "[.real-data]") {
    const auto data = real_data();
    if (!data) return;
    Dice dice(12);
    const Job job(world(), node(), 1);
    for (const std::string& workload : mesh_workloads())
        for (const char* name : {"R02B03_O", "R19B08_crop"})
            check_variants_agree(job,
                                 problem_on(grid_file(fmt::format("{}/grids/icon_grid_{}.nc", *data, name)), 2,
                                            Precision::all_double, workload),
                                 dice);
}

TEST_CASE("every strategy fills halos of any depth on a sphere, and where some go one way only") {
    const Job job(world(), node(), 1);
    Dice dice(13);
    for (const char* grid : {"sphere:R2B1", "plane:2x3"})
        for (const Location location : locations)
            for (const NamedStrategy& strategy : halo_strategies()) {
                const Values settings{{"depth", dice.roll(1, 4)},
                                      {"location", name_of(location)},
                                      {"layout", Names{"kfirst", "ifirst", "nproma"}[dice.roll(0, 2)]}};
                CAPTURE(grid, strategy.name, to_text(settings));
                const Problem problem = problem_on(parse_grid(grid), 2, Precision::all_double, "halo");
                const Verification verification =
                    verification_of(*plan_of(job, problem, strategy.name, settings).build());
                CHECK(verification.mismatch.value_or("").empty());
                CHECK((verification.checksum > 0) == (world().size() > 1));
            }
}

TEST_CASE_METHOD(Files, "a hybrid strides where a renumbered grid is regular, and nowhere on an icosahedron") {
    if (world().size() > 1) return;
    const Job job(world(), node(), 1);
    const GridChoice sphere = of(shuffled(generated("sphere:R2B4"), 3));
    for (const char* variant : {"hybrid-ifirst-simd", "hybrid-kfirst-simd"}) {
        for (const char* workload : {"nabla4", "interpolate", "verts2cells"})
            CHECK(strided_fraction(job, sphere, variant, workload) > 0.75);
        for (const char* workload : {"diffusion", "gradient", "tangential-wind", "theta-diffusion"})
            CHECK(strided_fraction(job, sphere, variant, workload) > 0.5);
        CHECK(strided_fraction(job, parse_grid("sphere:R1B0"), variant) == 0);
    }
}

TEST_CASE_METHOD(Files, "a grid on which nabla4 has nothing to compute is refused") {
    const Problem problem = problem_on(of(tables_of_triangles({{0, 1, 2}, {3, 4, 5}})), 2);
    const Planned plan = planned(Job(world(), node(), 1), workload_named("nabla4"), problem, "unstructured-kfirst");
    CHECK_THAT(std::get<Refusal>(plan).reason, mentions("needs a neighbour or a level that is missing"));
}

TEST_CASE_METHOD(Files, "nabla4 neither counts nor writes boundary edges, and diffusion leaves their wind") {
    const Job job(world(), node(), 1);
    const Grid grid = generated("plane:5x4");
    const auto written = [&](const std::string& workload, Index edges) {
        const Plan plan = plan_of(job, problem_on(parse_grid("plane:5x4"), 2, Precision::all_double, workload),
                                  "unstructured-ifirst-simd");
        CHECK(world().sum(static_cast<double>(plan.traffic.points)) == 2 * edges);
        const auto instance = plan.build();
        instance->run(1);
        instance->write_fields(scratch / workload);
        return read_arrays(scratch / workload);
    };
    const Arrays nabla4 = written("nabla4", 43 - 14);
    const Arrays diffusion = written("diffusion", 43);
    for (Index edge = 0; edge < 43; ++edge) {
        CHECK((nabla4.at("z_nabla4_e2").at(1, edge) == netcdf_fill_value) == grid.on_boundary(edge));
        CHECK(std::abs(nabla4.at("z_nabla2_e").at(1, edge)) == close_to(0.5, 0.9999));
        CHECK((diffusion.at("vn_new").at(1, edge) == diffusion.at("vn").at(1, edge)) == grid.on_boundary(edge));
    }
}

} // namespace torusbench::testing
