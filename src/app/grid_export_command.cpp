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

/// Gives rank 0 what to say. Only that has `file`.
std::string export_generated(const machine::Communicator& world, const GridChoice& grid,
                             const std::optional<mesh::GridFile>& file, const std::string& path) {
    if (is_surface(grid)) {
        export_surface(world, grid, path);
        return wrote(mesh::summarise(grid).edges, path);
    }
    mesh::Lattice lattice;
    bool differs = false;
    world.on_root([&] {
        lattice = file ? file->lattice_map.value().lattice : mesh::icon_torus(grid.extent);
        for (Index edge = 0; file && edge < lattice.count(Location::edge) && !differs; ++edge)
            differs = file->tables.neighbours(mesh::e2c2v, edge) != mesh::neighbours_on(lattice, mesh::e2c2v, edge);
    });
    mesh::export_grid(world, world.of_root(lattice), path);
    return wrote(lattice.count(Location::edge), path) +
           (differs ? "It has ICON's own numbering, so field files for the source do not fit it.\n" : "");
}

} // namespace

void grid_export_command(const machine::Communicator& world, const CommandLine& line, const Options& options) {
    GridChoice grid;
    world.together([&] {
        grid = mesh::parse_grid(line.grid);
        if (line.file.empty()) throw bad_input("grid export needs the name of a file to write");
        if (world.is_root()) check_outputs({line.file}, {grid.path}, options.overwrite);
    });
    const machine::Activity activity(world, "exporting " + line.grid);
    std::optional<mesh::GridFile> file;
    world.on_root([&] {
        if (grid.kind == GridChoice::Kind::file) file = mesh::read_grid_file(grid.path);
    });
    // Only a lattice can be generated anew.
    const bool copies = world.of_root(file && (options.renumber || !file->lattice_map));
    const std::string report = copies ? "" : export_generated(world, grid, file, line.file);
    world.on_root([&] {
        if (!copies && !options.renumber) return results::print(report);
        if (!copies) file = mesh::read_grid_file(line.file);
        const Index moved = mesh::export_renumbered(copies ? grid.path : line.file, file.value().tables, line.file);
        Index all = 0;
        for (const Location location : locations) all += file->tables.count(location);
        const std::string outcome =
            moved == 0
                ? "It is an unchanged copy, since each point lies in its row already, or in a boundary zone."
                : fmt::format(
                      "Of its {}, {} have moved into rows. Data and nests for the source do not fit it until they are "
                      "reordered too, by its original_cell_index, original_edge_index and original_vertex_index.",
                      counted(all, "point"), moved);
        results::print(wrote(file->tables.count(Location::edge), line.file) + results::wrapped(outcome, 0));
    });
}

} // namespace torusbench::app
