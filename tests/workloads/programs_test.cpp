#include "cases.hpp"
#include "mesh/files/netcdf_writer.hpp"
#include "mesh/generators.hpp"
#include "mesh/ordering.hpp"
#include "support/catch.hpp"
#include "support/grids.hpp"
#include "support/netcdf_file.hpp"
#include "support/random_programs.hpp"
#include "support/setting.hpp"

#include <set>

namespace torusbench::testing {
namespace {

struct Programs {
    /// Gives the file's path.
    [[nodiscard]] std::string saved(const std::string& text) const {
        world().barrier();
        world().on_root([&] { write_file(scratch / "own.stencil", text); });
        return scratch / "own.stencil";
    }

    [[nodiscard]] GridChoice file_of(const Grid& grid, const std::string& name) const {
        world().on_root([&] { write_arrays(scratch / name, arrays_of(grid)); });
        return grid_file(scratch / name);
    }

    /// The stages of a call by their names, and the exchanges by the values that they bring.
    [[nodiscard]] Names phases_of(const std::string& text, Index recompute = 0) const {
        Problem problem = problem_on(torus(10, 10), 1, Precision::all_double, saved(text));
        problem.mode = Mode::replicate;
        Names names;
        for (const Phase& phase :
             plan_of(job, problem, "unstructured-kfirst", {{"halo", "isend"}, {"recompute", recompute}})
                 .build()
                 ->run_in_phases())
            names.push_back(phase.is_exchange ? std::to_string(phase.volume.bytes_to_self / 8) : phase.name);
        return names;
    }

    SharedScratch scratch;
    Job job{world(), node(), 1};
};

struct AnyGrid : Programs {
    /// On a random grid with random settings, by way of a kernel file if there is a suffix. False if no point has a
    /// value.
    bool check(Dice& dice, Workload workload, const Variant& variant, const std::string& suffix = "",
               Values settings = {}) {
        const bool is_study = settings.contains("halo");
        const bool on_lattice = variant.name.starts_with("structured") || is_study ||
                                (variant.name.starts_with("un") && dice.roll(0, 2) == 0);
        Problem problem = problem_on((on_lattice ? lattices : others)[dice.roll(0, 2)], random_levels(dice, 5),
                                     is_study ? Precision::all_double : static_cast<Precision>(dice.roll(0, 2)));
        if (is_study) problem.mode = Mode::replicate;
        auto threads = static_cast<int>(dice.roll(1, 3));
        settings.merge(random_settings(dice, dice.roll(0, 1) == 1));
        settings.emplace("order", dice.roll(0, 1) == 0 ? automatic : point_order_names()[dice.roll(0, 4)]);
        if (variant.is_on_device) settings["halo"] = no_halo;
        if (settings["halo"] == Value(no_halo)) settings["recompute"] = Index{0};
        if (!is_study && dice.roll(0, 2) > 0) problem = shared_at_random(problem, dice, scratch / "owners");
        if (variant.name.starts_with("structured-gpu")) problem.partition = {};
#ifdef __clang__
        if (suffix == ".f90") threads = 1; // gfortran has another OpenMP library
#endif
        const Setting flags("FFLAGS",
                            std::string("-O1 -std=f2008 -fcheck=bounds ") + (threads == 1 ? "-fopenacc" : "-fopenmp"));
        const Job threaded(world(), node(), threads);
        CAPTURE(variant.name, suffix, name_of(problem.grid), problem.levels, name_of(problem.precision), threads,
                to_text(settings));
        Planned plan = planned(threaded, workload, problem, variant.name, settings);
        if (const auto* refusal = std::get_if<Refusal>(&plan)) {
            REQUIRE_THAT(refusal->reason, mentions("that is missing"));
            return false;
        }
        if (!suffix.empty()) {
            const std::string path = scratch / fmt::format("kernel{}{}", ++kernels, suffix);
            world().on_root([&] { write_file(path, std::get<Plan>(plan).source(path)); });
            workload.variants = {workload.variant_in(path, threaded)};
            plan = planned(threaded, workload, problem, workload.variants.front().name, settings);
        }
        REQUIRE(verification_of(*std::get<Plan>(plan).build()).mismatch.value_or("") == "");
        return true;
    }

