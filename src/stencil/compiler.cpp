#include "stencil/compiler.hpp"

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/seeded.hpp"

#include <fstream>
#include <random>

namespace torusbench::stencil {
namespace {

namespace fs = std::filesystem;

constexpr const char* remedy =
    "Generated stencils need a C++ compiler: install GCC or Clang, load its module, or name it in CXX";

std::string digest_of(std::string_view bytes) { return fmt::format("{:016x}", Seeded(0).branch(bytes).bits(0)); }

std::optional<fs::path> cache_folder() {
    if (const auto base = environment("XDG_CACHE_HOME")) return fs::path(*base) / "torusbench";
    if (const auto home = environment("HOME")) return fs::path(*home) / ".cache/torusbench";
    return std::nullopt;
}

/// An entry is a digest and then the library, since loading a damaged one would crash.
std::optional<std::string> cached(const fs::path& path) {
    const std::string entry = contents_of(path);
    const std::string library = entry.substr(std::min(entry.size(), digest_of("").size()));
    return entry.starts_with(digest_of(library)) ? std::optional(library) : std::nullopt;
}

/// If this fails, the next job only has to compile again.
void try_to_cache(const fs::path& path, const std::string& library) {
    std::error_code ignored;
    fs::create_directories(path.parent_path(), ignored);
    const fs::path partial = fmt::format("{}-{:08x}", path.string(), std::random_device{}());
    if (std::ofstream(partial, std::ios::binary) << digest_of(library) << library << std::flush)
        fs::rename(partial, path, ignored);
    fs::remove(partial, ignored);
}

} // namespace

Compiler::Compiler(const std::string& flags, const std::string& cpu) {
    if (const auto named = environment("CXX")) command_ = split(*named, ' ');
    std::erase(command_, "");
    if (command_.empty()) command_ = {TORUSBENCH_CXX};
    // A stencil has nothing to gather, and each compiler has its own flag against that.
    for (const std::string& flag : split(flags + " -std=c++17 -fopenmp -fPIC", ' '))
        if (!flag.empty() && flag.find("gather") == std::string::npos) command_.push_back(flag);
    // Its macros hold its version, and what `native` means on this CPU. Their order is not fixed.
    Names macros = split(run("", {"-E", "-dM"}), '\n');
    std::ranges::sort(macros);
    identity_ = join({command(), cpu, join(macros)}, "\n");
}

std::string Compiler::run(const std::string& source, const Names& options) const {
    const TemporaryFolder folder;
    if (!(std::ofstream(folder / "stencil.cpp") << source << std::flush))
        throw failure("cannot write '{}': {}. Set TMPDIR", folder / "stencil.cpp", system_error_text());
    Names command = command_;
    command.insert(command.end(), options.begin(), options.end());
    command.insert(command.end(), {folder / "stencil.cpp", "-o", folder / "output"});
    const bool succeeded = Process(command, whole_environment(), folder / "log", remedy).succeeded();
    if (std::string output = contents_of(folder / "output"); succeeded && !output.empty()) return output;
    constexpr std::size_t enough = 1000;
    const std::string said = contents_of(folder / "log").substr(0, enough);
    throw failure("the compiler failed: {}. {}{}", join(command, " "), remedy,
                  said.empty() ? "" : ". It said:\n" + said);
}

std::string Compiler::library_of(const std::string& source) const {
    const auto folder = cache_folder();
    const std::string name = digest_of(identity_ + source);
    if (auto library = folder ? cached(*folder / name) : std::nullopt) return *library;
    std::string library = run(source, {"-shared"});
    if (folder) try_to_cache(*folder / name, library);
    return library;
}

} // namespace torusbench::stencil
