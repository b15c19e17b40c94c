#include "app/commands.hpp"
#include "app/outputs.hpp"
#include "grid/grid_choice.hpp"
#include "io/grid_export.hpp"
#include "io/grid_file.hpp"
#include "report/json.hpp"
#include "report/terminal.hpp"

namespace torusbench {
namespace {

std::string describe(const GridSummary& summary, const std::optional<Lattice>& lattice, bool json) {
    if (json)
        return line_of({{"kind", name_of(summary.kind)},
                        {"vertices", summary.vertices},
                        {"edges", summary.edges},
                        {"cells", summary.cells},
                        {"boundary_edges", summary.boundary_edges},
                        {"lattice", lattice ? Json{{"nx", lattice->nx}, {"ny", lattice->ny}, {"shift", lattice->shift}}
                                            : Json()}});
    return aligned(
        {{"kind", name_of(summary.kind)},
         {"vertices", std::to_string(summary.vertices)},
         {"edges", std::to_string(summary.edges)},
         {"cells", std::to_string(summary.cells)},
         {"boundary edges", std::to_string(summary.boundary_edges)},
         {"lattice", lattice ? fmt::format("{}x{}, shift {}", lattice->nx, lattice->ny, lattice->shift) : "none"}},
        "<<");
}

} // namespace

void grid_info_command(const Communicator& world, const CommandLine& line) {
    world.on_root([&] {
        const GridChoice grid = parse_grid(line.grid);
        if (grid.kind != GridChoice::Kind::file) {
            const Lattice lattice = icon_torus(grid.extent);
            return print(describe(summarise(lattice), lattice, line.json));
        }
        const GridFile file = read_grid_file(grid.path);
        const auto& map = file.lattice_map;
        print(describe(summarise(file.tables), map ? std::optional(map->lattice) : std::nullopt, line.json));
    });
}

void grid_export_command(const Communicator& world, const CommandLine& line, bool overwrite) {
    std::vector<Lattice> lattice(1);
    bool renumbered = false;
    world.on_root([&] {
        const GridChoice grid = parse_grid(line.grid);
        if (line.file.empty()) throw bad_input("grid export needs the name of a file to write");
        check_outputs({line.file}, {grid.path}, overwrite);
        if (grid.kind != GridChoice::Kind::file) {
            lattice = {icon_torus(grid.extent)};
            return;
        }
        const GridFile file = read_grid_file(grid.path);
        const LatticeMap& map = require_lattice(file, grid.path);
        lattice = {map.lattice};
        for (Index edge = 0; edge < map.lattice.count(Location::edge) && !renumbered; ++edge)
            renumbered = file.tables.diamond(edge) != diamond_of(map.lattice, map.lattice.site(Location::edge, edge));
    });
    world.broadcast(lattice);
    export_grid(world, lattice.front(), line.file);
    world.on_root([&] {
        print(fmt::format("Wrote {} edges to {}\n", lattice.front().count(Location::edge), line.file));
        if (renumbered) print("It has ICON's own numbering, so field files for the source do not fit it.\n");
    });
}

} // namespace torusbench
