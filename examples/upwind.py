"""A step of upwind advection as a GT4Py field operator, for bench-import."""

import gt4py.next as gtx
from gt4py.next import neighbor_sum, where

Cell, Edge = gtx.Dimension("Cell"), gtx.Dimension("Edge")
K = gtx.Dimension("K", gtx.DimensionKind.VERTICAL)
E2CDim, C2EDim = (gtx.Dimension(name, gtx.DimensionKind.LOCAL) for name in ("E2C", "C2E"))
E2C = gtx.FieldOffset("E2C", source=Cell, target=(Edge, E2CDim))
C2E = gtx.FieldOffset("C2E", source=Edge, target=(Cell, C2EDim))


@gtx.field_operator
def advect(
    rho: gtx.Field[gtx.Dims[Cell, K], float],
    vn: gtx.Field[gtx.Dims[Edge, K], float],
    geofac_div: gtx.Field[gtx.Dims[Cell, C2EDim], float],
    dtime: float,
) -> gtx.Field[gtx.Dims[Cell, K], float]:
    flux = vn * where(vn > 0.0, rho(E2C[0]), rho(E2C[1]))
    return rho - dtime * neighbor_sum(geofac_div * flux(C2E), axis=C2EDim)
