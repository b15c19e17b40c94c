#include "base/error.hpp"
#include "base/seeded.hpp"
#include "mesh/files/grid_file.hpp"
#include "mesh/files/netcdf_reader.hpp"
#include "mesh/files/netcdf_writer.hpp"
#include "mesh/ordering.hpp"

#include <netcdf.h>

#include <map>
#include <numeric>

namespace torusbench::mesh {
namespace {

/// How the points of one location move.
struct Renumbering {
    std::string dimension;
    std::vector<Index> old_numbers; ///< by the new one
    std::vector<Index> new_numbers;
};

/// ICON finds boundary rows and nests by their positions, so only the interior may move.
std::vector<bool> movable_points(const NetcdfReader& file, Location location, Index count) {
    const std::string letter(1, name_of(location)[0]);
    const auto values_of = [&](const std::string& name) {
        const auto found = std::ranges::find(file.variables(), name, &NetcdfVariable::name);
        return found == file.variables().end() ? std::vector<double>{} : file.read_all(*found);
    };
    const auto starts = values_of("start_idx_" + letter);
    const auto ends = values_of("end_idx_" + letter);
    std::optional<Range> largest;
    for (std::size_t zone = 0; zone < std::min(starts.size(), ends.size()); ++zone)
        if (starts[zone] >= 1 && ends[zone] >= starts[zone] && ends[zone] <= static_cast<double>(count))
            if (const Range own{static_cast<Index>(starts[zone]) - 1, static_cast<Index>(ends[zone])};
                !largest || own.size() > largest->size())
                largest = own;
    const auto rows = values_of("refin_" + letter + "_ctrl");
    std::vector<bool> movable(count);
    for (Index point = 0; point < count; ++point)
        movable[point] =
            largest.value_or(Range{0, count}).contains(point) && (point >= std::ssize(rows) || !(rows[point] > 0));
    return movable;
}

ByLocation<Renumbering> moves_for(const std::string& path, const Grid& grid) {
    const NetcdfReader file(path, "grid file");
    const Decomposition whole = by_vertices(grid, Owners(grid.count(Location::vertex)), 1);
    const GridPart part = cut_out(grid, points_by_part(whole).front());
    const VertexRows rows = find_rows(part);
    ByLocation<Renumbering> moves;
    for (const Connectivity* table : {&v2e, &e2v, &c2v}) {
        const NetcdfArray array = file.array(table->variable, {table->slot_dimension, name_of(table->from)});
        const std::vector<bool> movable = movable_points(file, table->from, array.points);
        Locals ordered = in_order(part, rows, table->from, {PointOrder::per_orientation});
        std::erase_if(ordered, [&](Local point) { return !movable[point]; });
        Renumbering& move =
            moves[table->from] = {array.variable.dimensions[array.axes.back()], {}, std::vector<Index>(array.points)};
        for (auto next = ordered.begin(); const bool moves_here : movable) {
            const Index number = std::ssize(move.old_numbers);
            move.new_numbers[move.old_numbers.emplace_back(moves_here ? *next++ : number)] = number;
        }
    }
    return moves;
}

/// A copy of a grid file, which is changed in place so that it keeps its format and all that it has.
class OpenCopy {
public:
    explicit OpenCopy(const std::string& path) { check(nc_open(path.c_str(), NC_WRITE, &file_)); }
    OpenCopy(const OpenCopy&) = delete;
    OpenCopy& operator=(const OpenCopy&) = delete;
    ~OpenCopy() { nc_close(file_); }

    void renumber(const NetcdfVariable& variable, const ByLocation<Renumbering>& moves, int base) const {
        int id = 0;
        check(nc_inq_varid(file_, variable.name.c_str(), &id));
        for (std::size_t axis = 0; axis < variable.sizes.size(); ++axis)
            for (const Renumbering& move : moves.items)
                if (variable.dimensions[axis] == move.dimension) reorder(id, variable, axis, move);
        for (const Connectivity* table : std::span(connectivities).first(stored_tables))
            if (same_name(variable.name, table->variable)) translate(id, variable, moves[table->to], base);
        for (const Location location : locations)
            if (same_name(variable.name, std::string(name_of(location)) + "_index"))
                translate(id, variable, moves[location], base);
    }

