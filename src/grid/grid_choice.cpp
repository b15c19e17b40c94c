#include "grid/grid_choice.hpp"

#include "core/error.hpp"
#include "core/limits.hpp"
#include "grid/lattice.hpp"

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

} // namespace

GridChoice parse_grid(const std::string& text) {
    const auto colon = text.find(':');
    const std::string generator = colon == std::string::npos ? "" : text.substr(0, colon);
    std::error_code unreadable;
    const bool is_file =
        generator.empty() || text.find_first_of("./") != std::string::npos || std::filesystem::exists(text, unreadable);
    if (text.find_first_not_of("0123456789xX") == std::string::npos && !std::filesystem::exists(text, unreadable))
        throw bad_input("there is no grid file '{0}'; did you mean 'torus:{0}'?", text);
    if (is_file && !same_name(generator, "torus")) return {GridChoice::Kind::file, {}, text};
    find_name(generator, {"torus"}, "grid generator");
    return {GridChoice::Kind::torus, icon_torus(parse_extent(text.substr(colon + 1), 0, "a torus")).extent(), {}};
}

GridChoice parse_tile(const std::string& text) { return {GridChoice::Kind::tile, parse_extent(text, 1, "--tile"), {}}; }

} // namespace torusbench
