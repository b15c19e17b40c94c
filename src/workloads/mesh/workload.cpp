#include "codegen/built_in.hpp"
#include "codegen/prelude/gpu.hpp"
#include "mesh/files/digest.hpp"
#include "mesh/ordering.hpp"
#include "workloads/built_in.hpp"
#include "workloads/cache_parameters.hpp"
#include "workloads/gpu.hpp"
#include "workloads/mesh/planning.hpp"

#include <filesystem>

namespace torusbench::workloads::on_mesh {
namespace {

using codegen::Kernels;
using codegen::Traversal;
using language::Exchanging;

Lineage lineage_of(const MeshVariant& variant) {
    if (*variant.parent != '\0')
        return {variant.access == Access::table && !variant.is_fused ? "" : variant.parent, variant.parent,
                variant.change};
    if (variant.is_on_gpu()) return {"", "", "", "the naive kernel"};
    return {"", "", "", "ICON today", "for data that is already in its layout"};
}

codegen::KernelHeader header_for(const MeshProgram& program, const MeshVariant& variant, const Case& wanted,
                                 const std::string& path) {
    codegen::KernelHeader header{codegen::language_of(path), program.name, &variant, wanted.problem.precision};
    // Some go with a halo strategy, which is no part of a kernel.
    for (const auto& [name, value] : wanted.parameters)
        if (codegen::KernelHeader::is_fixed(name) || (contains(wanted.changed, name) && name != "overlap" &&
                                                      name != recompute_parameter && name != tables_parameter))
            header.settings[name] = to_text(value);
    return header;
}

/// Enough for all variants, so that they share a domain, and for the reference of what absent ranks would send.
mesh::Reach reach_for(const MeshProgram& program, bool may_lack_ranks) {
    const auto reach_if = [&](Exchanging exchanging) {
        return mesh::reach_of(extents_of(program.program, program.schedule, exchanging, {1, true}).regions);
    };
    const mesh::Reach exchanged = reach_if(Exchanging::in_each_call);
    mesh::Reach reach = reach_if(Exchanging::only_inputs);
    for (const auto depth : {&mesh::Reach::around_vertices, &mesh::Reach::around_cells, &mesh::Reach::on_tile}) {
        reach.*depth = may_lack_ranks ? reach.*depth + exchanged.*depth : std::max(reach.*depth, exchanged.*depth);
        // `has` asks for the neighbours of the outermost points too.
        reach.*depth = depth == &mesh::Reach::on_tile ? std::max(reach.*depth, mesh::least_reach + 2)
                                                      : std::max(reach.*depth + 1, mesh::least_reach);
    }
    return reach;
}

/// Plans the cases of one program, and keeps what they share.
class Planner : public std::enable_shared_from_this<Planner> {
public:
    Planner(MeshProgram own, std::shared_ptr<MeshResources> resources)
        : program(std::make_shared<const MeshProgram>(std::move(own))), resources_(std::move(resources)) {}

    std::shared_ptr<const mesh::Domain> domain_of(const Problem& problem, const machine::Job& job,
                                                  bool listed = false) {
        return resources_->domains.get(job.world, problem, reach_for(*program, problem.job_ranks > 0), listed);
    }

    /// Of a user's file, which runs as the variant that it came from.
    harness::Variant variant_of(const std::string& path, const machine::Job& job) {
        const std::shared_ptr<OwnKernel> own = resources_->own_kernel(job.world, path);
        const codegen::KernelHeader& header = own->header;
        harness::Variant variant{own->name,
                                 "",
                                 {header.variant->name, header.variant->name, std::filesystem::path(path).filename()},
                                 {},
                                 {}};
        variant.file = path;
        job.world.together([&] {
            variant.parameters = own->parameters_from(parameters_of(*header.variant, *program));
            Kernels kernels;
            for (const Kernel& routine : routines_of(header, *program, path)) kernels.push_back({routine});
            own_kernels_[own.get()] = std::make_shared<const Kernels>(std::move(kernels));
        });
        own->compile(job);
        variant.plan = [planner = shared_from_this(), own](const Case& wanted,
                                                           const machine::Job& own_job) -> harness::Planned {
            if (const auto refusal = own->refusal_of(wanted)) return *refusal;
            if (tables_in(wanted) != Tables::stored)
                return harness::Refusal{"a kernel file has only tables=stored", true};
            return planner->plan(*own->header.variant, wanted, own_job, own);
        };
        return variant;
    }

