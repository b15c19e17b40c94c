#include "app/commands.hpp"
#include "machine/activity.hpp"
#include "mesh/domain/survey.hpp"
#include "mesh/generators.hpp"
#include "results/json.hpp"
#include "results/terminal.hpp"

namespace torusbench::app {
namespace {

using results::Json;

constexpr std::array<std::pair<const char*, Location>, 3> plurals{
    {{"cells", Location::cell}, {"edges", Location::edge}, {"vertices", Location::vertex}}};

Json grid_json(const mesh::GridSummary& summary, const std::optional<mesh::Lattice>& lattice) {
    return {{"kind", name_of(summary.kind)},
            {"vertices", summary.vertices},
            {"edges", summary.edges},
            {"cells", summary.cells},
            {"boundary_edges", summary.boundary_edges},
            {"lattice", lattice ? Json{{"nx", lattice->nx}, {"ny", lattice->ny}, {"shift", lattice->shift}} : Json()}};
}

/// It generates nothing.
Json grid_json(const GridChoice& grid) {
    if (grid.kind == GridChoice::Kind::torus)
        return grid_json(mesh::summarise(mesh::icon_torus(grid.extent)), mesh::icon_torus(grid.extent));
    if (grid.kind != GridChoice::Kind::file) return grid_json(mesh::summarise(grid), std::nullopt);
    const auto [tables, map, faults] = mesh::read_grid_file(grid.path);
    return grid_json(mesh::summarise(tables), map ? std::optional(map->lattice) : std::nullopt);
}

Json part_json(const mesh::PartSurvey& part) {
    Json json;
    for (const auto& [name, location] : plurals) json[name] = part.owned[location];
    for (const auto& [name, location] : plurals) json[std::string("halo_") + name] = part.halo_points(location);
    json.update({{"neighbours", part.neighbours}, {"strided_fraction", part.strided_fraction}});
    return json;
}

/// What all ranks send to fill the halo of one field of doubles.
Json exchange_json(const std::vector<mesh::PartSurvey>& parts, Location location, Index levels, int per_node) {
    HaloVolume volume;
    for (int part = 0; part < std::ssize(parts); ++part)
        for (const auto& [owner, points] : parts[part].halo[location])
            if (owner != part)
                volume.add_message(points * levels * Bytes{sizeof(double)}, owner / per_node != part / per_node);
    return {{"messages_within_nodes", volume.messages - volume.messages_between_nodes},
            {"bytes_within_nodes", volume.bytes_within_nodes},
            {"messages_between_nodes", volume.messages_between_nodes},
            {"bytes_between_nodes", volume.bytes_between_nodes}};
}

Json job_json(const mesh::GridSource& source, const Problem& problem, int per_node) {
    const auto parts = mesh::survey(source);
    Json json = grid_json(source.summary, source.lattice);
    json.update({{"partition", source.basis == Location::cell ? name_of(problem.partition)
                               : source.partition             ? "tiles"
                                                              : "metis"},
                 {"levels", problem.levels},
                 {"ranks_per_node", per_node}});
    for (const auto& [name, location] : plurals)
        json["exchanges"][name] = exchange_json(parts, location, problem.levels, per_node);
    for (const mesh::PartSurvey& part : parts) json["parts"].push_back(part_json(part));
    return json;
}

std::string in_words(std::string key) {
    std::ranges::replace(key, '_', ' ');
    return key;
}

std::string spread_table(const Json& job) {
    const Json& parts = job.at("parts");
    std::vector<Names> rows{{"", "least", "median", "mean", "most"}};
    for (const auto& item : parts.front().items()) {
        std::vector<double> values;
        double sum = 0;
        for (const Json& part : parts) sum += values.emplace_back(part.at(item.key()));
        const auto text = [&](double value, int decimals = 0) {
            return item.value().is_number_float() ? fmt::format("{:.0f}%", 100 * value)
                                                  : fmt::format("{:.{}f}", value, decimals);
        };
        rows.push_back({in_words(item.key()), text(std::ranges::min(values)), text(median_of(values)),
                        text(sum / static_cast<double>(values.size()), 1), text(std::ranges::max(values))});
    }
    return results::titled(
        fmt::format("A rank's part, of {} with --partition {}:", parts.size(), job.at("partition").get<std::string>()),
        rows);
}

std::string exchange_table(const Json& job) {
    std::vector<Names> rows{{"field on", "messages within nodes", "bytes", "messages between nodes", "bytes"}};
    for (const auto& exchange : job.at("exchanges").items()) {
        Names& row = rows.emplace_back(1, exchange.key());
        for (const auto& figure : exchange.value().items())
            row.push_back(figure.key().starts_with("bytes") ? format_bytes(figure.value().get<Bytes>())
                                                            : figure.value().dump());
    }
    const Index per_node = job.at("ranks_per_node");
    return results::titled(
        fmt::format("What all ranks send in one exchange of a field of doubles with {}, on {} of {}:",
                    counted(job.at("levels"), "level"),
                    counted(ceil_div(std::ssize(job.at("parts")), per_node), "node"), counted(per_node, "rank")),
        rows);
}

std::string as_text(const Json& grid) {
    std::vector<Names> rows{{"kind", grid.at("kind")}};
    for (const char* key : {"vertices", "edges", "cells", "boundary_edges"})
        rows.push_back({in_words(key), grid.at(key).dump()});
    const Json& lattice = grid.at("lattice");
    rows.push_back({"lattice", lattice.is_null() ? "none"
                                                 : fmt::format("{}x{}, shift {}", lattice.at("nx").dump(),
                                                               lattice.at("ny").dump(), lattice.at("shift").dump())});
    return results::aligned(rows, "<<") + (grid.contains("parts") ? spread_table(grid) + exchange_table(grid) : "");
}

Problem problem_to_survey(const CommandLine& line, const Options& options) {
    if (options.job_ranks.empty() && !line.options.empty())
        throw bad_input("--{} needs --job-ranks, to say for how many ranks", line.options.begin()->first);
    if (options.job_ranks.size() > 1 || options.partitions.size() > 1 || options.levels.size() > 1)
        throw bad_input("grid info takes one value for each option");
    Problem problem{"",
                    mesh::parse_grid(line.grid),
                    Mode::replicate,
                    options.levels.empty() ? usual_levels : options.levels.front(),
                    {},
                    0,
                    ""};
    problem.partition = options.partitions.front();
    problem.job_ranks = options.job_ranks.empty() ? 0 : options.job_ranks.front();
    return problem;
}

} // namespace

void grid_info_command(const machine::Communicator& world, const CommandLine& line, const Options& options) {
    const Problem problem = world.made_together([&] { return problem_to_survey(line, options); });
    const machine::Activity activity(world, (problem.job_ranks > 0 ? "sharing out " : "reading ") + line.grid);
    std::optional<mesh::GridSource> source;
    if (problem.job_ranks > 0) source.emplace(world, problem);
    world.on_root([&] {
        const Json json = source ? job_json(*source, problem, options.ranks_per_node) : grid_json(problem.grid);
        results::print(line.json ? results::line_of(json) : as_text(json));
    });
}

} // namespace torusbench::app
