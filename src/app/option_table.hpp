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

/// What `simulate` adds to them.
std::span<const OptionSpec> model_options();

/// Options as the user wrote them, by name. A flag holds "true" or "false".
using OptionTexts = std::map<std::string, Names>;

} // namespace torusbench