    harness::Planned plan(const MeshVariant& variant, const Case& wanted, const machine::Job& job,
                          const std::shared_ptr<const OwnKernel>& own = {}) {
        const auto gpu = variant.is_on_gpu() ? choose_gpu(job) : GpuChoice{};
        if (const auto* refusal = std::get_if<harness::Refusal>(&gpu)) return *refusal;
        if (const auto refusal = refusal_of(variant, wanted, *domain_of(wanted.problem, job))) return *refusal;
        if (const auto reason = why_not_with(tables_in(wanted), variant, *program, *domain_of(wanted.problem, job)))
            return harness::Refusal{*reason, true};
        Setup setup = setup_of(variant, wanted, job, own);

        harness::Plan plan;
        plan.traffic = traffic_of(*program, wanted.problem, setup.computed(), setup.presence.get());
        if (job.world.sum(static_cast<double>(plan.traffic.points)) == 0) {
            const Variable& first = setup.variable(program->program.with_role(language::Role::output).front());
            if (const Location location = first.shape.location.value();
                job.world.sum(static_cast<double>(setup.domain->owned()[location])) == 0)
                return harness::Refusal{
                    fmt::format("the parts that were launched own no {}. Use fewer --job-ranks", name_of(location)),
                    true};
            return harness::Refusal{
                fmt::format("on {} with {}, each point of '{}' ({}:{}) needs a neighbour or a level that is missing. "
                            "`where` spares a branch only by a condition on k, levels, params and has",
                            setup.domain->name(), counted(setup.levels(), "level"), first.name, program->program.file,
                            first.at.line),
                true};
        }
        plan.parameters = wanted.parameters;
        plan.parameters["order"] =
            mesh::name_of(setup.space.storage.order); // of strides too, whose baseline must have the same
        if (is_set_to(wanted, fuse_parameter, automatic))
            plan.parameters[fuse_parameter] = fuses_all(wanted, *setup.program) ? "all" : between_exchanges;
        if (is_set_to(wanted, "convert", Index{1})) {
            const PointOrder order = mesh::usual_order(Arrangement::nproma, setup.domain->has_tiles());
            setup.model = {.regions = setup.space.regions,
                           .storage = {Arrangement::nproma, order, wanted.integer("convert_nproma")},
                           .skipped = setup.space.skipped};
            setup.model_sizes = setup.domain->sizes(*setup.model);
        }
        if (const auto refusal = variant.is_simd() ? choose_tuning(job, setup, plan) : std::nullopt) return *refusal;
        setup.sizes = setup.domain->sizes(setup.space);
        const gpu::Device* device = std::get<GpuChoice>(gpu).device.get();
        describe(job, setup, device, plan);
        if (const auto refusal = measure_memory(setup, plan)) return *refusal;

        if (device != nullptr) return on_gpu(job, setup, std::get<GpuChoice>(gpu), std::move(plan));
        if (!own)
            plan.source = [program = program, &variant, wanted](const std::string& path) {
                if (tables_in(wanted) != Tables::stored)
                    throw bad_input("--emit writes kernels only with tables=stored");
                return kernel_file(*program, header_for(*program, variant, wanted, path));
            };
        plan.build = [planner = shared_from_this(), &job, setup,
                      strategy = halo::strategy_of(wanted, resources_->strategies)] {
            return build_instance(job, setup, planner->functions_of(job, setup, nullptr), strategy);
        };
        return plan;
    }

    std::shared_ptr<const MeshProgram> program;

private:
    std::shared_ptr<const Kernels> kernels_of(const codegen::KernelChoice& choice) {
        auto& known =
            kernels_[{choice.variant, choice.precision, choice.gaps, choice.has_lattice_slots, choice.loop_exchange,
                      choice.has_long_indices, choice.has_e2ecv, choice.is_listed, choice.tables}];
        if (!known) known = std::make_shared<const Kernels>(codegen::kernels_of(*program, choice));
        return known;
    }

