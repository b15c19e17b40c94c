#pragma once

#include "workloads/mesh/recipe.hpp"

namespace torusbench {

Recipe nabla4_recipe(const RealTypes& types);
Recipe interpolate_recipe(const RealTypes& types);
Recipe verts2cells_recipe(const RealTypes& types);
Recipe diffusion_recipe(const RealTypes& types);

} // namespace torusbench
