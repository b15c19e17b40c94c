#include "app/commands.hpp"
#include "machine/launcher.hpp"
#include "results/terminal.hpp"

#include <chrono>
#include <csignal>
#include <thread>

namespace torusbench::app {
namespace {

using Command = CommandLine::Command;

int report(const Error& error) {
    results::print_note(fmt::format("bench_mpi: {}\n", error.what()));
    return static_cast<int>(error.code());
}

/// For an error that every process finds without MPI's help.
int report_once(const machine::Launch& launch, const Error& error) {
    if (launch.rank == 0) return report(error);
    // Launchers end the whole job when its first process fails, and rank 0 has yet to speak.
    std::this_thread::sleep_for(std::chrono::seconds(2));
    return static_cast<int>(error.code());
}

void run_command(const machine::Communicator& world, const machine::Node& node, const CommandLine& line,
                 const halo::Strategies& strategies, const Names& arguments) {
    Options options;
    world.together([&] { options = read_options(line.options); });
    if (line.command == Command::grid_info) return grid_info_command(world, line, options);
    if (line.command == Command::grid_export) return grid_export_command(world, line, options);
    if (line.command == Command::simulate) return simulate_command(world, node, strategies, options, arguments);
    const machine::Job job(world, node, options.threads);
    if (line.command == Command::machine) return machine_command(job, options, arguments);
    if (line.command == Command::tune) return tune_command(job, strategies, options, arguments);
    measure_command(job, strategies, options, arguments);
}

int run_with_mpi(const machine::Launch& launch, const CommandLine& line, const halo::Strategies& strategies,
                 const Names& arguments) {
    if (const auto advice = machine::Launch::obstacle()) throw failure("{}", *advice);
    const machine::MpiRuntime mpi;
    const machine::Communicator world = machine::Communicator::world();
    if (const auto advice = launch.mismatch(world.size())) return report_once(launch, failure("{}", *advice));
    const machine::Node node(world);
    try {
        run_command(world, node, line, strategies, arguments);
        return 0;
    } catch (const machine::SharedError& error) {
        if (world.is_root()) report(error);
        world.barrier();
        return static_cast<int>(error.code());
    } catch (const std::exception&) {
        // The other ranks know nothing of it, and may be waiting for this one.
        machine::end_job(machine::current_error());
    }
}

} // namespace

} // namespace torusbench::app

int torusbench::run(int argc, char** argv, const halo::Strategies& strategies) {
    using namespace app;
    std::signal(SIGXFSZ, SIG_IGN); // a file-size limit then reads as a failed write
    std::signal(SIGCHLD, SIG_DFL); // if ignored, it would hide how a compiler ended
    const machine::Launch launch = machine::Launch::from_environment();
    const Names arguments(argv, argv + argc);
    try {
        const halo::Strategies all = halo::halo_strategies(strategies);
        const CommandLine line = parse_command_line(arguments);
        if (line.shows_threads) {
            if (launch.rank == 0) results::print(fmt::format("{}\n", read_options(line.options).threads));
            return 0;
        }
        if (line.command != Command::show_text && line.command != Command::list)
            return run_with_mpi(launch, line, all, arguments);
        if (launch.rank == 0) results::print(line.command == Command::list ? list_text(all, line.json) : line.text);
        return 0;
    } catch (const std::exception&) {
        return report_once(launch, machine::current_error());
    }
}
