#include "workloads/mesh/tables.hpp"

#include <map>

namespace torusbench {
namespace {

/// Writes one point's entries in turn.
class RowWriter {
public:
    RowWriter(const FieldView& table, Index number) : table_(table), at_(table.layout.offset(number)) {}

    void put(Index entry) {
        if (table_.type == ValueType::int64)
            table_.as<std::int64_t>()[at_] = entry;
        else
            table_.as<std::int32_t>()[at_] = static_cast<std::int32_t>(entry);
        at_ += table_.layout.level_stride;
    }

private:
    const FieldView& table_;
    Index at_;
};

} // namespace

void fill_tables(const Setup& setup, const Mesh& mesh, std::size_t stage, const StencilArguments& arguments) {
    const int slots = neighbourhoods[setup.recipe.stages[stage].target()].slots;
    const Index nproma = setup.storage.nproma;
    mesh.for_each_table_row(stage, [&](Index number, const NeighbourIds& numbers) {
        RowWriter neighbours(arguments.table, number);
        for (const Index neighbour : std::span(numbers).first(slots)) {
            if (setup.storage.arrangement == Arrangement::nproma) neighbours.put(neighbour % nproma);
            neighbours.put(neighbour / nproma);
        }
        if (!setup.choice.e2ecv) return;
        RowWriter coefficients(arguments.coefficient_table, number);
        for (int slot = 0; slot < slots; ++slot) coefficients.put(arguments.coefficients.layout.offset(number, slot));
    });
}

Index fill_compressed_table(const Mesh& mesh, std::size_t stage, const StencilArguments& arguments) {
    const Layout& layout = arguments.patterns.layout;
    std::map<NeighbourIds, Index> patterns;
    mesh.for_each_table_row(stage, [&](Index number, const NeighbourIds& numbers) {
        if (std::ssize(patterns) > layout.points) return;
        NeighbourIds offsets{};
        for (Index slot = 0; slot < layout.levels; ++slot) offsets[slot] = numbers[slot] - number;
        const auto [pattern, is_new] = patterns.try_emplace(offsets, patterns.size());
        arguments.table.as<std::uint16_t>()[number] = static_cast<std::uint16_t>(pattern->second);
        if (!is_new || pattern->second == layout.points) return;
        RowWriter row(arguments.patterns, pattern->second);
        for (Index slot = 0; slot < layout.levels; ++slot) row.put(offsets[slot]);
    });
    return std::ssize(patterns);
}

Bytes table_bytes(const Setup& setup, const std::vector<Range>& runs, Index patterns) {
    const Stage& first = setup.recipe.stages.front();
    const Bytes row = neighbourhoods[first.target()].slots * bytes_of(ValueType::int32);
    Counts looked_up = setup.computed();
    for (const Range run : runs) looked_up[first.target()] -= run.size();
    Bytes bytes = std::ssize(runs) * Bytes{sizeof(Run)} + patterns * row;
    for (const Array& array : setup.arrays())
        if (const ValueType type = array.shape.type;
            array.location && type != ValueType::float32 && type != ValueType::float64)
            bytes += looked_up[*array.location] * array.shape.layout.levels * bytes_of(type);
    return bytes;
}

} // namespace torusbench
