#pragma once

#include "core/field.hpp"
#include "core/text.hpp"
#include "grid/relations.hpp"

#include <string>
#include <vector>

namespace torusbench {

/// An input, an output or an intermediate of a mesh workload, as field files hold it: in rows of points.
struct Variable {
    enum class Shape { field, by_slot, by_point, by_level, scalar };

    std::string name;
    ValueType type = ValueType::float64;
    Shape shape = Shape::field;
    Location location = Location::vertex; ///< if it is on the grid
    double low = -1;                      ///< of seeded values
    double high = 1;
    /// It is 1 or -1, and changes sign when two slots of its point's neighbourhood are swapped.
    bool is_orientation = false;

    [[nodiscard]] bool on_grid() const { return shape != Shape::by_level && shape != Shape::scalar; }

    [[nodiscard]] Index row_count(Index levels) const {
        return shape == Shape::field ? levels : shape == Shape::by_slot ? neighbourhoods[location].slots : 1;
    }
    [[nodiscard]] std::string row_dimension() const {
        return shape == Shape::field ? "level" : shape == Shape::by_slot ? neighbourhoods[location].slot_dimension : "";
    }

    [[nodiscard]] Index point_count(const Counts& counts, Index levels) const {
        return on_grid() ? counts[location] : shape == Shape::by_level ? levels : 1;
    }
    [[nodiscard]] std::string point_dimension() const {
        return on_grid() ? name_of(location) : shape == Shape::by_level ? "level" : "";
    }
};

using Variables = std::vector<Variable>;

/// Fields with a value per point and level.
inline Variables fields_at(Location location, ValueType type, const Names& names) {
    Variables fields;
    for (const std::string& name : names) fields.push_back({name, type, Variable::Shape::field, location});
    return fields;
}

} // namespace torusbench
