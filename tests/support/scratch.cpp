#include "support/scratch.hpp"

#include <filesystem>
#include <fstream>

namespace torusbench::testing {

namespace fs = std::filesystem;

std::string write_file(const std::string& path, std::string_view text) {
    fs::create_directories(fs::path(path).parent_path());
    std::ofstream(path, std::ios::binary) << text;
    return path;
}

} // namespace torusbench::testing
