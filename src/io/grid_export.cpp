#include "io/grid_export.hpp"

#include "core/limits.hpp"
#include "core/seeded.hpp"
#include "grid/geometry.hpp"
#include "grid/partition.hpp"
#include "grid/relations.hpp"
#include "io/netcdf_writer.hpp"

#include <numeric>
#include <utility>

namespace torusbench {
namespace {

/// The variables of the file, each with the function that gives its values.
class Contents {
public:
    using ValueAt = std::function<double(Index point, int row)>;

    explicit Contents(const Lattice& lattice) : lattice_(lattice), geometry_{lattice} {
        add_tables();
        add_coordinates(Location::vertex, "v", "cartesian_{}_vertices");
        add_coordinates(Location::edge, "e", "edge_middle_cartesian_{}");
        add_coordinates(Location::cell, "c", "cell_circumcenter_cartesian_{}");
        add_metrics();
        add_refinement(Location::vertex, "v", {"vert_grf", 13}, 8, 0);
        add_refinement(Location::edge, "e", {"edge_grf", 24}, 14, -8);
        add_refinement(Location::cell, "c", {"cell_grf", 14}, 9, -4);
    }

    /// Of the vertices, whose edges and cells go with them. Memory order is that of the kfirst variants.
    void add_ownership(const Partition& partition) {
        const auto vertex = [this](Index id) { return lattice_.site(Location::vertex, id); };
        const Dimension vertices = all(Location::vertex);
        add({"owner_of_vertex", ValueType::int32, {vertices}},
            [=](Index id, int) { return partition.owner(vertex(id)); });
        add({"memory_order_of_vertex", ValueType::int32, {vertices}}, [=](Index id, int) {
            const Patch tile = partition.tile(partition.owner(vertex(id)));
            const Numbering numbering = number_tile(tile.extent(), Location::vertex, 1, PointOrder::per_vertex);
            return static_cast<double>(numbering.at({vertex(id).i - tile.i.begin, vertex(id).j - tile.j.begin}));
        });
        // A tile's halo holds this vertex just when that tile lies a step away.
        static constexpr std::array<Site, 8> around{
            {{-1, -1}, {-1, 0}, {-1, 1}, {0, -1}, {0, 1}, {1, -1}, {1, 0}, {1, 1}}};
        add({"halo_ranks_of_vertex", ValueType::int32, {{"halo_slot", around.size()}, vertices}},
            [=](Index id, int slot) {
                const Site beside = vertex(id).moved(around.at(slot));
                return partition.tile(partition.owner(vertex(id))).contains(beside) ? -1 : partition.owner(beside);
            });
    }

    std::vector<VariableDefinition> variables;
    std::vector<ValueAt> values;

private:
    [[nodiscard]] Dimension all(Location location) const { return {name_of(location), lattice_.count(location)}; }

    void add(VariableDefinition variable, ValueAt value) {
        variables.push_back(std::move(variable));
        values.push_back(std::move(value));
    }

    void add_constant(std::string name, ValueType type, std::vector<Dimension> dimensions, double value) {
        add({std::move(name), type, std::move(dimensions)}, [value](Index, int) { return value; });
    }

    void add_by_slot(std::string name, const Relation& relation, ValueAt value) {
        add({std::move(name), ValueType::int32, {{relation.slot_dimension, relation.slots}, all(relation.from)}},
            std::move(value));
    }

    /// +1 where the point is the first that its edge names in `back`, and -1 otherwise.
    void add_orientation(std::string name, const Relation& to_edge, const Relation& back) {
        add_by_slot(std::move(name), to_edge, [this, &to_edge, &back](Index point, int slot) {
            return back.neighbour(lattice_, to_edge.neighbour(lattice_, point, slot), 0) == point ? 1 : -1;
        });
    }

    /// Three variables, with x, y and z in the place of the braces.
    void add_vector(const std::string& pattern, Location location, const std::function<PlanePoint(Site)>& vector) {
        const auto name = [&](char axis) { return fmt::format(fmt::runtime(pattern), axis); };
        for (const bool is_x : {true, false})
            add({name(is_x ? 'x' : 'y'), ValueType::float64, {all(location)}}, [=, this](Index point, int) {
                const PlanePoint value = vector(lattice_.site(location, point));
                return is_x ? value.x : value.y;
            });
        add_constant(name('z'), ValueType::float64, {all(location)}, 0);
    }

    void add_tables() {
        using namespace relations;
        for (const Relation* relation : {&edge_vertices, &adjacent_cell_of_edge, &vertex_of_cell, &edge_of_cell,
                                         &neighbor_cell_index, &edges_of_vertex, &vertices_of_vertex, &cells_of_vertex})
            add_by_slot(relation->name, *relation, [this, relation](Index point, int slot) {
                return static_cast<double>(relation->neighbour(lattice_, point, slot) + 1);
            });
        add_orientation("orientation_of_normal", edge_of_cell, adjacent_cell_of_edge);
        add_orientation("edge_orientation", edges_of_vertex, edge_vertices);
        add_constant("edge_system_orientation", ValueType::int32, {all(Location::edge)}, 1);
    }

