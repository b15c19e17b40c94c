#include "app/commands.hpp"
#include "app/outputs.hpp"
#include "machine/activity.hpp"
#include "mesh/domain/grid_source.hpp"
#include "mesh/files/grid_file.hpp"
#include "mesh/generators.hpp"
#include "mesh/part.hpp"
#include "results/terminal.hpp"

namespace torusbench::app {
namespace {

bool is_surface(const GridChoice& grid) {
    return grid.kind == GridChoice::Kind::plane || grid.kind == GridChoice::Kind::sphere;
}

/// Rank 0 alone holds the grid, and writes it.
void export_surface(const machine::Communicator& world, const GridChoice& grid, const std::string& path) {
    const machine::Communicator alone = world.split(world.is_root() ? 0 : 1);
    world.on_root([&] {
        const mesh::Surface surface = mesh::generate_within_memory(grid);
        std::optional<mesh::Ownership> ownership;
        if (const int parts = world.size(); parts > 1 && parts <= std::ssize(surface.vertices))
            ownership = mesh::ownership_of(
                surface.tables,
                mesh::by_vertices(surface.tables, mesh::owners_of_vertices(surface.tables, parts), parts),
                mesh::least_reach);
        try {
            mesh::export_grid(alone, *mesh::geometry_of(surface), ownership, path);
        } catch (const machine::SharedError& error) {
            throw Error(error.code(), error.what()); // the other ranks do not know of it yet
        }
    });
}

std::string wrote(Index edges, const std::string& path) { return fmt::format("Wrote {} edges to {}\n", edges, path); }

} // namespace

void grid_export_command(const machine::Communicator& world, const CommandLine& line, bool overwrite) {
    GridChoice grid;
    world.together([&] {
        grid = mesh::parse_grid(line.grid);
        if (line.file.empty()) throw bad_input("grid export needs the name of a file to write");
        if (world.is_root()) check_outputs({line.file}, {grid.path}, overwrite);
    });
    const machine::Activity activity(world, "exporting " + line.grid);
    if (is_surface(grid)) {
        export_surface(world, grid, line.file);
        return world.on_root([&] { results::print(wrote(mesh::summarise(grid).edges, line.file)); });
    }
    std::vector<mesh::Lattice> lattice(1);
    bool renumbered = false;
    world.on_root([&] {
        if (grid.kind != GridChoice::Kind::file) {
            lattice = {mesh::icon_torus(grid.extent)};
            return;
        }
        const mesh::GridFile file = mesh::read_grid_file(grid.path);
        if (!file.lattice_map)
            throw bad_input(
                "grid file '{}' is no regular torus, so its geometry cannot be generated. It works with --grid as "
                "it is",
                grid.path);
        const mesh::LatticeMap& map = *file.lattice_map;
        lattice = {map.lattice};
        for (Index edge = 0; edge < map.lattice.count(Location::edge) && !renumbered; ++edge)
            renumbered =
                file.tables.neighbours(mesh::e2c2v, edge) != mesh::neighbours_on(map.lattice, mesh::e2c2v, edge);
    });
    world.broadcast(lattice);
    mesh::export_grid(world, lattice.front(), line.file);
    world.on_root([&] {
        results::print(wrote(lattice.front().count(Location::edge), line.file));
        if (renumbered) results::print("It has ICON's own numbering, so field files for the source do not fit it.\n");
    });
}

} // namespace torusbench::app
