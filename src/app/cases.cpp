#include "app/cases.hpp"

#include "app/footprint.hpp"
#include "app/options.hpp"
#include "base/index.hpp"
#include "base/limits.hpp"
#include "harness/workload.hpp"
#include "workloads/stream/loop.hpp"

#include <algorithm>
#include <vector>

namespace torusbench::app {
namespace {

std::vector<Load> loads_of(const Options& options, const harness::Workload& workload, const Names& programs) {
    Names names = workloads::synthetic_corunners();
    names.emplace_back(same_corunner);
    for (const harness::Variant& variant : workload.variants) names.push_back(variant.name);
    names.insert(names.end(), programs.begin(), programs.end());
    std::vector<Load> loads;
    for (const std::string& text : options.corunners) {
        const std::string& name = names[find_name(text, names, "co-runner")];
        for (const int active : options.actives)
            if (const Load load{active, name == same_corunner ? "" : name}; !contains(loads, load))
                loads.push_back(load);
    }
    return loads;
}

std::vector<CacheState> caches_of(const Options& options, const harness::Workload& workload) {
    auto caches = options.caches;
    // A footprint asks what happens while the data fits a cache.
    if (caches.empty())
        caches = {workload.model_state && options.footprints.empty() ? CacheState::step : CacheState::warm};
    if (options.state_bytes && !contains(caches, CacheState::step))
        throw bad_input("--state sizes the other data of --cache step. Add that, or leave it out");
    return caches;
}

GridChoice sized_by(const std::string& footprint, const Problem& problem, const harness::Workload& workload,
                    const CacheSizes& caches) {
    if (workload.is_cartesian) return {GridChoice::Kind::box, {}, {}, {}, parse_footprint(footprint, caches)};
    constexpr double smallest_tile = 4 * 4;
    const auto per_vertex = static_cast<double>(workload.bytes_per_vertex(problem));
    const double vertices = static_cast<double>(parse_footprint(footprint, caches)) / per_vertex;
    if (vertices < smallest_tile)
        throw bad_input("--footprint {} is less than the {} of a tile of 4x4 at {}. Give more, or fewer levels",
                        footprint, format_bytes(smallest_tile * per_vertex), counted(problem.levels, "level"));
    return {GridChoice::Kind::tile, tile_of_about(vertices), {}};
}

/// Those that the options name, or the workload's default if they give no footprint either.
std::vector<GridChoice> grids_of(const Options& options, const harness::Workload& workload) {
    for (const GridChoice& grid : options.grids)
        if (workload.is_cartesian != (grid.kind == GridChoice::Kind::box))
            throw bad_input("{} runs on {}", workload.name,
                            workload.is_cartesian
                                ? "a box. Give --size or --footprint in the place of --grid and --tile"
                                : "a grid of triangles. Give --grid or --tile in the place of --size");
    if (workload.is_cartesian && (options.partitions != std::vector{PartitionChoice{}} || !options.job_ranks.empty()))
        throw bad_input("{} runs on a box. Leave out --partition and --job-ranks", workload.name);
    if (!options.grids.empty() || !options.footprints.empty()) return options.grids;
    if (workload.is_cartesian) return {{GridChoice::Kind::box, {}, {}}};
    return {{GridChoice::Kind::tile, {24, 24}, {}}, {GridChoice::Kind::tile, {120, 120}, {}}};
}

/// Every combination of the options that make a group of their own. Footprints become tiles.
std::vector<Problem> list_problems(const Options& options, const harness::Workload& workload,
                                   const std::vector<Index>& levels, const CacheSizes& caches, const Names& programs) {
    std::vector<Problem> unsized{{workload.name, {}, options.mode, 0, {}, options.seed, options.fields}};
    const auto vary = [&](auto member, const auto& values) {
        multiply(unsized, values, [&](Problem& copy, const auto& value) { copy.*member = value; });
    };
    vary(&Problem::partition, options.partitions);
    if (!options.job_ranks.empty()) vary(&Problem::job_ranks, options.job_ranks);
    vary(&Problem::levels, levels);
    vary(&Problem::precision, options.precisions);
    vary(&Problem::cache, caches_of(options, workload));
    vary(&Problem::cache_is_default, std::vector{options.caches.empty()});
    vary(&Problem::state_bytes, std::vector{options.state_bytes.value_or(workload.model_state ? 0 : 32 << 20)});
    vary(&Problem::has_levels, std::vector{workload.has_levels});
    vary(&Problem::is_wavefront, std::vector{workload.is_wavefront});
    multiply_by_settings(unsized, workload.parameters, options);
    vary(&Problem::load, loads_of(options, workload, programs));

    std::vector<Problem> problems;
    // Two footprints may come to the same tile.
    std::vector<std::vector<GridChoice>> taken(unsized.size());
    const auto add = [&](std::size_t n, const GridChoice& grid) {
        if (contains(taken[n], grid)) return;
        taken[n].push_back(grid);
        problems.emplace_back(unsized[n]).grid = grid;
    };
    for (const GridChoice& grid : grids_of(options, workload))
        for (std::size_t n = 0; n < unsized.size(); ++n) add(n, grid);
    for (const std::string& footprint : options.footprints)
        for (std::size_t n = 0; n < unsized.size(); ++n) add(n, sized_by(footprint, unsized[n], workload, caches));
    return problems;
}

struct Match {
    std::size_t position;
    bool named; ///< by its full name
};

/// The names that the patterns match, each once.
std::vector<Match> matches(const Names& patterns, const Names& names, const char* what,
                           const harness::Workload& workload) {
    std::vector<Match> chosen;
    for (const std::string& pattern : patterns) {
        if (!is_glob(pattern)) find_name(pattern, names, what);
        bool matched = false;
        for (std::size_t n = 0; n < names.size(); ++n) {
            if (!matches_glob(pattern, names[n])) continue;
            matched = true;
            const auto earlier = std::ranges::find(chosen, n, &Match::position);
            Match& match = earlier == chosen.end() ? chosen.emplace_back(Match{n, false}) : *earlier;
            match.named = match.named || !is_glob(pattern);
        }
        if (!matched) throw bad_input("no {} of {} matches '{}'{}", what, workload.name, pattern, hint(pattern, names));
    }
    return chosen;
}

/// Without --variant, a user's kernels take the place of the main set, each beside the variant that it came from.
bool adds_baselines(const Options& options, const harness::Workload& workload) {
    return options.variants.empty() &&
           std::ranges::any_of(workload.variants, [](const harness::Variant& any) { return !any.file.empty(); });
}

std::vector<Candidate> choose_variants(const Options& options, const harness::Workload& workload) {
    const Names names = names_of(workload.variants);
    if (workload.halos.empty() && !options.halos.empty())
        throw bad_input("the strategies are the variants of {}. Name them with --variant instead of --halo",
                        workload.name);
    for (const std::string& halo : options.halos)
        if (workload.is_wavefront && !matches_glob(halo, no_halo))
            throw bad_input("{} passes its faces in a pipeline of its own. Leave out --halo", workload.name);
    const auto halos = workload.halos.empty()
                           ? std::vector<Match>{}
                           : matches(options.halos.empty() ? Names{workload.default_halo} : options.halos,
                                     workload.halos, "halo strategy", workload);
    std::vector<Candidate> chosen;
    const bool main_set = options.variants.empty();
    for (const Match& variant : matches(main_set ? Names{"*"} : options.variants, names, "variant", workload)) {
        const harness::Variant& own = workload.variants[variant.position];
        if (main_set &&
            (adds_baselines(options, workload) ? own.file.empty() : !own.is_main_on_lattices && !own.is_main_elsewhere))
            continue;
        const auto add = [&](const std::string& halo) {
            chosen.push_back({&own,
                              {},
                              variant.named || (main_set && !own.file.empty()),
                              halo,
                              !main_set || own.is_main_on_lattices,
                              !main_set || own.is_main_elsewhere});
        };
        if (halos.empty()) add(names[variant.position]);
        for (const Match& halo : halos) add(workload.halos[halo.position]);
    }
    return chosen;
}

void check_declared(const std::string& name, const std::vector<Candidate>& chosen, const harness::Workload& workload) {
    const auto declares = [&](const auto& owner) { return contains(owner.parameters, name, &Parameter::name); };
    if (declares(workload) ||
        std::ranges::any_of(chosen, [&](const Candidate& candidate) { return declares(*candidate.variant); }))
        return;

    Names known = names_of(workload.parameters);
    Names owners;
    for (const harness::Variant& variant : workload.variants) {
        for (const Parameter& parameter : variant.parameters) known.push_back(parameter.name);
        if (declares(variant)) owners.push_back(variant.name);
    }
    if (owners.empty())
        throw bad_input("unknown parameter '{}' of {} in --set{}", name, workload.name, hint(name, known));
    throw bad_input("--set {} applies to none of the chosen variants, only to {}", name, join(owners));
}

std::vector<Index> levels_of(const Options& options, const harness::Workload& workload) {
    const bool has_field_files = workload.levels_in || (workload.is_cartesian && !workload.is_wavefront);
    if (!has_field_files && !(options.fields.empty() && options.write_fields.empty()))
        throw bad_input("{} has no field files. Leave out --fields and --write-fields", workload.name);
    if (!options.job_ranks.empty() && !options.write_fields.empty())
        throw bad_input("a field file holds the whole grid, so --write-fields needs all ranks. Leave out --job-ranks");
    if (!workload.has_levels) {
        if (options.levels.empty() || options.levels == std::vector<Index>{1}) return {1};
        throw bad_input("{} has no levels. Leave out --levels", workload.name);
    }
    const auto told = options.fields.empty() ? std::nullopt : workload.levels_in(options.fields);
    if (!told) return options.levels.empty() ? std::vector{usual_levels} : options.levels;
    std::vector in_file{*told};
    if (!options.levels.empty() && options.levels != in_file)
        throw bad_input("field file '{}' has {} levels. Leave out --levels", options.fields, in_file.front());
    return in_file;
}

/// Before any is made, and as a double, which cannot overflow.
double count_cases(const Options& options, const harness::Workload& workload, const std::vector<Candidate>& chosen,
                   std::size_t levels) {
    const auto combinations = [&](const std::vector<Parameter>& parameters) {
        double product = 1;
        for (const Parameter& parameter : parameters)
            product *= static_cast<double>(values_of(parameter, options).size());
        return product;
    };
    double on_lattices = 0;
    double elsewhere = 0;
    for (const Candidate& candidate : chosen) {
        on_lattices += candidate.on_lattices ? combinations(candidate.variant->parameters) : 0;
        elsewhere += candidate.elsewhere ? combinations(candidate.variant->parameters) : 0;
    }
    double count = std::max(on_lattices, elsewhere) * combinations(workload.parameters) *
                   (adds_baselines(options, workload) ? 2 : 1);
    for (const std::size_t values :
         {grids_of(options, workload).size() + options.footprints.size(), levels, options.precisions.size(),
          std::max<std::size_t>(1, options.caches.size()), options.actives.size(), options.corunners.size(),
          options.partitions.size(), std::max<std::size_t>(1, options.job_ranks.size())})
        count *= static_cast<double>(values);
    return count;
}

} // namespace

CaseList list_cases(const Options& options, const harness::Workload& workload, const CacheSizes& caches,
                    const Names& programs) {
    const auto chosen = choose_variants(options, workload);
    for (const auto& [name, values] : options.settings) check_declared(name, chosen, workload);
    const auto levels = levels_of(options, workload);
    const double count = count_cases(options, workload, chosen, levels.size());
    if (count * static_cast<double>(options.workloads.size()) > limits::cases)
        throw bad_input("these options make {:.0f} cases, past the limit of {}. Split the study",
                        count * static_cast<double>(options.workloads.size()), limits::cases);
    if ((count > 1 || options.workloads.size() > 1) && !options.write_fields.empty())
        throw bad_input("--write-fields needs one case, but these options make several. Name one --variant, and one "
                        "value of each list");

    CaseList list;
    for (const Candidate& candidate : chosen) {
        std::vector own{candidate};
        multiply_by_settings(own, candidate.variant->parameters, options);
        list.candidates.insert(list.candidates.end(), own.begin(), own.end());
        for (const auto& [name, value] : options.variants.empty() ? candidate.variant->also_main_with : Values{})
            for (Candidate other : options.settings.contains(name) ? std::vector<Candidate>{} : own) {
                other.parameters[name] = value;
                list.candidates.push_back(other);
            }
    }
    if (adds_baselines(options, workload)) {
        std::vector baselines = list.candidates;
        for (Candidate& own : baselines)
            own.variant =
                &*std::ranges::find(workload.variants, own.variant->lineage.baseline, &harness::Variant::name);
        list.candidates.insert(list.candidates.begin(), baselines.begin(), baselines.end());
    }
    list.workload = &workload;
    list.problems = list_problems(options, workload, levels, caches, programs);
    return list;
}

} // namespace torusbench::app
