#pragma once

#include "app/options.hpp"
#include "halo/strategies.hpp"
#include "machine/job.hpp"

#include <string>

namespace torusbench::app {

struct CommandLine {
    enum class Command { measure, show_text, list, machine, simulate, tune, grid_info, grid_export };

    Command command = Command::measure;
    OptionTexts options;
    std::string text; ///< the help or the version
    std::string grid;
    std::string file;
    bool json = false;
    bool shows_threads = false; ///< instead of running the command
};

/// `arguments` start with the program's name.
CommandLine parse_command_line(const Names& arguments);

// All but `list_text` are collective, and throw only errors that all ranks share.

std::string list_text(const halo::Strategies& strategies, bool json);

void measure_command(const machine::Job& job, const halo::Strategies& strategies, const Options& options,
                     const Names& arguments);
void tune_command(const machine::Job& job, const halo::Strategies& strategies, const Options& options,
                  const Names& arguments);
void simulate_command(const machine::Communicator& world, const machine::Node& node, const halo::Strategies& strategies,
                      const Options& options, const Names& arguments);
void machine_command(const machine::Job& job, const Options& options, const Names& arguments);
void grid_info_command(const machine::Communicator& world, const CommandLine& line, const Options& options);
void grid_export_command(const machine::Communicator& world, const CommandLine& line, const Options& options);

} // namespace torusbench::app
