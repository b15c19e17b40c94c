#pragma once

#include "app/command_line.hpp"
#include "app/options.hpp"
#include "halo/strategies.hpp"
#include "parallel/job.hpp"

#include <string>

// All but `list_text` are collective, and throw only errors that all ranks share.

namespace torusbench {

std::string list_text(const Strategies& strategies, bool json);

void measure_command(const Job& job, const Strategies& strategies, const Options& options, const Names& arguments);
void tune_command(const Job& job, const Strategies& strategies, const Options& options, const Names& arguments);
void simulate_command(const Communicator& world, const Node& node, const Strategies& strategies, const Options& options,
                      const Names& arguments);
void machine_command(const Job& job, const Options& options, const Names& arguments);
void grid_info_command(const Communicator& world, const CommandLine& line);
void grid_export_command(const Communicator& world, const CommandLine& line, bool overwrite);

} // namespace torusbench
