#pragma once

#include "base/text.hpp"

#include <sys/types.h>

#include <filesystem>
#include <optional>

namespace torusbench {

/// A new folder under TMPDIR, which is removed with all it holds.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::string operator/(const std::string& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

/// Another program, started without a shell. It ends with this object at the latest.
class Process {
public:
    /// All that it prints goes to the file `log`. `remedy` is for the error if it cannot start. It works in
    /// `folder`, or else where this one does.
    Process(Names command, Names environment, const std::string& log, const std::string& remedy,
            const std::string& folder = "");
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    /// Nothing while it runs.
    std::optional<bool> succeeded_so_far();
    /// Waits for its end.
    bool succeeded();

private:
    pid_t child_ = 0;
    int status_ = 0;
};

/// This process's, as `NAME=VALUE`.
Names whole_environment();

std::string host_name();

/// Empty if the file cannot be read.
std::string contents_of(const std::string& path);

} // namespace torusbench
