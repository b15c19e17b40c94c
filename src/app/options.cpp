#include "app/options.hpp"

#include "app/cases.hpp"
#include "app/footprint.hpp"
#include "app/study_file.hpp"
#include "base/error.hpp"
#include "base/limits.hpp"
#include "mesh/generators.hpp"
#include "workloads/catalogue.hpp"

#include <algorithm>

namespace torusbench::app {
namespace {

using Takes = Option::Takes;

/// The commas of cpu/event=0x44,umask=0x48/ separate no events.
void add_event(Names& events, const std::string& piece) {
    if (!events.empty() && std::ranges::count(events.back(), '/') % 2 == 1 &&
        events.back().find("::") == std::string::npos)
        events.back() += "," + piece;
    else
        events.push_back(piece);
}

void add_setting(Options& options, const std::string& text) {
    const auto equals = text.find('=');
    if (equals == std::string::npos) throw bad_input("--set needs NAME=VALUE, not '{}'", text);
    std::ranges::copy(split(text.substr(equals + 1), ','),
                      std::back_inserter(options.settings[lower_case(split(text, '=').front())]));
}

Names settings_of(const Options& /*options*/, const Problem& problem, const Candidate& candidate) {
    Names settings;
    for (const Values& parameters : {problem.parameters, candidate.parameters})
        for (const auto& [name, value] : parameters) settings.push_back(name + "=" + to_text(value));
    return settings;
}

PartitionChoice parse_partition(const std::string& text) {
    const Names names = partition_names();
    const auto named = std::ranges::find(names, lower_case(text));
    if (named == names.end()) return {PartitionChoice::Kind::file, text};
    return {static_cast<PartitionChoice::Kind>(named - names.begin())};
}

Bytes cache_size(const std::string& text, const char* option) {
    return parse_bytes(text, limits::least_simulated_cache, limits::simulated_cache, option);
}

template <std::string Options::*member>
void as_text(Options& options, const std::string& text) {
    options.*member = text;
}

template <bool Options::*member>
void as_flag(Options& options, const std::string& text) {
    options.*member = text == "true";
}

constexpr unsigned to_time = to_measure | to_tune;
constexpr unsigned to_run = to_time | to_simulate;

// In the order of the help.
// clang-format off
constexpr auto option_table = std::to_array<Option>({
    {"workload", Takes::list, "NAME,...", "from `bench_mpi list`, or the file of your own program (nabla4)",
     "nabla4", to_run,
     [](auto& options, auto& text) { add_once(options.workloads, text); },
     [](auto&, auto& problem, auto&) { return Names{problem.workload}; }},
    {"variant", Takes::list, "NAME,...", "names or globs from `bench_mpi list` (the main set)", nullptr, to_run,
     [](auto& options, auto& text) { options.variants.push_back(text); },
     [](auto& options, auto&, auto& own) {
         return Names{options.variants.empty() ? "the main set" : own.variant->name}; }},
    {"kernel", Takes::repeated, "FILE", "a file from --emit, after your edits, as a variant; may be repeated", nullptr,
     to_run, [](auto& options, auto& text) { add_once(options.kernels, text); }},
    {"grid", Takes::repeated, "GRID", "torus:NXxNY, plane:NXxNY, sphere:RnBk or an ICON grid file; may be repeated",
     nullptr, to_run,
     [](auto& options, auto& text) { add_once(options.grids, mesh::parse_grid(text)); },
     [](auto&, auto& problem, auto&) { return Names{mesh::name_of(problem.grid)}; }},
    {"tile", Takes::list, "NXxNY,...", "vertices per rank of a generated torus (24x24,120x120)", nullptr, to_run,
     [](auto& options, auto& text) { add_once(options.grids, mesh::parse_tile(text)); }, decides_nothing},
    {"footprint", Takes::list, "SIZE,...", "a tile by a rank's bytes: 8MiB, 1L2, or 0.5L3 of its share of the L3",
     nullptr, to_run,
     [](auto& options, auto& text) { add_once(options.footprints, text); }, decides_nothing},
    {"size", Takes::list, "NXxNYxNZ,...", "the whole box of stencil, advection or sweep, or NXxNY (the workload's)",
     nullptr, to_run,
     [](auto& options, auto& text) { add_once(options.grids, {GridChoice::Kind::box, {}, {}, parse_size(text)}); },
     decides_nothing},
    {"mode", Takes::one, "MODE", "partition one grid, or replicate it on each rank (partition)", "partition", to_time,
     [](auto& options, auto& text) { options.mode = static_cast<Mode>(find_name(text, mode_names(), "mode")); },
     [](auto& options, auto&, auto&) { return Names{name_of(options.mode)}; }},
    {"partition", Takes::list, "NAME,...", "icon, tiles, metis, or a file of each cell's owner (auto: tiles if it can)",
     "auto", to_run | to_survey,
     [](auto& options, auto& text) { add_once(options.partitions, parse_partition(text)); },
     [](auto&, auto& problem, auto&) { return Names{name_of(problem.partition)}; }},
    {"job-ranks", Takes::list, "N,...", "cut the grid for so many ranks, and run neighbouring parts (those launched)",
     nullptr, to_run | to_survey,
     [](auto& options, auto& text) {
         add_once(options.job_ranks, static_cast<int>(parse_integer(text, 1, limits::ranks, "--job-ranks"))); },
     [](auto&, auto& problem, auto&) {
         return Names{problem.job_ranks == 0 ? "those launched" : std::to_string(problem.job_ranks)}; }},
    {"ranks-per-node", Takes::one, "N", "consecutive ranks that share a node (72)", "72", to_survey,
     [](auto& options, auto& text) {
         options.ranks_per_node = static_cast<int>(parse_integer(text, 1, limits::ranks, "--ranks-per-node")); }},
    {"levels", Takes::list, "N,...", "vertical levels (80)", nullptr, to_run | to_survey,
     [](auto& options, auto& text) { add_once(options.levels, parse_integer(text, 1, limits::levels, "--levels")); },
     [](auto&, auto& problem, auto&) { return Names{std::to_string(problem.levels)}; }},
    {"precision", Takes::list, "NAME,...", "double, mixed or single (double)", "double", to_run,
     [](auto& options, auto& text) {
         add_once(options.precisions, static_cast<Precision>(find_name(text, precision_names(), "precision"))); },
     [](auto&, auto& problem, auto&) { return Names{name_of(problem.precision)}; }},
    {"threads", Takes::one, "N", "OpenMP threads per rank (OMP_NUM_THREADS, else 1)", nullptr,
     to_time | to_show_machine,
     [](auto& options, auto& text) {
         options.threads = static_cast<int>(parse_integer(text, 1, limits::threads, "--threads")); },
     decides_nothing}, // the run's record has them
    {"halo", Takes::list, "NAME,...", "strategies or globs to time, or none (isend for several stages, and stencil)",
     nullptr, to_run,
     [](auto& options, auto& text) { options.halos.push_back(text); },
     [](auto&, auto&, auto& own) { return Names{own.halo}; }},
    {"active", Takes::list, "N,...", "how many ranks of each node compute while the rest sleep (all)", "all", to_run,
     [](auto& options, auto& text) {
         const Index count = same_name(text, "all") ? 0 : parse_integer(text, 1, limits::ranks, "--active, unless all,");
         add_once(options.actives, static_cast<int>(count)); },
     [](auto&, auto& problem, auto&) {
         return Names{problem.load.active == 0 ? "all" : std::to_string(problem.load.active)}; }},
    {"corunner", Takes::list, "NAME,...", "beside one rank per L3: a variant, a program, stream, thrash or spin (same)",
     same_corunner, to_run,
     [](auto& options, auto& text) { add_once(options.corunners, workloads::Catalogue::is_path(text) ? text : lower_case(text)); },
     [](auto&, auto& problem, auto&) {
         return Names{problem.load.corunner.empty() ? same_corunner : problem.load.corunner}; }},
    {"cache", Takes::list, "STATE,...", "warm, cold, or step as in a model step (step for ICON's kernels)", nullptr,
     to_run,
     [](auto& options, auto& text) {
         add_once(options.caches, static_cast<CacheState>(find_name(text, cache_state_names(), "cache state"))); },
     [](auto&, auto& problem, auto&) { return Names{name_of(problem.cache)}; }},
    {"state", Takes::one, "SIZE", "the other data that --cache step sweeps (ICON's state, or 32MiB)", nullptr, to_run,
     [](auto& options, auto& text) {
         options.state_bytes = parse_bytes(text, 4096, limits::bytes_per_rank, "--state"); },
     [](auto&, auto& problem, auto&) {
         return Names{problem.state_bytes > 0 ? std::to_string(problem.state_bytes) : "the model's"}; }},
    {"set", Takes::repeated, "NAME=VALUE,...", "a parameter from `bench_mpi list`; may be repeated", nullptr, to_run,
     add_setting, settings_of},
    {"counters", Takes::list, "EVENT,...", "PAPI's or Linux's events, or cache, memory, vector, none (cache)", "cache",
     to_time | to_show_machine,
     [](auto& options, auto& text) { add_event(options.counters, text); },
     [](auto& options, auto&, auto&) { return split(lower_case(join(options.counters, "\n")), '\n'); }},
    {"require-counters", Takes::nothing, "", "fail before measuring unless every event works", nullptr, to_time,
     as_flag<&Options::require_counters>, decides_nothing},
    {"samples", Takes::one, "N", "a fixed number of samples (until the verdicts are in)", nullptr, to_time,
     [](auto& options, auto& text) {
         options.samples = static_cast<int>(parse_integer(text, 1, limits::samples, "--samples")); },
     [](auto& options, auto&, auto&) {
         return Names{options.samples ? std::to_string(*options.samples) : "until precise"}; }},
    // Larger seeds would not survive JSON readers that know only doubles.
    {"seed", Takes::one, "N", "for the inputs and the order of cases (1)", "1", to_run,
     [](auto& options, auto& text) { options.seed = parse_integer(text, 0, Index{1} << 53, "--seed"); },
     [](auto& options, auto&, auto&) { return Names{std::to_string(options.seed)}; }},
    {"fields", Takes::one, "FILE", "read the inputs, and any expected outputs, from a field file", nullptr, to_run,
     as_text<&Options::fields>},
    {"write-fields", Takes::one, "FILE", "write one case's inputs and outputs to a field file", nullptr, to_measure,
     as_text<&Options::write_fields>, decides_nothing},
    {"emit", Takes::one, "FILE", "write one variant's code as a .cpp or .f90 file that stands alone", nullptr, to_time,
     as_text<&Options::emit>, decides_nothing},
    {"output", Takes::one, "FILE", "the result file (bench_mpi-DATE-TIME.jsonl)", nullptr, to_run,
     as_text<&Options::output>, decides_nothing},
    {"csv", Takes::one, "FILE", "also write a row per case", nullptr, to_run, as_text<&Options::csv>, decides_nothing},
    {"overwrite", Takes::nothing, "", "replace output files that exist", nullptr, to_run | to_export,
     as_flag<&Options::overwrite>, decides_nothing},
    {"renumber", Takes::nothing, "", "number the points in rows, as the tuned nproma variants have them", nullptr,
     to_export, as_flag<&Options::renumber>},
    {"resume", Takes::nothing, "", "measure only the cases that the --output file lacks", nullptr, to_measure,
     as_flag<&Options::resume>, decides_nothing},
    {"config", Takes::one, "FILE", "a TOML study file of these options; the command line overrides it", nullptr, to_run,
     as_text<&Options::config>, decides_nothing},
    {"dry-run", Takes::nothing, "", "list the cases with their memory, and measure nothing", nullptr, to_run,
     as_flag<&Options::dry_run>, decides_nothing},
    {"budget", Takes::one, "SECONDS", "the time for the whole search, with its final measurement (60)", "60", to_tune,
     [](auto& options, auto& text) { options.budget = parse_integer(text, 1, limits::budget_seconds, "--budget"); }},
    {"save", Takes::one, "FILE", "write the case and its best parameters as a study file for --config", nullptr,
     to_tune, as_text<&Options::save>},
    {"machine", Takes::one, "NAME", "whose caches to model: this or grace (this)", "this", to_simulate,
     [](auto& options, auto& text) { options.machine.name = text; }},
    {"l1", Takes::one, "SIZE", "instead of that machine's L1", nullptr, to_simulate,
     [](auto& options, auto& text) { options.machine.l1 = cache_size(text, "--l1"); }},
    {"l2", Takes::one, "SIZE", "instead of its L2", nullptr, to_simulate,
     [](auto& options, auto& text) { options.machine.l2 = cache_size(text, "--l2"); }},
    {"l3", Takes::one, "SIZE", "instead of its whole L3", nullptr, to_simulate,
     [](auto& options, auto& text) { options.machine.l3 = cache_size(text, "--l3"); }},
    {"l3-policy", Takes::one, "NAME", "instead of that L3's: inclusive, or victim for what the L2s drop", nullptr, to_simulate,
     [](auto& options, auto& text) {
         options.machine.l3_is_inclusive = find_name(text, {"inclusive", "victim"}, "policy") == 0; }},
    {"ranks-per-l3", Takes::one, "N", "instead of a rank for each of that L3's cores", nullptr, to_simulate,
     [](auto& options, auto& text) {
         options.machine.ranks_per_l3 = parse_integer(text, 1, limits::simulated_ranks, "--ranks-per-l3"); }}});
// clang-format on

/// Splits a list, and checks how many values the option has.
Names checked_values(const Option& option, const OptionTexts& texts) {
    if (!texts.contains(option.name)) return option.fallback == nullptr ? Names{} : Names{option.fallback};
    Names values = texts.at(option.name);
    if (option.takes == Takes::list) values = split(join(values, ","), ',');
    if (option.takes == Takes::one && values.size() > 1)
        throw bad_input("--{} takes one value, but has {}", option.name, join(values, " and "));
    for (const std::string& value : values) {
        if (value.empty()) throw bad_input("--{} has an empty value", option.name);
        if (value.starts_with("--")) throw bad_input("--{} lacks its value before {}", option.name, value);
    }
    return values;
}

} // namespace

std::span<const Option> all_options() { return option_table; }

Names options_of(UsedBy command) {
    Names names;
    for (const Option& option : option_table)
        if ((option.commands & command) != 0) names.emplace_back(option.name);
    return names;
}

Names decides_nothing(const Options& /*options*/, const Problem& /*problem*/, const Candidate& /*candidate*/) {
    return {};
}

Options read_options(const OptionTexts& command_line) {
    const Names config =
        checked_values(*std::ranges::find(option_table, std::string_view("config"), &Option::name), command_line);
    Options options;
    options.texts = config.empty() ? command_line : overridden(read_study_file(config.front()), command_line);
    for (const Option& option : option_table)
        for (const std::string& value : checked_values(option, options.texts)) option.read(options, value);
    if (!options.texts.contains("threads")) {
        const auto outermost = split(environment("OMP_NUM_THREADS").value_or("1"), ',').front();
        options.threads = static_cast<int>(parse_integer(outermost, 1, limits::threads, "OMP_NUM_THREADS"));
    }

    if (options.require_counters && options.counters.size() == 1 && same_name(options.counters.front(), "none"))
        throw bad_input("--require-counters contradicts --counters none");
    if (options.resume && options.overwrite) throw bad_input("--resume contradicts --overwrite");
    if (options.resume && options.output.empty()) throw bad_input("--resume needs --output, to name the result file");
    if (options.resume && !(options.write_fields.empty() && options.emit.empty()))
        throw bad_input("--resume does not go with --write-fields or --emit");
    return options;
}

} // namespace torusbench::app