    void add_coordinates(Location location, const std::string& letter, const std::string& cartesian) {
        add_vector(cartesian, location, [=, this](Site site) { return geometry_.position(location, site); });
        for (const bool is_longitude : {true, false})
            add({letter + (is_longitude ? "lon" : "lat"), ValueType::float64, {all(location)}, {{"units", "radian"}}},
                [=, this](Index point, int) {
                    const PlanePoint angles =
                        geometry_.longitude_latitude(geometry_.position(location, lattice_.site(location, point)));
                    return is_longitude ? angles.x : angles.y;
                });
    }

    void add_metrics() {
        using G = TorusGeometry;
        constexpr ValueType real = ValueType::float64;
        const Dimension edges = all(Location::edge);
        add_constant("cell_area", real, {all(Location::cell)}, G::cell_area);
        add_constant("dual_area", real, {all(Location::vertex)}, 2 * G::cell_area);
        add_constant("edge_length", real, {edges}, G::edge_length);
        add_constant("dual_edge_length", real, {edges}, G::dual_edge_length);
        add_constant("edge_vert_distance", real, {{"nc", 2}, edges}, G::edge_length / 2);
        add_constant("edge_cell_distance", real, {{"nc", 2}, edges}, G::dual_edge_length / 2);
        add_vector("edge_primal_normal_cartesian_{}", Location::edge, [](Site edge) { return G::normal(edge.kind); });
        add_vector("edge_dual_normal_cartesian_{}", Location::edge, [](Site edge) { return G::tangent(edge.kind); });
    }

    /// ICON's zones for a grid without nests or boundaries, as its generator writes them for a torus.
    void add_refinement(Location location, const std::string& letter, const Dimension& zones, Index inner_zones,
                        double control) {
        add_constant("refin_" + letter + "_ctrl", ValueType::int32, {all(location)}, control);
        const auto count = static_cast<double>(lattice_.count(location));
        for (const int start : {1, 0})
            add({(start == 1 ? "start_idx_" : "end_idx_") + letter, ValueType::int32, {{"max_chdom", 1}, zones}},
                [=](Index zone, int) { return (zone < inner_zones ? count : 0) + start; });
    }

    Lattice lattice_;
    TorusGeometry geometry_;
};

/// The same for the same lattice, as a version 8 UUID.
std::string uuid_of(const Lattice& lattice) {
    const Seeded seeded = Seeded(lattice.nx).branch(lattice.ny).branch(lattice.shift);
    const auto digits = [&](Index n, unsigned count) { return seeded.bits(n) >> (64 - 4 * count); };
    return fmt::format("{:08x}-{:04x}-8{:03x}-8{:03x}-{:012x}", digits(0, 8), digits(1, 4), digits(2, 3), digits(3, 3),
                       digits(4, 12));
}

Values attributes_of(const Lattice& lattice) {
    using G = TorusGeometry;
    const PlanePoint size = G{lattice}.size();
    return {{"title", "ICON grid description"},
            {"source", "torusbench"},
            {"uuidOfHGrid", uuid_of(lattice)},
            {"grid_geometry", Index{2}},
            {"grid_cell_type", Index{3}},
            {"grid_root", Index{2}},
            {"grid_level", Index{0}},
            {"domain_length", size.x},
            {"domain_height", size.y},
            {"mean_edge_length", G::edge_length},
            {"mean_dual_edge_length", G::dual_edge_length},
            {"mean_cell_area", G::cell_area},
            {"mean_dual_cell_area", 2 * G::cell_area},
            {"sphere_radius", 6371229.0}};
}

void write_part(const Communicator& ranks, const Contents& contents, std::size_t variable, const PutValues& put) {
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

void export_grid(const Communicator& ranks, const Lattice& lattice, const std::string& path) {
    ranks.together([&] {
        if (lattice.count(Location::edge) >= limits::table_entries)
            throw bad_input("{} has {} edges, more than a grid file's 32-bit tables can number",
                            torus_name(lattice.extent()), lattice.count(Location::edge));
    });
    Contents contents(lattice);
    if (ranks.size() > 1 && ranks.size() <= lattice.count(Location::vertex))
        contents.add_ownership(Partition(lattice, ranks.size()));
    write_netcdf(ranks, path, contents.variables, attributes_of(lattice), [&](const PutValues& put) {
        for (std::size_t variable = 0; variable < contents.variables.size(); ++variable)
            write_part(ranks, contents, variable, put);
    });
}

} // namespace torusbench
