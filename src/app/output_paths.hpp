#pragma once

#include "app/options.hpp"

namespace torusbench {

/// The one that was given, or else an unused one with the time in it.
std::string result_path(const Options& options);

/// Throws unless `outputs` can all be written without harm to each other, to `inputs` or to earlier files.
/// Empty paths are ignored.
void check_outputs(const Names& outputs, const Names& inputs, bool overwrite);

/// The same for a measurement's files.
void check_outputs(const Options& options);

} // namespace torusbench
