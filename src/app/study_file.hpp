#pragma once

#include "app/option_table.hpp"

#include <string>

namespace torusbench {

OptionTexts read_study_file(const std::string& path);

/// The study's options under those of the command line. `--set` overrides name by name, and `--grid`,
/// `--tile` and `--footprint` override each other too.
OptionTexts overridden(OptionTexts study, const OptionTexts& command_line);

} // namespace torusbench