    /// It is another grid now, to which the old one's data does not fit.
    void describe(const ByLocation<Renumbering>& moves, int base) const {
        std::map<int, const Renumbering*> added;
        Seeded seeded(0);
        check(nc_redef(file_));
        for (const Location location : locations) {
            const std::string name = fmt::format("original_{}_index", name_of(location));
            for (const Index number : moves[location].old_numbers) seeded = seeded.branch(number);
            int id = 0;
            int dimension = 0;
            if (nc_inq_varid(file_, name.c_str(), &id) == NC_NOERR) continue; // and it has moved with the rest
            check(nc_inq_dimid(file_, moves[location].dimension.c_str(), &dimension));
            check(nc_def_var(file_, name.c_str(), NC_INT, 1, &dimension, &id));
            added[id] = &moves[location];
        }
        std::size_t length = 0;
        nc_inq_attlen(file_, NC_GLOBAL, "uuidOfHGrid", &length);
        std::string old_uuid(length, ' ');
        nc_get_att_text(file_, NC_GLOBAL, "uuidOfHGrid", old_uuid.data());
        const std::string uuid = mesh::uuid_of(seeded.branch(old_uuid));
        check(nc_put_att_text(file_, NC_GLOBAL, "uuidOfHGrid", uuid.size(), uuid.data()));
        // Tools fetch a published grid by these. A file may have neither.
        for (const char* name : {"ICON_grid_file_uri", "number_of_grid_used"}) nc_del_att(file_, NC_GLOBAL, name);
        check(nc_enddef(file_));
        for (const auto& [id, move] : added) {
            std::vector<Index> numbers = move->old_numbers;
            for (Index& number : numbers) number += base;
            check(nc_put_var_long(file_, id, numbers.data()));
        }
        check(nc_sync(file_));
    }

private:
    static void check(int status) {
        if (status != NC_NOERR) throw failure("{}", nc_strerror(status));
    }

    static Index volume_of(std::span<const Index> sizes) {
        return std::accumulate(sizes.begin(), sizes.end(), Index{1}, std::multiplies{});
    }

    void reorder(int id, const NetcdfVariable& variable, std::size_t axis, const Renumbering& move) const {
        std::size_t value_bytes = 0;
        check(nc_inq_type(file_, variable.stored_as, nullptr, &value_bytes));
        const std::size_t each = value_bytes * volume_of(std::span(variable.sizes).subspan(axis + 1));
        std::vector<std::byte> before(value_bytes * volume_of(variable.sizes));
        std::vector<std::byte> after(before.size());
        check(nc_get_var(file_, id, before.data()));
        for (std::size_t row = 0; row < before.size(); row += each * move.old_numbers.size())
            for (std::size_t point = 0; point < move.old_numbers.size(); ++point)
                std::copy_n(&before[row + each * move.old_numbers[point]], each, &after[row + each * point]);
        check(nc_put_var(file_, id, after.data()));
    }

    /// What stands for a missing neighbour stays.
    void translate(int id, const NetcdfVariable& variable, const Renumbering& move, int base) const {
        std::vector<double> values(volume_of(variable.sizes));
        check(nc_get_var_double(file_, id, values.data()));
        for (double& value : values)
            if (value >= base && value < static_cast<double>(std::ssize(move.new_numbers) + base))
                value = static_cast<double>(move.new_numbers[static_cast<Index>(value) - base] + base);
        check(nc_put_var_double(file_, id, values.data()));
    }

    int file_ = -1;
};

} // namespace

Index export_renumbered(const std::string& source, const Grid& grid, const std::string& path) {
    namespace fs = std::filesystem;
    const ByLocation<Renumbering> moves = moves_for(source, grid);
    const std::vector<NetcdfVariable> variables = NetcdfReader(source, "grid file").variables();
    Index moved = 0;
    for (const Renumbering& move : moves.items)
        for (Index number = 0; const Index old : move.old_numbers) moved += old != number++ ? 1 : 0;
    try {
        const fs::path target = fs::weakly_canonical(fs::absolute(path));
        if (fs::exists(target) && !fs::is_regular_file(target)) throw bad_input("it is not a regular file");
        const PartialFile partial(target);
        fs::copy_file(source, partial.path());
        fs::permissions(partial.path(), fs::perms::owner_write, fs::perm_options::add);
        if (moved > 0) {
            const OpenCopy copy(partial.path());
            for (const NetcdfVariable& variable : variables) copy.renumber(variable, moves, grid.base);
            copy.describe(moves, grid.base);
        }
        partial.finish();
    } catch (const std::exception&) {
        const Error error = machine::current_error();
        throw Error(error.code(), fmt::format("cannot write '{}': {}", path, error.what()));
    }
    return moved;
}

} // namespace torusbench::mesh
