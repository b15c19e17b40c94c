#include "workloads/nabla4/setup.hpp"

#include "kernels/folded.hpp"
#include "kernels/nabla4.hpp"
#include "workloads/nabla4/variables.hpp"

namespace torusbench::nabla4 {

using Stencil = Nabla4<double, double>;

std::vector<FieldShape> Setup::shapes() const {
    const Variables variables(problem.precision);
    const Layout on_vertices = storage.layout(vertices(), problem.levels);
    const Layout on_edges = storage.layout(edges(), problem.levels);
    const Index weights = folded ? Folded<Stencil>::coefficients : Stencil::coefficients;
    const Index per_slot = storage.arrangement == Arrangement::nproma ? 2 : 1;
    const Index table_columns = access == Access::table ? per_slot * slots_of<Stencil> : 0;
    return {{variables.u_vert.type, on_vertices},
            {variables.v_vert.type, on_vertices},
            {variables.z_nabla2_e.type, on_edges},
            {variables.z_nabla4_e2.type, on_edges},
            {variables.wp, storage.coefficient_layout(edges(), weights)},
            {ValueType::int32, storage.layout(edges(), table_columns)}};
}

Traffic Setup::traffic() const {
    const Variables variables(problem.precision);
    const auto bytes = [&](const Variable& variable) {
        return domain->owned(variable.location) * variable.row_count(problem.levels) * bytes_of(variable.type);
    };
    Traffic traffic;
    traffic.points = domain->owned(Location::edge) * problem.levels;
    for (const Variable& input : variables.inputs()) traffic.read += bytes(input);
    traffic.written = bytes(variables.z_nabla4_e2);
    traffic.flops = traffic.points * Stencil::flops;
    return traffic;
}

} // namespace torusbench::nabla4
