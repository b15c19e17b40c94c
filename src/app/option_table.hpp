#pragma once

#include "core/text.hpp"

#include <map>
#include <span>
#include <string>

namespace torusbench {

struct OptionSpec {
    enum class Takes {
        nothing,
        one,
        list,    ///< separated by commas, or repeated
        repeated ///< its values may hold commas
    };

    const char* name;
    Takes takes;
    const char* value;
    const char* help;
};

/// The options of a measurement, for the command line and for study files alike.
std::span<const OptionSpec> measure_options();

/// Those of them that `simulate` takes: the ones that choose its cases, and the ones about its files.
Names simulated_case_options();
Names simulation_file_options();

/// What `simulate` adds to them.
std::span<const OptionSpec> model_options();

/// Those of a measurement that `tune` does not take, and what it adds.
Names options_unknown_to_tune();
std::span<const OptionSpec> search_options();

/// Options as the user wrote them, by name. A flag holds "true" or "false".
using OptionTexts = std::map<std::string, Names>;

} // namespace torusbench
