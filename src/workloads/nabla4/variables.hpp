#pragma once

#include "core/case.hpp"
#include "workloads/variable.hpp"

#include <vector>

namespace torusbench::nabla4 {

/// nabla4's fields under ICON's names, with their types in one precision.
struct Variables {
    explicit Variables(Precision precision)
        : vp(precision == Precision::all_double ? ValueType::float64 : ValueType::float32),
          wp(precision == Precision::all_single ? ValueType::float32 : ValueType::float64) {}

    using Rows = Variable::Rows;

    ValueType vp; ///< ICON's variable precision
    ValueType wp; ///< ICON's working precision
    Variable u_vert{"u_vert", Location::vertex, Rows::levels, vp};
    Variable v_vert{"v_vert", Location::vertex, Rows::levels, vp};
    Variable z_nabla2_e{"z_nabla2_e", Location::edge, Rows::levels, wp};
    Variable primal_normal_vert_v1{"primal_normal_vert_v1", Location::edge, Rows::diamond_slots, wp};
    Variable primal_normal_vert_v2{"primal_normal_vert_v2", Location::edge, Rows::diamond_slots, wp};
    Variable inv_vert_vert_length{"inv_vert_vert_length", Location::edge, Rows::none, wp, 0.5, 1.5};
    Variable inv_primal_edge_length{"inv_primal_edge_length", Location::edge, Rows::none, wp, 0.5, 1.5};
    Variable z_nabla4_e2{"z_nabla4_e2", Location::edge, Rows::levels, vp};

    [[nodiscard]] std::vector<Variable> inputs() const {
        return {u_vert,
                v_vert,
                z_nabla2_e,
                primal_normal_vert_v1,
                primal_normal_vert_v2,
                inv_vert_vert_length,
                inv_primal_edge_length};
    }
};

} // namespace torusbench::nabla4
