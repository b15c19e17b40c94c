#include "base/limits.hpp"
#include "base/seeded.hpp"
#include "mesh/files/grid_file.hpp"
#include "mesh/files/netcdf_writer.hpp"

#include <numeric>
#include <utility>

namespace torusbench::mesh {
namespace {

/// The variables of the file, each with the function that gives its values.
class Contents {
public:
    using ValueAt = std::function<double(Index point, int row)>;

    explicit Contents(const Geometry& grid) : grid_(grid) {
        add_tables();
        add_coordinates(Location::vertex, "v", "cartesian_{}_vertices");
        add_coordinates(Location::edge, "e", "edge_middle_cartesian_{}");
        add_coordinates(Location::cell, "c", "cell_circumcenter_cartesian_{}");
        add_metrics();
        add_refinement(Location::vertex, "v", {"vert_grf", 13}, 8, 0);
        add_refinement(Location::edge, "e", {"edge_grf", 24}, 14, -8);
        add_refinement(Location::cell, "c", {"cell_grf", 14}, 9, -4);
    }

    void add_ownership(const Ownership& ownership) {
        const Dimension vertices = all(Location::vertex);
        add({"owner_of_vertex", ValueType::int32, {vertices}}, [&](Index id, int) { return ownership.owner(id); });
        add({"memory_order_of_vertex", ValueType::int32, {vertices}},
            [&](Index id, int) { return static_cast<double>(ownership.memory_order(id)); });
        add({"halo_ranks_of_vertex", ValueType::int32, {{"halo_slot", ownership.halo_slots}, vertices}},
            ownership.halo_rank);
    }

    std::vector<VariableDefinition> variables;
    std::vector<ValueAt> values;

private:
    [[nodiscard]] Dimension all(Location location) const { return {name_of(location), grid_.count(location)}; }

    void add(VariableDefinition variable, ValueAt value) {
        variables.push_back(std::move(variable));
        values.push_back(std::move(value));
    }

    void add_constant(std::string name, ValueType type, std::vector<Dimension> dimensions, double value) {
        add({std::move(name), type, std::move(dimensions)}, [value](Index, int) { return value; });
    }

    void add_by_slot(std::string name, const Connectivity& connectivity, ValueAt value) {
        add({std::move(name),
             ValueType::int32,
             {{connectivity.slot_dimension, connectivity.slots}, all(connectivity.from)}},
            std::move(value));
    }

    /// +1 where the edge's normal leaves the cell or its tangent leaves the vertex, else -1, and 0 without an edge.
    void add_orientation(std::string name, const Connectivity& to_edge, const Connectivity& back) {
        add_by_slot(std::move(name), to_edge, [this, &to_edge, &back](Index point, int slot) {
            const Index edge = grid_.neighbour(to_edge, point, slot);
            if (edge == no_neighbour) return 0;
            const int from_first = to_edge.from == Location::vertex ? grid_.edge(edge).orientation : 1;
            return grid_.neighbour(back, edge, 0) == point ? from_first : -from_first;
        });
    }

    /// Three variables, with x, y and z in the place of the braces.
    void add_vector(const std::string& pattern, Location location, const std::function<Vector(Index)>& vector) {
        for (const auto& axis : {std::pair{'x', &Vector::x}, {'y', &Vector::y}, {'z', &Vector::z}})
            add({fmt::format(fmt::runtime(pattern), axis.first), ValueType::float64, {all(location)}},
                [=](Index point, int) { return vector(point).*axis.second; });
    }

    void add_tables() {
        for (const Connectivity* connectivity : std::span(connectivities).first(stored_tables))
            add_by_slot(connectivity->variable, *connectivity, [this, connectivity](Index point, int slot) {
                return static_cast<double>(grid_.neighbour(*connectivity, point, slot) + 1);
            });
        add_orientation("orientation_of_normal", c2e, e2c);
        add_orientation("edge_orientation", v2e, e2v);
        add({"edge_system_orientation", ValueType::int32, {all(Location::edge)}},
            [this](Index edge, int) { return grid_.edge(edge).orientation; });
    }

    void add_coordinates(Location location, const std::string& letter, const std::string& cartesian) {
        add_vector(cartesian, location, [=, this](Index point) { return grid_.position(location, point); });
        for (const int angle : {0, 1})
            add({letter + (angle == 0 ? "lon" : "lat"), ValueType::float64, {all(location)}, {{"units", "radian"}}},
                [=, this](Index point, int) {
                    return grid_.longitude_latitude(grid_.position(location, point))[angle];
                });
    }

