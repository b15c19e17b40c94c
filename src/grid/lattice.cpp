#include "grid/lattice.hpp"

#include "core/error.hpp"
#include "core/limits.hpp"

namespace torusbench {

Lattice icon_torus(Extent extent) {
    if (extent.nx < 3 || extent.ny < 3)
        throw bad_input("{} is too small: a torus needs at least 3 vertices each way", torus_name(extent));
    if (extent.nx > limits::generated_edges / kinds_of(Location::edge) / extent.ny)
        throw bad_input("{} is past the limit of 2^40 edges", torus_name(extent));
    return {extent.nx, extent.ny, icon_shift(extent)};
}

std::string torus_name(Extent extent) { return fmt::format("torus:{}x{}", extent.nx, extent.ny); }

} // namespace torusbench
