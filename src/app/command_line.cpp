#include "app/commands.hpp"
#include "app/run_record.hpp"
#include "base/error.hpp"
#include "base/index.hpp"

#include <CLI/CLI.hpp>

namespace torusbench::app {
namespace {

using Command = CommandLine::Command;

void add_option(CLI::App& app, const Option& spec, OptionTexts& options) {
    const std::string name = spec.name;
    CLI::Option* option = nullptr;
    if (spec.takes == Option::Takes::nothing) {
        option = app.add_flag_function(
            "--" + name, [&options, name](std::int64_t on) { options[name] = {on > 0 ? "true" : "false"}; }, spec.help);
    } else {
        // One value each time, or CLI11 would take a glob such as [us]* for a list and swallow stray words.
        option = app.add_option("--" + name, CLI::callback_t{}, spec.help)->type_name(spec.value)->expected(1);
        option->take_all()->each([&options, name](const std::string& value) { options[name].push_back(value); });
    }
    option->ignore_case();
}

void add_options(CLI::App& app, UsedBy command, OptionTexts& options) {
    for (const Option& spec : all_options())
        if ((spec.commands & command) != 0) add_option(app, spec, options);
}

/// Names the first word that no option or command took.
void refuse_extras(const CLI::App& app) {
    for (const std::string& word : app.remaining()) {
        Names known;
        if (word.starts_with('-')) {
            for (const CLI::Option* option : app.get_options())
                if (option->nonpositional()) known.push_back(option->get_name());
            const std::string name = word.substr(0, word.find('='));
            const bool for_launcher = name == "-n" || name == "-np";
            throw bad_input("{} has no option '{}'{}", app.get_name(), name,
                            for_launcher ? "; give it to mpirun or srun" : hint(name, known));
        }
        for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
        throw bad_input("unexpected word '{}' (the values of a list are joined by commas){}", word, hint(word, known));
    }
    for (const CLI::App* command : app.get_subcommands()) refuse_extras(*command);
}

/// An option before a command goes to the measurement, which then does not run.
void refuse_ignored(const CLI::App& app, const OptionTexts& options) {
    const CLI::App* command = &app;
    while (!command->get_subcommands().empty()) command = command->get_subcommands().front();
    for (const auto& [name, values] : options)
        if (command->get_option_no_throw("--" + name) == nullptr)
            throw bad_input("{} has no option '--{}'", command->get_name(), name);
}

} // namespace

CommandLine parse_command_line(const Names& arguments) {
    CommandLine line;
    CLI::App app("Measures stencil variants on all ranks at once, to show whether strided access beats\n"
                 "neighbour tables when the cores share an L3. Lists are measured in every combination.\n",
                 "bench_mpi");
    app.ignore_case()->allow_extras()->require_subcommand(0, 1);
    app.get_formatter()->column_width(28);
    app.set_version_flag("--version", "bench_mpi " + to_text(build_info().at("version")));
    add_options(app, to_measure, line.options);

    const auto command = [&](CLI::App& parent, const char* name, Command which, const char* help) {
        return parent.add_subcommand(name, help)->callback([&line, which] { line.command = which; });
    };
    command(app, "list", Command::list, "workloads, variants and their parameters")
        ->add_flag("--json", line.json, "as JSON")
        ->ignore_case();
    CLI::App* machine = command(app, "machine", Command::machine, "placement, caches, vector unit and counters");
    add_options(*machine, to_show_machine, line.options);
    CLI::App* simulate = command(app, "simulate", Command::simulate,
                                 "cache misses by array, from a model of a socket with all its ranks");
    add_options(*simulate, to_simulate, line.options);
    CLI::App* tune = command(app, "tune", Command::tune,
                             "search a variant's parameters under load; --set fixes one, or lists its values to try");
    add_options(*tune, to_tune, line.options);
    for (CLI::App* threaded : {&app, machine, tune})
        threaded->add_flag("--show-threads", line.shows_threads, "only print the threads per rank, for launch scripts")
            ->ignore_case();
    CLI::App* grid = app.add_subcommand("grid", "`grid info GRID` and `grid export GRID FILE`");
    CLI::App* info =
        command(*grid, "info", Command::grid_info, "a grid's kind, sizes and lattice, and its parts for a job");
    info->add_option("GRID", line.grid, "torus:NXxNY, plane:NXxNY, sphere:RnBk or an ICON grid file")->required();
    info->add_flag("--json", line.json, "as JSON")->ignore_case();
    add_options(*info, to_survey, line.options);
    CLI::App* write = command(*grid, "export", Command::grid_export, "write an ICON grid file, or renumber one");
    write->add_option("GRID", line.grid, "torus:NXxNY, plane:NXxNY, sphere:RnBk or an ICON grid file")->required();
    write->add_option("FILE", line.file, "the file to write")->required();
    add_options(*write, to_export, line.options);

    const auto showing = [](std::string text) { return CommandLine{Command::show_text, {}, std::move(text), {}, {}}; };
    try {
        app.parse(Names(arguments.rbegin(), arguments.rend() - 1));
    } catch (const CLI::CallForHelp&) {
        return showing(app.help());
    } catch (const CLI::CallForVersion&) {
        return showing(app.version() + "\n");
    } catch (const CLI::ParseError& error) {
        throw bad_input("{}. See bench_mpi --help", error.what());
    }
    refuse_extras(app);
    refuse_ignored(app, line.options);
    if (grid->parsed() && line.command == Command::measure)
        throw bad_input("grid needs a command: `grid info GRID` or `grid export GRID FILE`");
    return line;
}

} // namespace torusbench::app
