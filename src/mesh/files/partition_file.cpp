#include "mesh/files/partition_file.hpp"

#include "base/case.hpp"
#include "base/error.hpp"
#include "base/limits.hpp"
#include "mesh/files/netcdf_reader.hpp"

#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <numbers>

namespace torusbench::mesh {
namespace {

Error wrong_length(const std::string& label, const std::string& what, Index cells) {
    return bad_input("{} has {}, but the grid has {}", label, what, counted(cells, "cell"));
}

/// With NaN where one is missing.
std::vector<double> values_in(const NetcdfReader& file, const NetcdfArray& array) {
    std::vector<double> all(array.points);
    file.scan(array, [&](Index, Index point, std::span<const double> values) {
        for (const double value : values) all[point++] = array.missing.contain(value) ? NAN : value;
        return true;
    });
    return all;
}

/// The only one there is, or the only one that calls itself the owner of cells.
std::string variable_of_owners(const NetcdfReader& file, const std::string& path) {
    Names all;
    for (const NetcdfVariable& variable : file.variables())
        if (!variable.dimensions.empty() && !contains(variable.dimensions, variable.name)) all.push_back(variable.name);
    if (all.size() > 1)
        std::erase_if(all, [](const std::string& name) {
            return !matches_glob("*owner*", name) || matches_glob("*vert*", name) || matches_glob("*edge*", name);
        });
    if (all.size() != 1)
        throw bad_input("{} does not tell which variable has the cells' owners. Write --partition {}:VARIABLE",
                        file.label(), path);
    return all.front();
}

std::vector<double> owners_in_netcdf(const std::string& path, std::string name, Index cells) {
    const NetcdfReader file(path, "partition file");
    if (name.empty()) name = variable_of_owners(file, path);
    // Whatever its one long dimension is called.
    std::string dimension = "cell";
    for (const NetcdfVariable& variable : file.variables())
        if (same_name(variable.name, name) && !variable.sizes.empty())
            dimension = variable.dimensions[std::ranges::max_element(variable.sizes) - variable.sizes.begin()];
    const NetcdfArray array = file.array(name, {dimension});
    if (array.points != cells) throw wrong_length(file.label(), counted(array.points, "owner") + " in " + name, cells);
    return values_in(file, array);
}

std::vector<double> owners_in_text(std::istream& file, const std::string& label, Index cells) {
    std::vector<double> owners;
    Index count = 0;
    std::array<char, 256> buffer{};
    for (Index line = 1; file.getline(buffer.data(), buffer.size()) || !file.eof(); ++line) {
        std::string_view text(buffer.data());
        if (line == 1 && text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
        text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
        text = text.substr(0, text.find_last_not_of(" \t\r") + 1);
        if (file && (text.empty() || text.starts_with('#'))) continue;
        double owner = 0; // numpy.savetxt writes 3.000e+00
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), owner);
        if (!file || error != std::errc{} || end != text.data() + text.size())
            throw bad_input("line {} of {} is not one number. The file must be NetCDF, or plain text in UTF-8 with a "
                            "cell's owner on each line, and not compressed",
                            line, label);
        if (++count <= cells) owners.push_back(owner);
    }
    if (count != cells) throw wrong_length(label, counted(count, "owner"), cells);
    return owners;
}

Owners checked_owners(const std::vector<double>& numbers, const std::string& label, int parts) {
    for (std::size_t cell = 0; cell < numbers.size(); ++cell)
        if (const double owner = numbers[cell]; owner < 0 || owner >= limits::ranks || owner != std::floor(owner))
            throw bad_input("{} gives cell {} (from 0) {}, but ranks go from 0 to {}", label, cell,
                            std::isnan(owner) ? "no owner" : fmt::format("the owner {}", owner), parts - 1);
    Owners owners(numbers.begin(), numbers.end());
    const auto [least, most] = std::ranges::minmax(owners);
    if (most >= parts)
        throw bad_input("{} has owners from {} to {}, but this job's ranks go from 0 to {}. {}", label, least, most,
                        parts - 1, least == 1 ? "Count them from 0" : fmt::format("Use --job-ranks {}", most + 1));
    std::vector<bool> has_cells(parts);
    for (const std::int32_t owner : owners) has_cells[owner] = true;
    if (const auto idle = std::find(has_cells.begin(), has_cells.end(), false); idle != has_cells.end())
        throw bad_input("{} gives no cell to rank {}, and each of the job's {} ranks needs one", label,
                        idle - has_cells.begin(), parts);
    return owners;
}

std::vector<double> per_point(const NetcdfReader& file, const std::string& name, Location location, const Grid& grid) {
    const NetcdfArray array = file.array(name, {name_of(location)});
    if (array.points != grid.count(location))
        throw bad_input("{} has {} with {}, not {}", file.label(), name, array.size_text(0), grid.count(location));
    return values_in(file, array);
}

std::vector<double> angles_in(const NetcdfReader& file, const std::string& name, Location location, const Grid& grid) {
    const auto lacking = [&](const std::string& what) {
        return bad_input(
            "--partition icon needs coordinates, but {} has {}. Use --partition metis, or a file of owners",
            file.label(), what);
    };
    if (!file.has(name)) throw lacking("no " + name);
    std::vector<double> angles = per_point(file, name, location, grid);
    const bool in_degrees = matches_glob("deg*", file.units_of(file.array(name, {name_of(location)}).variable));
    const double most = (name.ends_with("lat") ? 0.5 : 2) * std::numbers::pi * (1 + 1e-6);
    for (double& angle : angles) {
        angle *= in_degrees ? std::numbers::pi / 180 : 1;
        if (!(std::abs(angle) <= most)) throw lacking("a value in " + name + " that is missing or no angle");
    }
    return angles;
}

} // namespace

Owners read_owners(const std::string& name, Index cells, int parts) {
    std::error_code unreadable;
    const std::size_t colon = std::filesystem::exists(name, unreadable) ? std::string::npos : name.rfind(':');
    const std::string path = name.substr(0, colon);
    const std::string label = fmt::format("partition file '{}'", path);
    if (!std::filesystem::is_regular_file(path, unreadable))
        throw bad_input("there is no {}. --partition also takes {}{}", label, join(partition_names()),
                        hint(name, partition_names()));
    std::ifstream file(path, std::ios::binary);
    if (!file) throw bad_input("cannot open {}: {}", label, system_error_text());
    const bool is_netcdf = colon != std::string::npos || file.peek() == 'C' || file.peek() == 0x89;
    return checked_owners(is_netcdf ? owners_in_netcdf(path, name.substr(std::min(path.size() + 1, name.size())), cells)
                                    : owners_in_text(file, label, cells),
                          label, parts);
}

CellPlaces read_places(const std::string& path, const Grid& grid) {
    const NetcdfReader file(path, "grid file");
    CellPlaces places{
        {angles_in(file, "clon", Location::cell, grid), angles_in(file, "clat", Location::cell, grid)},
        {angles_in(file, "vlon", Location::vertex, grid), angles_in(file, "vlat", Location::vertex, grid)}};
    if (file.has("refin_c_ctrl"))
        for (const double row : per_point(file, "refin_c_ctrl", Location::cell, grid))
            places.in_outer_rows.push_back(1 <= row && row <= 3);
    return places;
}

} // namespace torusbench::mesh