    void add_metrics() {
        constexpr ValueType real = ValueType::float64;
        const Dimension edges = all(Location::edge);
        const Dimension sides{"nc", 2};
        add({"cell_area", real, {all(Location::cell)}},
            [this](Index id, int) { return grid_.area(Location::cell, id); });
        add({"dual_area", real, {all(Location::vertex)}},
            [this](Index id, int) { return grid_.area(Location::vertex, id); });
        add({"edge_length", real, {edges}}, [this](Index id, int) { return grid_.edge(id).length; });
        add({"dual_edge_length", real, {edges}}, [this](Index id, int) { return grid_.edge(id).dual_length(); });
        add({"edge_vert_distance", real, {sides, edges}}, [this](Index id, int) { return grid_.edge(id).length / 2; });
        add({"edge_cell_distance", real, {sides, edges}},
            [this](Index id, int side) { return grid_.edge(id).to_cells.at(side); });
        add_vector("edge_primal_normal_cartesian_{}", Location::edge,
                   [this](Index id) { return grid_.edge(id).normal; });
        add_vector("edge_dual_normal_cartesian_{}", Location::edge,
                   [this](Index id) { return grid_.edge(id).tangent; });
    }

    /// ICON's zones for a grid without nests or boundaries, as its generator writes them.
    void add_refinement(Location location, const std::string& letter, const Dimension& zones, Index inner_zones,
                        double control) {
        add_constant("refin_" + letter + "_ctrl", ValueType::int32, {all(location)}, control);
        const auto count = static_cast<double>(grid_.count(location));
        for (const int start : {1, 0})
            add({(start == 1 ? "start_idx_" : "end_idx_") + letter, ValueType::int32, {{"max_chdom", 1}, zones}},
                [=](Index zone, int) { return (zone < inner_zones ? count : 0) + start; });
    }

    const Geometry& grid_;
};

/// The same for the same grid. The last vertex's neighbour tells a torus's shift.
std::string uuid_of(const Geometry& grid) {
    const Index last = grid.count(Location::vertex) - 1;
    const Seeded seeded = Seeded(last).branch(to_text(grid.attributes())).branch(grid.neighbour(v2e2v, last, 1));
    return mesh::uuid_of(seeded);
}

Values attributes_of(const Geometry& grid) {
    const auto mean = [&](Location location, auto value_at) {
        double sum = 0;
        for (Index id = 0; id < grid.count(location); ++id) sum += value_at(id);
        return sum / static_cast<double>(grid.count(location));
    };
    const auto mean_area = [&](Location location) {
        return mean(location, [&](Index id) { return grid.area(location, id); });
    };
    Values attributes = grid.attributes();
    attributes.insert(
        {{"title", "ICON grid description"},
         {"source", "torusbench"},
         {"uuidOfHGrid", uuid_of(grid)},
         {"grid_cell_type", Index{3}},
         {"grid_root", Index{2}},
         {"grid_level", Index{0}},
         {"mean_edge_length", mean(Location::edge, [&](Index id) { return grid.edge(id).length; })},
         {"mean_dual_edge_length", mean(Location::edge, [&](Index id) { return grid.edge(id).dual_length(); })},
         {"mean_cell_area", mean_area(Location::cell)},
         {"mean_dual_cell_area", mean_area(Location::vertex)},
         {"sphere_radius", Geometry::earth_radius}});
    return attributes;
}

void write_part(const machine::Communicator& ranks, const Contents& contents, std::size_t variable,
                const PutValues& put) {
    constexpr Index chunk = Index{1} << 16;
    const auto& dimensions = contents.variables[variable].dimensions;
    const Range own = even_share(dimensions.back().size, ranks.size(), ranks.rank());
    for (int row = 0; row < (dimensions.size() > 1 ? dimensions.front().size : 1); ++row)
        for (Index first = own.begin; first < own.end; first += chunk) {
            std::vector<Index> points(std::min(chunk, own.end - first));
            std::iota(points.begin(), points.end(), first);
            std::vector<double> values(points.size());
            std::ranges::transform(points, values.begin(),
                                   [&](Index point) { return contents.values[variable](point, row); });
            put(variable, row, points, values);
        }
}

} // namespace

std::string uuid_of(const Seeded& seeded) {
    const auto digits = [&](Index n, unsigned count) { return seeded.bits(n) >> (64 - 4 * count); };
    return fmt::format("{:08x}-{:04x}-8{:03x}-8{:03x}-{:012x}", digits(0, 8), digits(1, 4), digits(2, 3), digits(3, 3),
                       digits(4, 12));
}

void export_grid(const machine::Communicator& ranks, const Geometry& grid, const std::optional<Ownership>& ownership,
                 const std::string& path) {
    Contents contents(grid);
    if (ownership) contents.add_ownership(*ownership);
    write_netcdf(ranks, path, contents.variables, attributes_of(grid), [&](const PutValues& put) {
        for (std::size_t variable = 0; variable < contents.variables.size(); ++variable)
            write_part(ranks, contents, variable, put);
    });
}

void export_grid(const machine::Communicator& ranks, const Lattice& lattice, const std::string& path) {
    ranks.together([&] {
        if (lattice.count(Location::edge) >= limits::table_entries)
            throw bad_input("{} has {} edges, more than a grid file's 32-bit tables can number",
                            torus_name(lattice.extent()), lattice.count(Location::edge));
    });
    std::optional<Ownership> ownership;
    if (ranks.size() > 1 && ranks.size() <= lattice.count(Location::vertex))
        ownership = ownership_of(Partition(lattice, ranks.size()));
    export_grid(ranks, *geometry_of(lattice), ownership, path);
}

} // namespace torusbench::mesh
