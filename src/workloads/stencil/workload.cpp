#include "base/arena.hpp"
#include "codegen/kernel.hpp"
#include "mesh/files/digest.hpp"
#include "workloads/built_in.hpp"
#include "workloads/compile_cache.hpp"
#include "workloads/halo/field_exchange.hpp"
#include "workloads/stencil/setup.hpp"

#include <cmath>

namespace torusbench::workloads {
namespace {

Triple size_of(const Problem& problem, const codegen::Stencil& stencil, const mesh::FieldReader* file,
               const machine::Job& job) {
    if (problem.grid.size != Triple{}) return problem.grid.size;
    if (problem.grid.footprint > 0) {
        const Bytes per_point =
            (std::ssize(stencil.inputs) + std::ssize(stencil.outputs)) * bytes_of(RealTypes(problem.precision).wp);
        const double points = static_cast<double>(problem.grid.footprint) / static_cast<double>(per_point);
        const Index parts = parts_of(problem.mode, job.world.size());
        return within_limit(mesh::box_of_about(points, parts), "the box for this --footprint");
    }
    return file == nullptr ? Triple{256, 256, 256} : size_in_field_file(*file, stencil.inputs.front());
}

std::optional<harness::Refusal> refusal_of_constants(const codegen::Stencil& stencil, ValueType type) {
    for (const language::Variable& variable : stencil.program.variables)
        for (const language::Node& node : variable.formula)
            if (!std::isfinite(rounded_to(type, node.number)))
                return harness::Refusal{fmt::format("the stencil's {} is too large for single precision", node.number),
                                        true};
    return std::nullopt;
}

/// What the cases of a run share.
struct StencilFiles {
    std::map<std::string, std::shared_ptr<const codegen::Stencil>> stencils;
    mesh::FieldReaders fields;
    CompileCache libraries;
};

StencilSetup setup_of(const Case& wanted, const machine::Job& job, StencilFiles& files) {
    Problem problem = wanted.problem;
    problem.parameters["stencil"] = wanted.choice("stencil");
    auto& stencil = files.stencils[wanted.choice("stencil")];
    if (!stencil) {
        std::string text;
        job.world.on_root([&] { text = codegen::stencil_text(wanted.choice("stencil")); });
        job.world.broadcast(text);
        job.world.together([&] { stencil = std::make_shared<const codegen::Stencil>(text, wanted.choice("stencil")); });
    }
    return job.world.made_together([&] {
        const auto file = files.fields.get(problem.field_file);
        const Triple size = size_of(problem, *stencil, file.get(), job);
        StencilSetup setup{problem, stencil, {size, problem.mode, job.world}, file, wanted.times_halo()};
        const StencilInputs checked(setup);
        return setup;
    });
}

harness::Planned plan_stencil(bool transformed, const Case& wanted, const machine::Job& job,
                              const std::shared_ptr<StencilFiles>& files, const NamedStrategy& strategy) {
    if (wanted.problem.precision == Precision::mixed)
        return harness::Refusal{"stencils exist only in double and single", true};
    StencilSetup setup = setup_of(wanted, job, *files);
    if (const auto refusal = refusal_of_constants(*setup.stencil, setup.type())) return *refusal;

    harness::Plan plan;
    plan.parameters = wanted.parameters;
    plan.details = {{"stencil", join(setup.stencil->program.lines, "\n")},
                    {"compiler", files->libraries.command(job)},
                    {"ranks_by_axis", size_text(setup.domain.parts())}};
    plan.digests["stencil"] = mesh::digest_of_text(to_text(plan.details.at("stencil")));
    if (transformed) {
        const auto chosen = choose_transformation(wanted, setup, job);
        if (const auto* refusal = std::get_if<harness::Refusal>(&chosen)) return *refusal;
        describe_transformation(setup, setup.transformation.emplace(std::get<codegen::Transformation>(chosen)),
                                job.threads, plan);
    }
    const Bytes halo = setup.domain.halo_points(setup.halo_sides()) * bytes_of(setup.type());
    if (const auto refusal = halo_refusal(halo)) return *refusal;

    plan.grid = "box:" + size_text(setup.domain.whole());
    plan.traffic = setup.traffic_of(volume_of(setup.domain.size()));
    plan.memory = Arena::bytes_for(setup.shapes()) + exchange_memory(halo, 1);
    plan.communicates = plan.consumes_input = plan.has_phases = wanted.times_halo();
    plan.source = [setup](const std::string& path) {
        if (lower_case(path).ends_with(".f90"))
            throw bad_input("a Cartesian stencil exists only in C++. Emit a .cpp file");
        return source_of(setup.design());
    };
    plan.build = [&job, setup, files, strategy] {
        const std::string source = source_of(setup.design()) + entry_of(setup.design());
        return build_stencil_instance(job, setup, files->libraries.library_of(job, source), strategy);
    };
    return plan;
}

} // namespace

harness::Workload stencil_workload(const halo::Strategies& strategies) {
    const auto files = std::make_shared<StencilFiles>();
    const auto planner = [&](bool transformed) {
        return [=](const Case& wanted, const machine::Job& job) {
            return plan_stencil(transformed, wanted, job, files, halo::strategy_of(wanted, strategies));
        };
    };
    return {
        .name = "stencil",
        .summary = "a Cartesian stencil on a periodic box, compiled from its text",
        .variants = {{"naive", "the plain threaded loop nest", {"", "", "", "the plain loop nest"}, {}, planner(false)},
                     {"generated",
                      "in thread, cache and register blocks",
                      {"naive", "naive", "generated code"},
                      transformation_parameters(),
                      planner(true)}},
        .halos = halo::halo_names(strategies),
        .default_halo = halo::set_up_strategy().name,
        .parameters = {{.name = "stencil",
                        .help = "the Cartesian stencil of --workload stencil, which is no program on ICON's grid",
                        .fallback = "laplacian",
                        .choices = names_of(codegen::built_in_stencils()),
                        .takes_path = true}},
        .has_levels = false,
        .is_cartesian = true};
}

} // namespace torusbench::workloads
