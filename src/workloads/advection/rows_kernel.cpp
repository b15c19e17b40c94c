#include "codegen/prelude/functions.hpp"
#include "workloads/advection/formula.hpp"

namespace torusbench::workloads TORUSBENCH_TWIN {
namespace {

template <bool tests>
bool jacobi_rows(const double* from, double* to, Index stride, const Block& points) {
    Index moving = 0;
    const auto [begin, end] = points[0];
    for (Index y = points[1].begin; y < points[1].end; ++y) {
        TORUSBENCH_INDEPENDENT
        for (Index n = y * stride + begin; n < y * stride + end; ++n) {
            to[n] = advected(from[n], from[n - stride], from[n - 1]);
            if constexpr (tests) moving += moves(from[n], to[n]);
        }
    }
    return moving > 0;
}

template <bool tests>
bool gauss_seidel_rows(double* values, Index stride, const Block& points) {
    Index moving = 0;
    const auto [begin, end] = points[0];
    for (Index y = points[1].begin; y < points[1].end; ++y) {
        double left = values[y * stride + begin - 1];
        for (Index n = y * stride + begin; n < y * stride + end; ++n) {
            left = advected(values[n], values[n - stride], left);
            if constexpr (tests) moving += moves(values[n], left);
            values[n] = left;
        }
    }
    return moving > 0;
}

} // namespace

bool advect_rows(const double* from, double* to, Index stride, const Block& points, bool tests) {
    if (from == to) return (tests ? gauss_seidel_rows<true> : gauss_seidel_rows<false>)(to, stride, points);
    return (tests ? jacobi_rows<true> : jacobi_rows<false>)(from, to, stride, points);
}

} // namespace torusbench::workloadsTORUSBENCH_TWIN
