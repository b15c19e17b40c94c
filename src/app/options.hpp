#pragma once

#include "base/case.hpp"
#include "harness/cache_model.hpp"

#include <optional>
#include <span>
#include <vector>

namespace torusbench::app {

/// Options as the user wrote them, by name. A flag holds "true" or "false".
using OptionTexts = std::map<std::string, Names>;

/// What `--corunner` calls measuring all ranks on the same variant.
inline constexpr const char* same_corunner = "same";

inline constexpr Index usual_levels = 80;

/// The checked options, with their defaults. No list holds a value twice.
struct Options {
    Names workloads; ///< names or paths
    Names variants;
    Names kernels;                 ///< paths
    std::vector<GridChoice> grids; ///< with tiles and boxes; none unless given, since the workload has the default
    Names footprints;              ///< as written, since they may count in this machine's caches
    Mode mode = Mode::partition;
    std::vector<PartitionChoice> partitions;
    std::vector<int> job_ranks; ///< none unless given
    int ranks_per_node = 0;
    std::vector<Index> levels; ///< none unless given, since a field file may set them
    std::vector<Precision> precisions;
    Names halos;              ///< names or globs; none unless given, since the workload has the default
    std::vector<int> actives; ///< 0 for all
    Names corunners;
    std::vector<CacheState> caches; ///< none unless given, since the workload has the default
    std::optional<Bytes> state_bytes;
    int threads = 1;
    std::map<std::string, Names> settings; ///< by their names in lower case
    Names counters;
    bool require_counters = false;
    std::optional<int> samples;
    std::uint64_t seed = 0;
    std::string fields;
    std::string write_fields;
    std::string emit;
    std::string output;
    std::string csv;
    std::string config;
    bool overwrite = false;
    bool renumber = false;
    bool resume = false;
    bool dry_run = false;
    harness::MachineChoice machine;
    Index budget = 0; ///< in seconds
    std::string save;
    OptionTexts texts; ///< as given, with the study file's
};

struct Candidate;

/// The commands that take options, as bits. A study file may have those of a measurement.
enum UsedBy : unsigned {
    to_measure = 1U,
    to_tune = 2U,
    to_simulate = 4U,
    to_show_machine = 8U,
    to_export = 16U,
    to_survey = 32U
};

/// All that there is to an option. The command line, its help, study files and resuming go by these.
struct Option {
    enum class Takes {
        nothing,
        one,
        list,    ///< separated by commas, or repeated
        repeated ///< its values may hold commas
    };
    /// The values that a case has of it, each in one spelling whatever the user wrote.
    using Spelling = Names (*)(const Options&, const Problem&, const Candidate&);

    const char* name;
    Takes takes;
    const char* value;
    const char* help;
    const char* fallback; ///< if it is not given; with none, `read` is then not called
    unsigned commands;
    /// Checks one value, and adds it.
    void (*read)(Options&, const std::string&);
    /// A run can only be resumed with the same. Without it the text counts as it is, and `decides_nothing` exempts it.
    Spelling spelling = nullptr;
};

std::span<const Option> all_options();
/// Those that this command takes.
Names options_of(UsedBy command);

/// For an option that only says where results go, or whose effect another one's spelling shows.
Names decides_nothing(const Options&, const Problem&, const Candidate&);

/// Reads the study file too, if `command_line` names one.
Options read_options(const OptionTexts& command_line);

} // namespace torusbench::app
