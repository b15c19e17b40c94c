#include "app/output_paths.hpp"

#include "core/error.hpp"
#include "report/output_file.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

namespace torusbench {
namespace {

namespace fs = std::filesystem;

bool same_file(const std::string& a, const std::string& b) {
    std::error_code absent;
    return fs::equivalent(a, b, absent) ||
           fs::weakly_canonical(fs::absolute(a), absent) == fs::weakly_canonical(fs::absolute(b), absent);
}

std::string unused_result_name() {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    const std::string stem = fmt::format("bench_mpi-{:%Y%m%d-%H%M%S}", local);
    std::string name = stem + ".jsonl";
    for (int n = 2; fs::exists(name); ++n) name = fmt::format("{}-{}.jsonl", stem, n);
    return name;
}

} // namespace

std::string result_path(const Options& options) {
    return options.output.empty() ? unused_result_name() : options.output;
}

void check_outputs(const Names& outputs, const Names& inputs, bool overwrite) {
    Names taken = inputs;
    std::erase(taken, "");
    for (const std::string& path : outputs) {
        if (path.empty()) continue;
        if (std::ranges::any_of(taken, [&](const std::string& other) { return same_file(path, other); }))
            throw bad_input("'{}' is named twice, so writing it would destroy something. Name another file", path);
        check_output_path(path, overwrite);
        taken.push_back(path);
    }
}

void check_outputs(const Options& options) {
    Names inputs{options.fields, options.config};
    for (const GridChoice& grid : options.grids) inputs.push_back(grid.path);
    for (const auto& [name, values] : options.settings) // such as a stencil's file
        std::ranges::copy_if(values, std::back_inserter(inputs), [](const std::string& value) {
            std::error_code no_path;
            return fs::is_regular_file(value, no_path);
        });
    if (!options.resume && !options.overwrite && !options.output.empty() && fs::is_regular_file(options.output))
        throw bad_input("'{}' exists. Name another file, or add --resume to go on with it or --overwrite to replace it",
                        options.output);
    check_outputs({result_path(options), options.csv, options.write_fields, options.emit, options.save}, inputs,
                  options.overwrite || options.resume);
}

} // namespace torusbench
