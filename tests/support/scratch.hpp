#pragma once

#include <string>
#include <string_view>

namespace torusbench::testing {

/// A new folder, which is removed with all it holds.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::string operator/(const std::string& name) const { return path_ + "/" + name; }

private:
    std::string path_;
};

std::string read_file(const std::string& path);

/// Makes the folders on the way, and gives `path`.
std::string write_file(const std::string& path, std::string_view text);

} // namespace torusbench::testing
