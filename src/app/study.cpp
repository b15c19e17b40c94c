#include "app/study.hpp"

#include "app/outputs.hpp"
#include "base/index.hpp"
#include "machine/activity.hpp"
#include "mesh/files/digest.hpp"
#include "workloads/stream/loop.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

namespace torusbench::app {
namespace {

void pass_over(Study& study, const std::string& reason) {
    if (!contains(study.passed_over, reason, &Warning::message)) study.passed_over.push_back({"passed-over", reason});
}

/// Variants that cannot run for the same reason share a warning.
void pass_over(Study& study, const std::string& variant, const std::string& reason) {
    const std::string ending = " cannot run: " + reason;
    for (Warning& warning : study.passed_over) {
        if (!warning.message.ends_with(ending)) continue;
        Names variants = split(warning.message.substr(0, warning.message.size() - ending.size()), ',');
        if (!contains(variants, variant)) variants.push_back(variant);
        warning.message = join(variants) + ending;
        return;
    }
    pass_over(study, variant + ending);
}

bool is_kernel_of(const harness::Workload& workload, const std::string& name) {
    return std::ranges::any_of(
        workload.variants, [&](const harness::Variant& any) { return !any.file.empty() && same_name(any.name, name); });
}

/// The nearest name would be a poor hint for it.
void check_no_foreign_variant(const Options& options, const harness::Workload& own,
                              const std::deque<harness::Workload>& workloads) {
    const auto has = [](const harness::Workload& workload, const std::string& name) {
        return std::ranges::any_of(workload.variants,
                                   [&](const harness::Variant& any) { return same_name(any.name, name); });
    };
    for (const std::string& name : options.variants)
        for (const harness::Workload& other : workloads)
            if (has(other, name) && !has(own, name) && !is_kernel_of(other, name))
                throw bad_input("{} is a variant of {}, but not of {}, which has {}{}", name, other.name, own.name,
                                join(names_of(own.variants)),
                                own.is_mesh_program && matches_glob("*-fused", name) ? ". Fusion needs several stages"
                                                                                     : "");
}

/// Without the globs and parameters that are meant for the run's other workloads. Nothing if no variant is left.
std::optional<Options> options_for(const harness::Workload& own, const std::vector<const harness::Workload*>& all,
                                   Options options) {
    const auto is_for_others = [&](const auto& suits) { return !suits(&own) && std::ranges::any_of(all, suits); };
    const Names patterns = options.variants;
    std::erase_if(options.variants, [&](const std::string& pattern) {
        const bool is_kernel =
            std::ranges::any_of(all, [&](const harness::Workload* any) { return is_kernel_of(*any, pattern); });
        return (is_glob(pattern) || is_kernel) && is_for_others([&](const harness::Workload* any) {
                   return std::ranges::any_of(any->variants, [&](const harness::Variant& variant) {
                       return matches_glob(pattern, variant.name);
                   });
               });
    });
    if (options.variants.empty() && !patterns.empty()) return std::nullopt;
    std::erase_if(options.settings, [&](const auto& setting) {
        const auto declares = [&](const auto& owner) {
            return contains(owner.parameters, setting.first, &Parameter::name);
        };
        return is_for_others([&](const harness::Workload* any) {
            return declares(*any) || std::ranges::any_of(any->variants, [&](const harness::Variant& variant) {
                       return declares(variant) &&
                              (patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
                                   return matches_glob(pattern, variant.name);
                               }));
                   });
        });
    });
    return options;
}

/// The refusal of the lowest rank that has one.
std::optional<std::string> reason_against(const machine::Job& job, const harness::Planned& planned) {
    const auto* refusal = std::get_if<harness::Refusal>(&planned);
    return job.world.first_of(refusal != nullptr ? std::optional(refusal->reason) : std::nullopt);
}

/// A variant runs with its default parameters, and without exchanges. A program runs as ICON would run it.
harness::Planned plan_corunner(const machine::Job& job, Problem problem, const CaseList& cases) {
    const auto& variants = cases.workload->variants;
    const auto own = std::ranges::find(variants, problem.load.corunner, &harness::Variant::name);
    const auto program = cases.corunners.find(problem.load.corunner);
    if (own == variants.end() && program == cases.corunners.end())
        return workloads::plan_synthetic_corunner(job, problem.load);
    if (own == variants.end()) {
        problem.field_file.clear();
        problem.parameters.clear();
    }
    const harness::Variant& variant = own != variants.end() ? *own : program->second->variants.front();
    Case wanted{problem, variant.name, problem.parameters};
    for (const Parameter& parameter : variant.parameters) wanted.parameters[parameter.name] = parameter.fallback;
    return variant.plan(wanted, job);
}

