#pragma once

#include "core/field.hpp"
#include "core/numbering.hpp"

#include <string>

namespace torusbench {

/// An input or output of a mesh workload, as field files hold it.
struct Variable {
    enum class Rows { levels, diamond_slots, none };

    std::string name;
    Location location = Location::vertex;
    Rows rows = Rows::levels;
    ValueType type = ValueType::float64;
    double low = -1; ///< of seeded values
    double high = 1;

    [[nodiscard]] Index row_count(Index levels) const {
        return rows == Rows::levels ? levels : rows == Rows::diamond_slots ? 4 : 1;
    }
    [[nodiscard]] std::string row_dimension() const {
        return rows == Rows::levels ? "level" : rows == Rows::diamond_slots ? "no" : "";
    }
};

} // namespace torusbench
