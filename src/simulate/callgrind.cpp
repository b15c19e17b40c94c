#include "simulate/callgrind.hpp"

#include "core/error.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <sstream>

namespace torusbench {
namespace {

namespace fs = std::filesystem;

fs::path make_folder() {
    std::string path = fs::temp_directory_path() / "bench_mpi-XXXXXX";
    if (mkdtemp(path.data()) == nullptr) throw failure("cannot create '{}': {}. Set TMPDIR", path, system_error_text());
    return path;
}

/// Without what would make the child a rank of this job.
Names environment_of_child(const std::string& setting) {
    Names all{setting, "OMPI_MCA_ess_singleton_isolated=1"};
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const auto is_launchers = [&](const char* start) { return text.starts_with(start); };
        if (text.starts_with("OMPI_ALLOW_") || std::ranges::none_of(std::array{"OMPI_", "PMI", "SLURM"}, is_launchers))
            all.emplace_back(text);
    }
    return all;
}

std::vector<char*> pointers_to(Names& words) {
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace

SimulatedMisses misses_in_dump(std::istream& dump) {
    Names events;
    for (std::string line; std::getline(dump, line);) {
        const Names words = split(line, ' ');
        if (line.starts_with("events:")) events = words;
        if (!line.starts_with("totals:") || std::ranges::count(events, "DLmw") == 0) continue;
        std::map<std::string, double> totals; // trailing zeros are left out
        for (std::size_t n = 1; n < std::min(events.size(), words.size()); ++n) totals[events[n]] = std::stod(words[n]);
        return {totals["D1mr"] + totals["D1mw"], totals["DLmr"] + totals["DLmw"]};
    }
    throw failure("Callgrind wrote no count of misses. Check that TMPDIR has room");
}

Callgrind::Callgrind(const CacheGeometry& l1, const CacheGeometry& last_level, const Names& arguments,
                     const std::string& setting)
    : folder_(make_folder()) {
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
                  "--callgrind-out-file=" + join(split((folder_ / "dump").string(), '%'), "%%"),
                  fs::read_symlink("/proc/self/exe")};
    command.insert(command.end(), arguments.begin(), arguments.end());
    Names environment = environment_of_child(setting);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (folder_ / "errors").c_str(), O_WRONLY | O_CREAT, 0600);
    const int status = posix_spawnp(&child_, "valgrind", &files, nullptr, pointers_to(command).data(),
                                    pointers_to(environment).data());
    posix_spawn_file_actions_destroy(&files);
    if (status == 0) return;
    fs::remove_all(folder_);
    throw failure("cannot start valgrind: {}. Install it, or load its module", std::generic_category().message(status));
}

Callgrind::~Callgrind() {
    if (child_ != 0 && kill(child_, SIGKILL) == 0) waitpid(child_, nullptr, 0);
    std::error_code left_behind;
    fs::remove_all(folder_, left_behind);
}

bool Callgrind::has_ended() {
    int status = 0;
    if (child_ != 0 && waitpid(child_, &status, WNOHANG) == 0) return false;
    child_ = 0;
    if (status == 0) return true;
    std::ostringstream errors;
    errors << std::ifstream(folder_ / "errors").rdbuf();
    constexpr std::size_t enough = 1000;
    throw failure("the run under Valgrind failed. If it met an instruction that it does not know, use "
                  "launch/simulate-cache. It said:\n{}",
                  errors.str().substr(0, enough));
}

SimulatedMisses Callgrind::misses(std::size_t dump) const {
    std::ifstream file(folder_ / fmt::format("dump.{}", dump + 1));
    return misses_in_dump(file);
}

} // namespace torusbench
