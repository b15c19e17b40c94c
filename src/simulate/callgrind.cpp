#include "simulate/callgrind.hpp"

#include "core/contains.hpp"
#include "core/error.hpp"

#include <array>
#include <fstream>

namespace torusbench {
namespace {

/// Without what would make the child a rank of this job.
Names environment_of_child(const std::string& setting) {
    Names all{setting, "OMPI_MCA_ess_singleton_isolated=1"};
    for (const std::string& entry : whole_environment()) {
        const auto is_launchers = [&](const char* start) { return entry.starts_with(start); };
        if (entry.starts_with("OMPI_ALLOW_") || std::ranges::none_of(std::array{"OMPI_", "PMI", "SLURM"}, is_launchers))
            all.push_back(entry);
    }
    return all;
}

std::string escaped_for_valgrind(const std::string& path) {
    std::string escaped;
    for (const char letter : path) escaped.append(letter == '%' ? 2 : 1, letter);
    return escaped;
}

Names command_of(const CacheGeometry& l1, const CacheGeometry& last_level, const std::string& dump,
                 const Names& arguments) {
    const auto cache = [](const char* name, const CacheGeometry& geometry) {
        return fmt::format("--{}={},{},{}", name, geometry.bytes, geometry.ways, cache_line);
    };
    Names command{"valgrind",
                  "--tool=callgrind",
                  "--quiet",
                  "--command-line-only=yes",
                  "--cache-sim=yes",
                  "--instr-atstart=no",
                  "--collect-atstart=no",
                  cache("I1", l1),
                  cache("D1", l1),
                  cache("LL", last_level),
                  "--callgrind-out-file=" + escaped_for_valgrind(dump),
                  std::filesystem::read_symlink("/proc/self/exe")};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return command;
}

} // namespace

SimulatedMisses misses_in_dump(std::istream& dump) {
    Names events;
    for (std::string line; std::getline(dump, line);) {
        const Names words = split(line, ' ');
        if (line.starts_with("events:")) events = words;
        if (!line.starts_with("totals:") || !contains(events, "DLmw")) continue;
        std::map<std::string, double> totals; // trailing zeros are left out
        for (std::size_t n = 1; n < std::min(events.size(), words.size()); ++n) totals[events[n]] = std::stod(words[n]);
        return {totals["D1mr"] + totals["D1mw"], totals["DLmr"] + totals["DLmw"]};
    }
    throw failure("Callgrind wrote no count of misses. Check that TMPDIR has room");
}

Callgrind::Callgrind(const CacheGeometry& l1, const CacheGeometry& last_level, const Names& arguments,
                     const std::string& setting)
    : process_(command_of(l1, last_level, folder_ / "dump", arguments), environment_of_child(setting), folder_ / "log",
               "Install it, or load its module") {}

bool Callgrind::has_ended() {
    const auto succeeded = process_.succeeded_so_far();
    if (succeeded.value_or(true)) return succeeded.has_value();
    constexpr std::size_t enough = 1000;
    throw failure("the run under Valgrind failed. If it met an instruction that it does not know, use "
                  "launch/simulate-cache. It said:\n{}",
                  contents_of(folder_ / "log").substr(0, enough));
}

SimulatedMisses Callgrind::misses(std::size_t dump) const {
    std::ifstream file(folder_ / fmt::format("dump.{}", dump + 1));
    return misses_in_dump(file);
}

} // namespace torusbench
