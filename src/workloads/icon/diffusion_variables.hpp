#pragma once

#include "workloads/icon/diamond.hpp"
#include "workloads/icon/interpolation.hpp"

namespace torusbench {

/// Diffusion's inputs under ICON's names. The seeded ranges leave `kh` partly clamped at each end.
struct DiffusionVariables {
    using enum Variable::Shape;

    ValueType real;
    Variables vn = fields_at(Location::edge, real, {"vn"});
    Variables interpolation = ptr_coeffs(Location::vertex, real);
    Variables diamond = diamond_coefficients(real);
    Variables dual_normal_vert = normal_variables("dual_normal_vert", real);
    Variable tangent_orientation{"tangent_orientation", real, by_point, Location::edge, -1, 1, true};
    Variable area_edge{"area_edge", real, by_point, Location::edge, 0.5, 1.5};
    Variable diff_multfac_smag{"diff_multfac_smag", real, by_level, {}, 0.1, 0.3};
    Variable smag_offset{"smag_offset", real, scalar, {}, 0.05, 0.15};
    Variable smag_limit{"smag_limit", real, by_level, {}, 0.3, 0.6};
    Variable diff_multfac_vn{"diff_multfac_vn", real, by_level, {}, 0.005, 0.02};
};

Reference diffusion_reference(const DiffusionVariables& variables);

} // namespace torusbench
