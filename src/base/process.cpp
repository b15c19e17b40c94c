#include "base/process.hpp"

#include "base/error.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <fstream>
#include <sstream>

namespace torusbench {
namespace {

std::vector<char*> pointers_to(Names& words) {
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace

TemporaryFolder::TemporaryFolder() {
    std::string path = std::filesystem::absolute(environment("TMPDIR").value_or("/tmp")) / "bench_mpi-XXXXXX";
    if (mkdtemp(path.data()) == nullptr) throw failure("cannot create '{}': {}. Set TMPDIR", path, system_error_text());
    path_ = path;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code left_behind;
    std::filesystem::remove_all(path_, left_behind);
}

Process::Process(Names command, Names environment, const std::string& log, const std::string& remedy,
                 const std::string& folder) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&files, folder.c_str());
    const int error = posix_spawnp(&child_, command.front().c_str(), &files, nullptr, pointers_to(command).data(),
                                   pointers_to(environment).data());
    posix_spawn_file_actions_destroy(&files);
    if (error != 0)
        throw failure("cannot start {}: {}. {}", command.front(), std::generic_category().message(error), remedy);
}

Process::~Process() {
    if (child_ != 0 && kill(child_, SIGKILL) == 0) waitpid(child_, nullptr, 0);
}

std::optional<bool> Process::succeeded_so_far() {
    if (child_ != 0 && waitpid(child_, &status_, WNOHANG) == 0) return std::nullopt;
    child_ = 0;
    return status_ == 0;
}

bool Process::succeeded() {
    while (child_ != 0 && waitpid(child_, &status_, 0) < 0 && errno == EINTR) {
    }
    child_ = 0;
    return status_ == 0;
}

Names whole_environment() {
    Names all;
    for (char** entry = environ; *entry != nullptr; ++entry) all.emplace_back(*entry);
    return all;
}

std::string host_name() {
    std::array<char, HOST_NAME_MAX + 1> name{};
    gethostname(name.data(), HOST_NAME_MAX);
    return name.data();
}

std::string contents_of(const std::string& path) {
    std::ostringstream contents;
    contents << std::ifstream(path, std::ios::binary).rdbuf();
    return contents.str();
}

} // namespace torusbench
