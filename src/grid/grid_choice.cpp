#include "grid/grid_choice.hpp"

#include "core/contains.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "grid/generators.hpp"

#include <filesystem>

namespace torusbench {
namespace {

Extent parse_extent(const std::string& text, Index least, const std::string& what) {
    const Names sides = split(lower_case(text), 'x');
    if (sides.size() != 2) throw bad_input("{} needs a size such as 120x120, not '{}'", what, text);
    const auto side = [&](std::size_t n) {
        return parse_integer(sides[n], least, limits::generated_edges, "each side of " + what);
    };
    return {side(0), side(1)};
}

Extent parse_refinement(const std::string& text) {
    const std::string lower = lower_case(text);
    const Names numbers = split(lower.starts_with('r') ? lower.substr(1) : "", 'b');
    if (numbers.size() != 2) throw bad_input("a sphere needs a resolution such as R2B4, not '{}'", text);
    return {parse_integer(numbers[0], 1, limits::table_entries, "n of sphere:RnBk"),
            parse_integer(numbers[1], 0, limits::table_entries, "k of sphere:RnBk")};
}

} // namespace

GridChoice parse_grid(const std::string& text) {
    const Names generators{"torus", "plane", "sphere"};
    const auto colon = text.find(':');
    const std::string generator = lower_case(colon == std::string::npos ? "" : text.substr(0, colon));
    std::error_code unreadable;
    const bool exists = std::filesystem::exists(text, unreadable);
    const auto suggest = [&](const char* letters, const char* other) {
        if (!exists && text.find_first_not_of(letters) == std::string::npos)
            throw bad_input("there is no grid file '{0}'; did you mean '{1}:{0}'?", text, other);
    };
    suggest("0123456789xX", "torus");
    suggest("0123456789rRbB", "sphere");
    const bool is_file = generator.empty() || text.find_first_of("./") != std::string::npos || exists;
    if (is_file && !contains(generators, generator)) return {GridChoice::Kind::file, {}, text};

    find_name(generator, generators, "grid generator");
    const std::string size = text.substr(colon + 1);
    if (generator == "torus")
        return {GridChoice::Kind::torus, icon_torus(parse_extent(size, 0, "a torus")).extent(), {}};
    GridChoice grid = generator == "plane" ? GridChoice{GridChoice::Kind::plane, parse_extent(size, 2, "a plane"), {}}
                                           : GridChoice{GridChoice::Kind::sphere, parse_refinement(size), {}};
    summarise(grid);
    return grid;
}

std::string name_of(const GridChoice& grid) {
    const auto [nx, ny] = grid.extent;
    switch (grid.kind) {
    case GridChoice::Kind::torus: return torus_name(grid.extent);
    case GridChoice::Kind::tile: return fmt::format("tile {}x{}", nx, ny);
    case GridChoice::Kind::plane: return fmt::format("plane:{}x{}", nx, ny);
    case GridChoice::Kind::sphere: return fmt::format("sphere:R{}B{}", nx, ny);
    case GridChoice::Kind::box:
        if (grid.footprint > 0) return fmt::format("a box of {} bytes per rank", grid.footprint);
        return grid.size == Triple{} ? "the default box" : "box:" + size_text(grid.size);
    case GridChoice::Kind::file: break;
    }
    return grid.path;
}

GridChoice parse_tile(const std::string& text) { return {GridChoice::Kind::tile, parse_extent(text, 1, "--tile"), {}}; }

} // namespace torusbench