    Setup setup_of(const MeshVariant& variant, const Case& wanted, const machine::Job& job,
                   const std::shared_ptr<const OwnKernel>& own) {
        Problem problem = wanted.problem;
        // It has the whole lattice, which is one tile under any partition.
        if (variant.access == Access::periodic) problem.partition = {PartitionChoice::Kind::tiles};
        const PointOrder order = order_in(wanted).value_or(usual_order(variant, domain_of(problem, job)->has_tiles()));
        const auto domain = domain_of(problem, job, !has_rows(order));
        const codegen::KernelChoice choice{&variant,
                                           problem.precision,
                                           domain->gaps(),
                                           domain->has_lattice_slots(),
                                           is_set_to(wanted, "loop_exchange", Index{1}),
                                           is_set_to(wanted, "index_bits", Index{64}),
                                           is_set_to(wanted, "e2ecv", "table"),
                                           own ? std::optional(own->header.language) : std::nullopt,
                                           !domain->tile(),
                                           tables_in(wanted)};
        const Exchanging exchanging =
            (variant.is_fused && fuses_all(wanted, *program)) || is_set_to(wanted, recompute_parameter, Index{1})
                ? Exchanging::only_inputs
            : wanted.times_halo() ? Exchanging::in_each_call
                                  : Exchanging::once;
        // ICON's exchanges fill its whole halo.
        language::Extents extents = extents_of(program->program, program->schedule, exchanging,
                                               {domain->basis() == Location::cell ? 1 : 0, domain->has_absent_parts()});
        std::optional<std::size_t> chased_cells;
        if (choice.tables == Tables::chased) {
            chased_cells = extents.regions.size();
            mesh::Region& cells = extents.regions.emplace_back(mesh::Region{Location::cell});
            for (std::size_t nest = 0; nest < extents.of_nest.size(); ++nest)
                for (const mesh::Chain& chain : chains_in(program->schedule.nests[nest]))
                    cells.readers.push_back({extents.of_nest[nest], chain.to_cells});
        }
        const Index lanes = variant.is_on_gpu() ? kernel::gpu_lanes : 1;
        const bool has_floats = std::ranges::any_of(program->program.variables, [&](const Variable& any) {
            return any.shape.location && any.type(RealTypes(problem.precision)) == ValueType::float32;
        });

        return job.world.made_together([&] {
            for (const Variable& variable : program->program.variables)
                for (const language::Node& node : variable.formula)
                    if (node.read.through != nullptr) domain->check(*node.read.through);
            auto& presence = presences_[{domain.get(), problem.levels}];
            if (!presence) presence = std::make_shared<const Presence>(presence_of(*program, *domain, problem.levels));
            auto& known = known_[domain.get()];
            if (!known) known = std::make_shared<KnownValues>();
            // A chain may lead through a cell that has no value itself.
            ByLocation<std::vector<Index>> skipped = presence->skipped;
            if (chased_cells) skipped[Location::cell].clear();
            return Setup{wanted,
                         program,
                         choice,
                         own ? own_kernels_.at(own.get()) : kernels_of(choice),
                         extents,
                         domain,
                         presence,
                         known,
                         Inputs(*program, problem, *domain, resources_->files.get(problem.field_file)),
                         {.regions = extents.regions,
                          .storage = {variant.arrangement, order,
                                      variant.arrangement == Arrangement::nproma ? wanted.integer("nproma") : 1, lanes,
                                      bytes_of(has_floats ? ValueType::float32 : ValueType::float64)},
                          .threads = variant.is_on_gpu() ? 1 : job.threads,
                          .granule = lanes,
                          .seed = problem.seed,
                          .has_no_tables = variant.needs_lattice(),
                          .wraps = variant.access == Access::periodic,
                          .skipped = skipped},
                         own,
                         variant.is_fused ? fusion_of(*program, extents) : Fusion{},
                         chased_cells};
        });
    }