void add_case(const machine::Job& job, const Problem& problem, const Candidate& candidate, harness::Group& group,
              Study& study) {
    auto planned = plan_case(job, problem, candidate);
    const std::string& variant = candidate.variant->name;
    if (const auto* refusal = std::get_if<harness::Refusal>(&planned)) {
        if (refusal->of_combination) return pass_over(study, refusal->reason);
        if (!candidate.named) return pass_over(study, variant, refusal->reason);
        throw machine::SharedError(ExitCode::bad_input, fmt::format("{} cannot run: {}", variant, refusal->reason));
    }
    group.cases.push_back(std::get<harness::PlannedCase>(std::move(planned)));
}

/// `auto` may turn out to be a value that is listed too.
void drop_repeats(std::vector<harness::PlannedCase>& cases) {
    std::set<std::tuple<std::string, std::string, Values>> seen;
    std::erase_if(cases, [&](const harness::PlannedCase& any) {
        return !seen.emplace(any.planned.variant, any.planned.halo, any.plan.parameters).second;
    });
}

void add_group(const machine::Job& job, const CaseList& cases, harness::Group group, Study& study) {
    if (group.cases.empty()) return;
    const Problem& problem = group.problem();
    const harness::Plan& first = group.cases.front().plan;
    group.limits = first.is_on_device() ? first.device_limits() : workloads::limit_plans(job, first.traffic);
    if (problem.cache == CacheState::step) group.state = workloads::plan_state_sweep(job, problem.state_bytes);
    if (!problem.load.corunner.empty()) {
        const harness::Planned corunner = plan_corunner(job, problem, cases);
        if (const auto reason = reason_against(job, corunner))
            throw machine::SharedError(ExitCode::bad_input,
                                       fmt::format("--corunner {} cannot run: {}", problem.load.corunner, *reason));
        const Digests& digests = group.corunner.emplace(std::get<harness::Plan>(corunner)).digests;
        if (cases.corunners.contains(problem.load.corunner) && digests.contains("workload"))
            for (harness::PlannedCase& planned : group.cases) planned.plan.digests["corunner"] = digests.at("workload");
    }
    study.groups.push_back(std::move(group));
}

/// The cases on a GPU are a group of their own, since they have another limit.
void add_groups(const machine::Job& job, const Problem& problem, const CaseList& cases, Study& study) {
    if (const auto obstacle = Roles(job.places, problem.load).obstacle()) return pass_over(study, *obstacle);
    harness::Group all;
    const bool on_lattice = !cases.workload->is_on_lattice || cases.workload->is_on_lattice(problem, job);
    for (const Candidate& candidate : cases.candidates)
        if (on_lattice ? candidate.on_lattices : candidate.elsewhere) add_case(job, problem, candidate, all, study);
    drop_repeats(all.cases);
    std::array<harness::Group, 2> groups;
    for (harness::PlannedCase& planned : all.cases)
        groups[planned.plan.is_on_device() ? 1 : 0].cases.push_back(std::move(planned));
    for (harness::Group& group : groups) add_group(job, cases, std::move(group), study);
}

Problem with_model_state(const machine::Job& job, Problem problem, const harness::Workload& workload) {
    if (problem.cache != CacheState::step || problem.state_bytes > 0) return problem;
    problem.model_state_bytes =
        static_cast<Bytes>(job.world.max(static_cast<double>(workload.model_state(problem, job))));
    problem.state_bytes =
        std::clamp<Bytes>(problem.model_state_bytes, 4096, evicting_bytes(job.places.front().hardware, job.threads));
    return problem;
}

/// Whether its count of active ranks is all of them on every node, and the study has `all` too.
bool repeats_all(const machine::Job& job, const Problem& problem, bool lists_all) {
    const Roles roles(job.places, problem.load);
    return lists_all && problem.load.active == roles.active() && roles.ranks_that_are(Role::asleep).empty();
}

/// Kernel files give the workloads and the precisions, unless the options do.
Options with_kernels_origins(const machine::Job& job, Options options, workloads::Catalogue& catalogue) {
    Names workloads;
    std::vector<Precision> precisions;
    for (const std::string& path : options.kernels) {
        const auto [workload, precision] = catalogue.origin_of(job.world, path);
        if (!options.texts.contains("workload") && !contains(names_of(catalogue.workloads()), workload))
            throw machine::SharedError(
                ExitCode::bad_input,
                fmt::format("'{}' is a kernel of {}. Name that program's file with --workload", path, workload));
        add_once(workloads, workload);
        add_once(precisions, precision);
    }
    if (!workloads.empty() && !options.texts.contains("workload")) options.workloads = workloads;
    if (!precisions.empty() && !options.texts.contains("precision")) options.precisions = precisions;
    return options;
}

} // namespace

