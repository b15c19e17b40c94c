#include "cases.hpp"
#include "machine/vector_unit.hpp"
#include "mesh/files/grid_file.hpp"
#include "support/scratch.hpp"

namespace torusbench::testing {

Index random_levels(Dice& dice, Index fewest) {
    return dice.roll(0, 3) == 0 ? dice.roll(40, 48) : dice.roll(fewest, 20);
}

Values random_settings(Dice& dice, bool streaming) {
    const Names halos = halo_names(halo_strategies());
    const std::string halo = dice.roll(0, 3) == 0 ? no_halo : halos[dice.roll(1, std::ssize(halos) - 1)];
    const Index overlap = halo == no_halo ? 0 : dice.roll(0, 1);
    return {{"nproma", dice.roll(0, 2) == 0 ? 8 * dice.roll(1, 4) : dice.roll(1, 40)},
            {"loop_exchange", dice.roll(0, 1)},
            {"block_x", dice.roll(0, 5)},
            {"block_y", dice.roll(0, 30)},
            {"prefetch", dice.roll(0, 4096)},
            {"prefetch_rows", dice.roll(0, 16)},
            {"stores", streaming && vector_unit().has_streaming_stores ? "streaming" : "normal"},
            {"halo", halo},
            {"overlap", overlap},
            {"fuse", overlap == 0 && dice.roll(0, 1) == 0 ? "between-exchanges" : automatic},
            {"convert", dice.roll(0, 2) / 2},
            {"convert_nproma", dice.roll(0, 1) == 0 ? 16 : dice.roll(1, 40)},
            {"recompute", halo == no_halo ? 0 : dice.roll(0, 2) / 2}};
}

Problem shared_at_random(Problem problem, Dice& dice, const std::string& path) {
    using enum PartitionChoice::Kind;
    if (dice.roll(0, 1) == 0) problem.job_ranks = world().size() + static_cast<int>(dice.roll(1, 6));
    // The tests' grid files have no coordinates.
    const bool has_coordinates = problem.grid.kind != GridChoice::Kind::file;
    problem.partition = {
        std::array{by_grid, metis, has_coordinates ? icon : file, has_coordinates ? icon : file}[dice.roll(0, 3)]};
    if (problem.partition.kind != file) return problem;
    problem.partition.file = path;
    world().barrier();
    world().on_root([&] {
        const Index cells = read_grid_file(problem.grid.path).tables.count(Location::cell);
        std::string owners;
        for (Index cell = 0; cell < cells; ++cell)
            owners += fmt::format("{}\n", even_share_of(cells, std::max(world().size(), problem.job_ranks), cell));
        write_file(path, owners);
    });
    return problem;
}

} // namespace torusbench::testing