    static kernel::Function* built_in(const machine::Job& job, const std::string& source, const gpu::Device* device) {
        if (job.is_simulated && device == nullptr) return nullptr;
        return device != nullptr ? device->find_built_in(codegen::digest_of(source))
                                 : kernel::find_built_in(codegen::digest_of(source));
    }

    static std::string target_of(const gpu::Device* device) {
        return device != nullptr ? device->properties().architecture : "";
    }

    /// Collective, since it finds the compiler if a kernel needs one.
    void describe(const machine::Job& job, const Setup& setup, const gpu::Device* device, harness::Plan& plan) {
        plan.grid = setup.domain->name();
        plan.digests = setup.domain->digests();
        plan.details = setup.domain->details();
        plan.details["edges_per_rank"] = setup.domain->owned()[Location::edge];
        plan.intermediates = intermediate_bytes(setup);
        // All cases with an exchange are timed alike, whether or not they must rewrite what they send.
        const auto any = [](const auto& by_stage) { return !std::ranges::all_of(by_stage, std::ranges::empty); };
        plan.communicates = plan.consumes_input =
            setup.wanted.times_halo() && (any(setup.extents.before) || any(setup.extents.after));
        if (device == nullptr && (!setup.variant().is_icons() || setup.own))
            plan.details["way"] = setup.model                                          ? convert_layout
                                  : setup.variant().arrangement == Arrangement::nproma ? keep_layout
                                                                                       : change_layout;
        plan.has_phases = setup.wanted.times_halo() || setup.model ||
                          (program->schedule.stages.size() > 1 && setup.fusion.groups.size() != 1 && device == nullptr);
        plan.overlaps = setup.overlaps();
        if (!program->is_built_in) {
            plan.details["program"] = join(program->program.lines, "\n");
            plan.digests["workload"] = mesh::digest_of_text(to_text(plan.details["program"]));
        }
        if (setup.own) {
            plan.is_users_code = true;
            plan.details.insert({{"kernel", setup.own->path}, {"compiler", setup.own->command}});
            plan.digests["kernel"] = setup.own->digest;
        }
        for (const auto& of_nest : *setup.kernels)
            for (const Kernel& kernel : of_nest)
                for (const std::string& source : kernel.sources) {
                    if (source.empty() || built_in(job, source, device) != nullptr) continue;
                    plan.details["compiler"] = resources_->libraries.command(job, target_of(device));
                    resources_->libraries.announce(standalone(source, setup.variant()), target_of(device));
                }
    }

    Functions functions_of(const machine::Job& job, const Setup& setup, const gpu::Device* device) {
        Functions functions;
        if (setup.own) {
            job.world.together([&] {
                for (const auto& of_nest : *setup.kernels) {
                    const auto entries = setup.own->entries_of(functions.of_loop.size(), of_nest.front());
                    functions.of_loop.push_back({{entries[0], entries[1] != nullptr ? entries[1] : entries[0]}});
                    functions.preparations.push_back(entries[2]);
                }
            });
            return functions;
        }
        const auto function_of = [&](const std::string& source) -> kernel::Function* {
            if (kernel::Function* known = built_in(job, source, device); known != nullptr || source.empty())
                return known;
            const auto library =
                resources_->libraries.library_of(job, standalone(source, setup.variant()), target_of(device));
            functions.libraries.push_back(library);
            return library->entry<kernel::Function>();
        };
        for (const auto& of_nest : *setup.kernels) {
            auto& own = functions.of_loop.emplace_back();
            for (const Kernel& kernel : of_nest)
                own.push_back({function_of(kernel.sources[0]), function_of(kernel.sources[1])});
        }
        return functions;
    }

