#include "workloads/catalogue.hpp"

#include "workloads/advection/workload.hpp"
#include "workloads/halo/workload.hpp"
#include "workloads/icon/recipes.hpp"
#include "workloads/mesh/workload.hpp"
#include "workloads/sparse/workload.hpp"
#include "workloads/stencil/workload.hpp"
#include "workloads/sweep/workload.hpp"

namespace torusbench {

std::vector<Workload> catalogue(const Strategies& strategies) {
    const auto on_mesh = [&](const char* name, RecipeMaker recipe, const char* summary) {
        return mesh_workload(name, summary, recipe, strategies);
    };
    return {on_mesh("nabla4", nabla4_recipe, "ICON's fourth-order diffusion term, on edges"),
            on_mesh("interpolate", interpolate_recipe, "the wind at vertices, from the normal wind on their edges"),
            on_mesh("verts2cells", verts2cells_recipe, "a value per cell, from the wind at its vertices"),
            on_mesh("diffusion", diffusion_recipe,
                    "ICON's horizontal diffusion of the wind: four stages and three exchanges"),
            halo_workload(strategies),
            spmv_workload(strategies),
            stencil_workload(strategies),
            advection_workload(),
            sweep_workload()};
}

} // namespace torusbench
