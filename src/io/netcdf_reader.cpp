#include "io/netcdf_reader.hpp"

#include "core/error.hpp"
#include "io/netcdf_writer.hpp"

#include <cstdio>
#include <filesystem>

namespace torusbench {
namespace {

std::string parenthesised(const Names& names) { return fmt::format("({})", join(names)); }

} // namespace

NetcdfReader::NetcdfReader(const std::string& path, const std::string& role)
    : label_(fmt::format("{} '{}'", role, path)) {
    std::error_code unreadable;
    if (const auto status = std::filesystem::status(path, unreadable); exists(status) && !is_regular_file(status))
        throw bad_input("{} is not a regular file", label_);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
    if (!file) throw bad_input("cannot open {}: {}", label_, system_error_text());
    // MPI-IO takes a colon in a path for a file-system prefix, and netCDF-C takes some paths for URLs.
    const std::string plain_path = fmt::format("/proc/self/fd/{}", fileno(file.get()));
    try {
        backend_ = open_classic(plain_path);
        if (!backend_) backend_ = open_netcdf4(plain_path);
        variables_ = backend_->variables();
    } catch (const Error& error) {
        throw bad_input("{} {}", label_, error.what());
    }
}

const NetcdfVariable* NetcdfReader::find(const std::string& name) const {
    auto found = std::ranges::find(variables_, name, &NetcdfVariable::name);
    if (found == variables_.end())
        found = std::ranges::find_if(variables_, [&](const auto& variable) { return same_name(variable.name, name); });
    return found == variables_.end() ? nullptr : &*found;
}

bool NetcdfReader::has(const std::string& name) const { return find(name) != nullptr; }

NetcdfArray NetcdfReader::array(const std::string& name, Names dimensions) const {
    const NetcdfVariable* variable = find(name);
    if (variable == nullptr)
        throw bad_input("{} has no variable {}: it is another kind of file, or truncated", label_, name);
    std::erase(dimensions, "");
    if (!std::ranges::is_permutation(variable->dimensions, dimensions, same_name))
        throw bad_input("{} has {} with dimensions {}, not {}", label_, name, parenthesised(variable->dimensions),
                        parenthesised(dimensions));
    if (backend_->attribute(variable->id, "scale_factor").value_or(1) != 1 ||
        backend_->attribute(variable->id, "add_offset").value_or(0) != 0)
        throw bad_input("{} has {} packed with scale_factor or add_offset. Unpack it, as with `ncpdq -U`", label_,
                        name);

    const double fill_value =
        backend_->attribute(variable->id, "_FillValue")
            .value_or(backend_->attribute(variable->id, "missing_value").value_or(netcdf_fill_value));
    NetcdfArray array{*variable, 1, 1, {}, fill_value};
    const Names& in_file = variable->dimensions;
    for (const std::string& dimension : dimensions) {
        const auto found =
            std::ranges::find_if(in_file, [&](const std::string& own) { return same_name(own, dimension); });
        array.rows *= array.points;
        array.points = variable->sizes[array.axes.emplace_back(found - in_file.begin())];
    }
    return array;
}

std::vector<double> NetcdfReader::read(const NetcdfArray& array, Index row, Range points) const {
    std::vector<Index> start(std::max<std::size_t>(array.axes.size(), 1));
    std::vector<Index> count(start.size(), 1);
    const std::size_t point_axis = array.axes.empty() ? 0 : array.axes.back();
    start[point_axis] = points.begin;
    count[point_axis] = points.size();
    for (std::size_t asked = start.size() - 1; asked-- > 0; row /= array.size(asked))
        start[array.axes[asked]] = row % array.size(asked);
    std::vector<double> values(points.size());
    try {
        backend_->read(array.variable.id, start, count, values.data());
    } catch (const Error& error) {
        throw bad_input("{} in {} {}", array.variable.name, label_, error.what());
    }
    return values;
}

} // namespace torusbench