    harness::Planned on_gpu(const machine::Job& job, const Setup& setup, const GpuChoice& choice, harness::Plan plan) {
        const gpu::Device& device = *choice.device;
        const Bytes bytes = Arena::bytes_for(setup.shapes());
        if (choice.share_of(bytes) > 1)
            return harness::Refusal{
                fmt::format("{} would need {} on a GPU that has {}. Use a smaller grid, or fewer levels",
                            counted(choice.ranks_on_it, "rank"), format_bytes(choice.ranks_on_it * bytes),
                            format_bytes(device.properties().memory))};
        plan.details.insert({{"device", device.properties().name},
                             {"device_l2_bytes", device.properties().l2},
                             {"ranks_per_device", choice.ranks_on_it}});
        if (setup.variant().traversal == Traversal::gpu_kloop)
            plan.clipped["levels_per_thread"] = std::min(setup.wanted.integer("levels_per_thread"), setup.levels());
        plan.device_limits = [&job, choice, traffic = plan.traffic] { return gpu_limit_plans(job, choice, traffic); };
        plan.device_share = choice.share_of(bytes);
        plan.build = [planner = shared_from_this(), &job, setup, &device] {
            return build_gpu_instance(job, setup, planner->functions_of(job, setup, &device), device);
        };
        return plan;
    }

    std::shared_ptr<MeshResources> resources_;
    std::map<std::tuple<const MeshVariant*, Precision, mesh::Gaps, bool, bool, bool, bool, bool, Tables>,
             std::shared_ptr<const Kernels>>
        kernels_;
    std::map<const OwnKernel*, std::shared_ptr<const Kernels>> own_kernels_;
    std::map<std::pair<const mesh::Domain*, Index>, std::shared_ptr<const Presence>> presences_;
    std::map<const mesh::Domain*, std::shared_ptr<KnownValues>> known_;
};

/// What ICON's dynamical core works on in a step.
Bytes state_per_cell_and_level(Precision precision) {
    return precision == Precision::all_double ? 696 : precision == Precision::mixed ? 454 : 348;
}

} // namespace
} // namespace torusbench::workloads::on_mesh

namespace torusbench::workloads {

harness::Workload mesh_workload(codegen::MeshProgram program, const std::string& summary,
                                std::shared_ptr<MeshResources> resources) {
    using namespace on_mesh;
    harness::Workload workload{program.name, summary, {}};
    workload.halos = halo::halo_names(resources->strategies);
    const auto planner = std::make_shared<Planner>(std::move(program), std::move(resources));
    const MeshProgram& own = *planner->program;
    for (const MeshVariant& variant : codegen::mesh_variants) {
        if (!own.suits(variant)) continue;
        const auto is_main = [&](Access with_strides) {
            const bool is_minor =
                variant.arrangement == Arrangement::nproma && variant.has_strides() && !variant.is_simd();
            return !variant.is_on_gpu() && !is_minor &&
                   (variant.access == Access::table || variant.access == with_strides);
        };
        workload.variants.push_back({variant.name, variant.summary, lineage_of(variant), parameters_of(variant, own),
                                     [planner, &variant](const Case& wanted, const machine::Job& job) {
                                         return planner->plan(variant, wanted, job);
                                     },
                                     is_main(Access::strided), is_main(Access::hybrid),
                                     variant.is_on_gpu()              ? why_no_gpu
                                     : variant.access == Access::gtfn ? why_no_gtfn
                                                                      : nullptr,
                                     variant.is_on_gpu()});
        if (variant.arrangement == Arrangement::kfirst && variant.is_simd() && variant.has_strides() &&
            !variant.is_fused)
            workload.variants.back().also_main_with = {{"convert", Index{1}}};
    }
    workload.is_on_lattice = [planner](const Problem& problem, const machine::Job& job) {
        return planner->domain_of(problem, job)->has_tiles();
    };
    workload.model_state = [planner](const Problem& problem, const machine::Job& job) -> Bytes {
        if (planner->program->is_substep) return 0;
        return planner->domain_of(problem, job)->owned()[Location::cell] * problem.levels *
               state_per_cell_and_level(problem.precision);
    };
    workload.bytes_per_vertex = [planner](const Problem& problem) {
        return traffic_of(*planner->program, problem, lattice_counts(1)).bytes() -
               traffic_of(*planner->program, problem, {}).bytes();
    };
    workload.levels_in = [planner](const std::string& path) { return levels_in_field_file(*planner->program, path); };
    if (own.schedule.stages.size() > 1) workload.default_halo = halo::set_up_strategy().name;
    workload.variant_in = [planner](const std::string& path, const machine::Job& job) {
        return planner->variant_of(path, job);
    };
    workload.is_mesh_program = true;
    return workload;
}

} // namespace torusbench::workloads