CaseLists checked_cases(const machine::Job& job, const Options& given, workloads::Catalogue& catalogue) {
    const Options options = with_kernels_origins(job, given, catalogue);
    std::map<std::string, const harness::Workload*> programs;
    for (const harness::Workload& workload : catalogue.workloads())
        if (workload.is_mesh_program) programs[workload.name] = &workload;
    for (const std::string& name : options.corunners)
        if (workloads::Catalogue::is_path(name)) programs[name] = &catalogue.find(job.world, name);

    std::vector<const harness::Workload*> all;
    for (const std::string& name : options.workloads) all.push_back(&catalogue.find(job.world, name));
    for (const std::string& path : options.kernels) catalogue.add_kernel(job, path, all);

    CaseLists lists;
    for (const harness::Workload* chosen : all) {
        const harness::Workload& workload = *chosen;
        const std::optional<Options> own = options_for(workload, all, options);
        if (!own || contains(lists, chosen, &CaseList::workload)) continue;
        job.world.together([&] {
            for (const CaseList& other : lists)
                if (same_name(other.workload->name, workload.name))
                    throw bad_input("results would name two workloads {}. Rename a file", workload.name);
            check_no_foreign_variant(options, workload, catalogue.workloads());
            Names corunners;
            for (const auto& program : programs)
                if (!workload.is_cartesian) corunners.push_back(program.first);
            lists.push_back(
                list_cases(*own, workload, {job.places.front().hardware.l2_bytes, job.l3_share}, corunners));
            lists.back().corunners = programs;
        });
    }
    job.world.on_root([&] {
        if (!options.dry_run) check_outputs(options);
    });
    std::string digest;
    if (!options.fields.empty()) {
        const machine::Activity activity(job.world, fmt::format("reading field file '{}'", options.fields));
        job.world.on_root([&] { digest = mesh::digest_of_file(options.fields); });
    }
    job.world.broadcast(digest);
    for (CaseList& cases : lists)
        for (Problem& problem : cases.problems) problem.field_digest = digest;
    return lists;
}

std::variant<harness::PlannedCase, harness::Refusal> plan_case(const machine::Job& job, const Problem& problem,
                                                               const Candidate& candidate) {
    Case wanted{problem, candidate.variant->name, candidate.parameters, candidate.halo};
    // The other states are those of the CPU's caches.
    if (problem.cache_is_default && candidate.variant->is_on_device) wanted.problem.cache = CacheState::warm;
    wanted.parameters.insert(problem.parameters.begin(), problem.parameters.end());
    for (const Parameter& parameter : candidate.variant->parameters)
        if (wanted.parameters.at(parameter.name) != parameter.fallback) wanted.changed.push_back(parameter.name);
    harness::Planned planned = candidate.variant->plan(wanted, job);
    if (const auto* plan = std::get_if<harness::Plan>(&planned);
        plan != nullptr && plan->communicates && !Roles(job.places, problem.load).all_measured())
        planned =
            harness::Refusal{fmt::format("{} needs all ranks, so it cannot run with fewer --active or a --corunner. {}",
                                         problem.is_wavefront ? "a pipeline" : "a timed exchange",
                                         problem.is_wavefront ? "Add --mode replicate"
                                                              : "Unless the exchange is the workload, add --halo none"),
                             true};
    if (const auto reason = reason_against(job, planned)) {
        const auto* refusal = std::get_if<harness::Refusal>(&planned);
        return harness::Refusal{*reason, refusal != nullptr && refusal->of_combination}; // then on all ranks
    }
    harness::Plan& plan = std::get<harness::Plan>(planned);
    if (!problem.field_digest.empty()) plan.digests["fields"] = problem.field_digest;
    return harness::PlannedCase{wanted, plan.lineage.value_or(candidate.variant->lineage), plan};
}

Study plan_study(const machine::Job& job, const CaseLists& lists) {
    const machine::Activity activity(job.world, "planning the cases");
    Study study;
    for (const CaseList& cases : lists) {
        const bool lists_all =
            std::ranges::any_of(cases.problems, [](const Problem& any) { return any.load.active == 0; });
        for (const Problem& problem : cases.problems)
            if (!repeats_all(job, problem, lists_all))
                add_groups(job, with_model_state(job, problem, *cases.workload), cases, study);
    }
    if (study.groups.empty())
        throw machine::SharedError(ExitCode::bad_input, study.passed_over.empty()
                                                            ? "no variant that takes these options runs on this grid"
                                                            : study.passed_over.front().message);
    return study;
}

} // namespace torusbench::app
