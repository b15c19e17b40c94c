#include "workloads/mesh/reference.hpp"

#include <utility>

namespace torusbench {

std::vector<Row> read_rows(const Inputs& inputs, const Variables& fields, Index level, const Ids& ids) {
    std::vector<Row> rows;
    for (const Variable& field : fields) {
        const auto values = inputs.read(field, level, ids);
        rows.emplace_back(values.begin(), values.end());
    }
    return rows;
}

std::vector<std::size_t> positions_in(const Ids& all, const Ids& ids) {
    std::vector<std::size_t> positions(ids.size());
    std::ranges::transform(ids, positions.begin(),
                           [&](Index id) { return std::ranges::lower_bound(all, id) - all.begin(); });
    return positions;
}

Gather::Gather(const Domain& domain, Location location, const Ids& points) : slots_(neighbourhoods[location].slots) {
    std::vector<Index> by_slot;
    for (const Index point : points) {
        const NeighbourIds neighbours = domain.neighbours(location, point);
        by_slot.insert(by_slot.end(), neighbours.begin(), neighbours.begin() + slots_);
    }
    Ids present = by_slot;
    std::erase(present, no_neighbour);
    ids_ = SortedIds(std::move(present));
    for (const Index id : by_slot) positions_.push_back(ids_.find(id));
}

Coefficient::Coefficient(const Inputs& inputs, const Variable& variable, const Ids& points) {
    for (Index slot = 0; slot < variable.row_count(0); ++slot) slots_.push_back(inputs.read(variable, slot, points));
}

} // namespace torusbench