    std::vector<GridChoice> lattices{torus(3, 4), torus(9, 41),
                                     file_of(shuffled(tables_of(icon_torus({8, 22})), 1), "torus.nc")};
    std::vector<GridChoice> others{parse_grid("sphere:R2B2"), file_of(shuffled(generated("plane:7x60"), 2), "plane.nc"),
                                   file_of(shuffled(with_holes(generated("sphere:R2B2"), 3), 4), "ocean.nc")};
    int kernels = 0;
};

} // namespace

// TORUSBENCH_RANDOM_PROGRAMS asks for more of them.
TEST_CASE_METHOD(AnyGrid, "every variant of a random program agrees with the interpreter, on any grid", "[.random]") {
    const Index programs = std::stoi(environment("TORUSBENCH_RANDOM_PROGRAMS").value_or("6"));
    std::set<std::string> verified;
    Index turn = 0;
    for (Index n = 0; n < programs; ++n) {
        Dice dice(1000 * world().size() + n);
        const std::string text = RandomProgram(dice).make();
        const Workload workload = workload_named(saved(text));
        CAPTURE(n, text);
        // Compiling takes long, so the programs share the variants out.
        for (int trial = 0; trial < 4; ++trial)
            if (const Variant& variant = workload.variants[turn++ % std::ssize(workload.variants)];
                check(dice, workload, variant))
                verified.insert(variant.name);
    }
    CHECK(verified.size() >= 12);
}

TEST_CASE_METHOD(AnyGrid, "chased tables reach the same neighbours as stored ones, on any grid", "[.random]") {
    Dice dice(3000 + world().size());
    const Workload workload = workload_named(saved(R"(
        input x : vertex level
        input flat : vertex
        input e : edge level
        input c : cell level
        input a : edge E2C2V
        input b : edge E2C2EO
        input d : cell C2E2C2E
        p = a * x[E2C2V] * flat[E2C2V]
        t = where(has(E2C2V), p[0] - p[3], 0) + sum(b * e[E2C2EO]) + sum(x[E2V])
        output y = sum(d * t[C2E2C2E]) + max(c[C2E2C2E2C]))"));
    for (const Variant& variant : workload.variants)
        if (matches_glob("unstructured-*", variant.name) && !variant.is_on_device && !variant.name.ends_with("fused"))
            CHECK(check(dice, workload, variant, "", {{"tables", "chased"}}));
}

TEST_CASE_METHOD(AnyGrid, "composed tables give what the separate stages give, on any grid", "[.random]") {
    Dice dice(4000 + world().size());
    const Workload workload = workload_named(saved(R"(
        input e : edge level vp
        input c : cell level
        input a : cell C2E
        input b : edge E2C
        input f : vertex V2C
        stage first
        g = sum(a * e[C2E]) - 2 * c
        h = sum(c[C2E2CO])
        stage second
        n = sum(b * g[E2C]) + e
        output r = sum(f * h[V2C]) / 3
        output s = g + sum(h[C2E2C])
        stage third
        output z = sum(n[V2E] * n[V2E]))"));
    for (const Variant& variant : workload.variants)
        if (variant.name.ends_with("fused"))
            CHECK(check(dice, workload, variant, "", {{"tables", "composed"}, {"fuse", "all"}}));
}

TEST_CASE_METHOD(AnyGrid, "stages that are fused between exchanges leave what later ones read, on any grid",
                 "[.random]") {
    Dice dice(5000 + world().size());
    // The last stage reads halos of `far` and `wide` that no exchange fills, and of which their own group needs less.
    const Workload workload = workload_named(saved(R"(
        input e : edge level
        input c : cell level
        stage first
        near = sum(e[C2E]) - c
        far = 2 * c
        wide = sum(e[V2E])
        stage second
        output n = sum(near[E2C] * far[E2C])
        stage third
        s = n * n
        exchange s
        stage fourth
        g = sum(s[C2E])
        down = g + where(k == 0, 0, 0.5 * down[k-1])
        stage fifth
        t = sum(down[V2C])
        exchange t
        stage last
        output z = sum(t[C2V] * wide[C2V]) + sum(far[C2E2C2E2C]) + g)"));
    for (const Variant& variant : workload.variants)
        for (int trial = 0; trial < 6 && variant.name.ends_with("fused"); ++trial)
            CHECK(check(dice, workload, variant, "", {{"fuse", "between-exchanges"}, {"overlap", Index{0}}}));
}

TEST_CASE_METHOD(AnyGrid, "vector kernels keep what is the same on all levels, and what a scan need not wait for",
                 "[.random]") {
    Dice dice(6000 + world().size());
    const Workload workload = workload_named(saved(R"(
        input flat : vertex
        input x : vertex level
        input a : edge
        input b : edge level
        input h : level
        stage gather
        ends = sum(flat[E2V]) * a
        output same : edge level = ends + 1
        output above = sum(x[E2V]) - b[levels - 1]
        output y = where(ends > 1, sum(x[E2V]), where(k > 1, sum(x[E2V][k-2]), ends))
        stage scan
        output down = where(k == 0, a, where(y > 2, a * h, 0.5) * down[k-1] + y[k-1])
        output count : edge level = where(k == 0, 0, count[k-1] + 1))"));
    for (const Variant& variant : workload.variants)
        if (matches_glob("*-simd", variant.name)) CHECK(check(dice, workload, variant));
}

TEST_CASE_METHOD(AnyGrid, "what is emitted of a random program agrees with the interpreter, in C++ and in Fortran",
                 "[.emitted]") {
    const Index programs = std::stoi(environment("TORUSBENCH_RANDOM_PROGRAMS").value_or("8"));
    std::set<std::string> verified;
    std::array<Index, 2> turns{};
    for (Index n = 0; n < programs; ++n) {
        Dice dice(2000 * world().size() + n);
        const std::string text = RandomProgram(dice).make();
        const Workload workload = workload_named(saved(text));
        CAPTURE(n, text);
        for (const int language : {0, 0, 1, 1}) {
            std::vector variants = workload.variants;
            std::erase_if(variants, [&](const Variant& any) {
                return any.is_on_device || (language == 1 && (contains(any.parameters, "stores", &Parameter::name) ||
                                                              any.name == "structured-nproma"));
            });
            const Variant& variant = variants[turns[language]++ % std::ssize(variants)];
            const std::string suffix = language == 1 ? ".f90" : ".cpp";
            if (check(dice, workload, variant, suffix)) verified.insert(variant.name + suffix);
        }
    }
    CHECK(verified.size() >= 14);
}

TEST_CASE_METHOD(AnyGrid, "nabla4's studies of tables can be emitted too", "[.emitted]") {
    Dice dice(world().size());
    const Workload workload = workload_named("nabla4");
    const auto emitted = [&](const std::string& name, const char* suffix, Values settings = {}) {
        settings.insert({{"halo", no_halo}, {"overlap", Index{0}}, {"order", automatic}});
        const Variant& variant = workload.variants[find_name(name, names_of(workload.variants), "variant")];
        return (variant.obstacle != nullptr && variant.obstacle()) || check(dice, workload, variant, suffix, settings);
    };
    for (const char* suffix : {".cpp", ".f90"}) {
        for (const char* name : {"compressed-ifirst", "periodic-ifirst", "periodic-kfirst"})
            CHECK(emitted(name, suffix));
        CHECK(emitted("unstructured-nproma", suffix, {{"index_bits", Index{64}}}));
    }
    CHECK(emitted("unstructured-nproma", ".cpp", {{"e2ecv", "table"}}));
    CHECK(emitted("unstructured-kfirst", ".cpp", {{"e2ecv", "table"}}));
    if (world().size() == 1) CHECK(emitted("gtfn", ".cpp"));
}

TEST_CASE("the built-in programs need no compiler, in any variant for the CPU and on any kind of grid") {
    const Setting compiler("CXX", "no-such-compiler");
    const SharedScratch scratch;
    world().on_root([&] { write_arrays(scratch / "torus.nc", arrays_of(tables_of(icon_torus({6, 8})))); });
    const Job job(world(), node(), 1);
    Index plans = 0;
    for (const std::string& name : world().size() == 1 ? mesh_workloads() : Names{"nabla4"})
        for (const Workload workload = workload_named(name); const Variant& variant : workload.variants)
            for (const std::string& grid : Names{"torus:6x8", scratch / "torus.nc", "sphere:R2B0", "plane:8x8"}) {
                const Problem problem = problem_on(parse_grid(grid), 3, static_cast<Precision>(plans % 3));
                if (!variant.is_on_device &&
                    std::holds_alternative<Plan>(planned(job, workload, problem, variant.name)))
                    ++plans;
            }
    CHECK(plans > 30);
    // As a co-runner too.
    CHECK(plan_of(job, problem_on(parse_grid("plane:8x8"), 3, Precision::mixed, "dynamics"), "unstructured-nproma")
              .build);
}

TEST_CASE_METHOD(Programs, "exchanges follow from the reads, or else from the marks") {
    const std::string stages =
        "input x : vertex level\na = sum(x[V2E2V])\nb = sum(a[V2E2V])\noutput y = sum(b[V2E2V])\n";
    // A torus of 10x10 has 44 vertices in a halo of depth 1, 96 in one of 2, and 156 in one of 3.
    CHECK(phases_of(stages) == Names{"44", "a", "44", "b", "44", "y"});
    CHECK(phases_of(stages + "exchange x") == Names{"156", "a", "b", "y"});
    CHECK(phases_of(stages + "exchange a, y") == Names{"a", "96", "b", "y", "44"});
    CHECK(phases_of(stages, 1) == Names{"156", "a", "b", "y"});
}

TEST_CASE_METHOD(Programs, "one statement's fields travel together, and constant inputs never") {
    const std::string first =
        "input x : vertex level\ninput c : vertex level constant\nstage one\na = sum(c[V2E2V]) * x\n";
    const std::string text = first + "stage two\nb = a * x\nstage three\noutput y = sum(a[V2E2V] + b[V2E2V])\n";
    CHECK(phases_of(text + "exchange a, b") == Names{"one", "two", "88", "three"});
    CHECK(phases_of(text + "exchange a\nexchange b") == Names{"one", "44", "two", "44", "three"});
    CHECK(phases_of(text, 1) == Names{"44", "one", "two", "three"});
    CHECK_THAT(error_of([&] { static_cast<void>(phases_of(text + "exchange c")); }), mentions("'c' is constant"));
}

TEST_CASE_METHOD(Programs, "points without a value are not counted, and field files keep every kind of input") {
    Problem problem = problem_on(parse_grid("plane:5x4"), 4, Precision::mixed, saved(R"(
        input c : edge E2C level vp
        input x : cell level
        input mask : edge boolean
        input shift : edge level integer from -3 to 3
        input unused : vertex
        output y = where(mask, c[1], (x[E2C][k + shift])[0]) + where(k > 2, 0, x[E2C][k+1][1])
        output is_large = sum(x[C2E2CO]) > 4)"));
    const Plan plan = plan_of(job, problem, "unstructured-nproma");
    CHECK(world().sum(static_cast<double>(plan.traffic.points)) == 4 * (43 - 14));
    const auto instance = plan.build();
    const Verification seeded = verification_of(*instance);
    REQUIRE(seeded.mismatch.value_or("") == "");
    problem.field_file = scratch / "fields.nc";
    instance->write_fields(problem.field_file);

    Arrays arrays = read_arrays(problem.field_file);
    CHECK(arrays.at("c").dimensions == Names{"level", "nc", "edge"});
    CHECK(std::ranges::count(arrays.at("y").values, netcdf_fill_value) == 4 * 14);
    CHECK(std::ranges::min(arrays.at("shift").values) == -3);
    CHECK(std::ranges::max(arrays.at("shift").values) == 3);
    problem.seed = 2;
    CHECK(verification_of(*plan_of(job, problem, "hybrid-kfirst-simd").build()).checksum == close_to(seeded.checksum));

    arrays.at("mask").values[20] = 0.5;
    problem.field_file = scratch / "wrong.nc";
    world().on_root([&] { write_arrays(problem.field_file, arrays); });
    CHECK_THAT(error_of([&] { verification_of(*plan_of(job, problem, "unstructured-nproma").build()); }),
               mentions("holds 0.5 in mask at edge 20"));
}

TEST_CASE_METHOD(Programs, "a scan is verified as sharply on its last level as on its first, or else refused") {
    const auto precision = GENERATE(Precision::all_double, Precision::all_single);
    const auto problem_with = [&](const char* formula) {
        const std::string path =
            saved(std::string("input x : cell level\noutput y = where(k < 2, x, ") + formula + ")");
        return problem_on(torus(6, 6), 80, precision, path);
    };
    Problem problem = problem_with("y[k-1] + 0.9 * (x - y[k-1])");
    const auto instance = plan_of(job, problem, "unstructured-kfirst").build();
    REQUIRE(verification_of(*instance).mismatch.value_or("") == "");
    const SharedScratch other;
    instance->write_fields(other / "right.nc");
    Arrays arrays = read_arrays(other / "right.nc");
    arrays.at("y").values.back() *= 1.02;
    problem.field_file = other / (name_of(precision) + ".nc");
    world().on_root([&] { write_arrays(problem.field_file, arrays); });
    CHECK_THAT(verification_of(*plan_of(job, problem, "unstructured-kfirst").build()).mismatch.value_or(""),
               mentions("level 79"));

    problem = problem_with("x + 1.9 * y[k-1] - 0.95 * y[k-2]");
    CHECK_THAT(error_of([&] { verification_of(*plan_of(job, problem, "unstructured-kfirst").build()); }),
               mentions("own.stencil:2:8: rounding errors may grow so fast"));
}

TEST_CASE_METHOD(Programs, "a whole number takes 4 bytes only if the text says so, and must then fit them") {
    const auto verification = [&](const std::string& type) {
        const std::string path = saved("input n : cell level integer from 5001 to 9001\nt : " + type +
                                       " = n * n\noutput y = sum(t[C2E2C]) / 3");
        return verification_of(
            *plan_of(job, problem_on(torus(6, 6), 3, Precision::all_double, path), "structured-kfirst").build());
    };
    CHECK(verification("cell").mismatch.value_or("") == "");
    CHECK_THAT(error_of([&] { verification("integer"); }), mentions("2:1: 't' comes to"));
}

TEST_CASE_METHOD(Programs, "a field file may mark the slots that its grid lacks as missing, and no others") {
    Problem problem = problem_on(parse_grid("sphere:R2B0"), 2, Precision::all_double, "vorticity");
    const auto verification = [&] { return verification_of(*plan_of(job, problem, "hybrid-kfirst-simd").build()); };
    const auto instance = plan_of(job, problem, "unstructured-kfirst").build();
    const double checksum = verification_of(*instance).checksum;
    instance->write_fields(scratch / "seeded.nc");
    Arrays arrays = read_arrays(scratch / "seeded.nc");
    const Grid grid = generated("sphere:R2B0");
    for (Index vertex = 0; vertex < 42; ++vertex)
        if (grid.table(v2e)[vertex][5] == no_neighbour) arrays.at("geofac_rot").values[5 * 42 + vertex] = NAN;
    problem.field_file = scratch / "marked.nc";
    world().on_root([&] { write_arrays(problem.field_file, arrays); });
    CHECK(verification().checksum == close_to(checksum));

    arrays.at("geofac_rot").values[0] = NAN;
    problem.field_file = scratch / "wrong.nc";
    world().on_root([&] { write_arrays(problem.field_file, arrays); });
    CHECK_THAT(error_of(verification), mentions("holds nan in geofac_rot"));
}

TEST_CASE_METHOD(Programs,
                 "a comparison that rounding tips is no wrong result, and a value that is not finite is bad input") {
    const auto verification = [&](const char* formula) {
        const std::string path = saved(std::string("input x : cell level\noutput y = ") + formula);
        return verification_of(
            *plan_of(job, problem_on(torus(9, 9), 9, Precision::all_single, path), "structured-kfirst").build());
    };
    CHECK(verification("where(x / 3 * 3 == x, 1, 2) + where(x + 0.1 - 0.1 > x, 5, 9)").mismatch.value_or("") == "");
    CHECK_THAT(error_of([&] { verification("log(x - 1)"); }), mentions("no finite value") && mentions("y at cell"));
}

} // namespace torusbench::testing
