"""Operators with each construct that bench-import takes, and some that it must refuse."""

from typing import NamedTuple

import gt4py.next as gtx
from gt4py.next import (
    abs,
    astype,
    broadcast,
    ceil,
    cos,
    exp,
    float32,
    float64,
    floor,
    fmod,
    int32,
    max_over,
    maximum,
    min_over,
    minimum,
    neighbor_sum,
    power,
    sqrt,
    tanh,
    trunc,
    where,
)
from gt4py.next.experimental import as_offset, concat_where

Cell, Edge, Vertex = map(gtx.Dimension, ("Cell", "Edge", "Vertex"))
K = gtx.Dimension("K", kind=gtx.DimensionKind.VERTICAL)
E2CDim, C2EDim, V2EDim, C2E2CDim, ModeDim = (
    gtx.Dimension(name, gtx.DimensionKind.LOCAL) for name in ("E2C", "C2E", "V2E", "C2E2C", "Mode")
)
E2C = gtx.FieldOffset("E2C", source=Cell, target=(Edge, E2CDim))
C2E = gtx.FieldOffset("C2E", source=Edge, target=(Cell, C2EDim))
V2E = gtx.FieldOffset("V2E", source=Edge, target=(Vertex, V2EDim))
C2E2C = gtx.FieldOffset("C2E2C", source=Cell, target=(Cell, C2E2CDim))
Koff = gtx.FieldOffset("Koff", source=K, target=(K,))

Cells = gtx.Field[gtx.Dims[Cell, K], float64]
Edges = gtx.Field[gtx.Dims[Edge, K], float64]
Vertices = gtx.Field[gtx.Dims[Vertex, K], float64]
CellMask = gtx.Field[gtx.Dims[Cell, K], bool]
CellCounts = gtx.Field[gtx.Dims[Cell, K], int32]
Weights = gtx.Field[gtx.Dims[Cell, C2EDim], float64]


class Wind(NamedTuple):
    u: Cells
    v: Cells


@gtx.field_operator
def gradient(scalar: Cells, length: gtx.Field[gtx.Dims[Edge], float64]) -> Edges:
    difference = scalar(E2C[1]) - scalar(E2C[0])
    return difference / length


@gtx.field_operator
def laplacian(
    theta: Cells, length: gtx.Field[gtx.Dims[Edge], float64], weights: Weights, dt: float64
) -> tuple[Cells, Edges]:
    flux = gradient(length=length, scalar=theta * theta)
    theta = theta + dt * neighbor_sum(weights * flux(C2E), axis=C2EDim) - weights[C2EDim(2)]
    return theta, flux


@gtx.field_operator
def around_vertices(vn: Edges) -> Vertices:
    return max_over(vn(V2E), axis=V2EDim) - min_over(vn(V2E), axis=V2EDim) / neighbor_sum(vn(V2E), axis=V2EDim)


@gtx.field_operator
def edges_of_vertex() -> gtx.Field[gtx.Dims[Vertex], float64]:
    return neighbor_sum(broadcast(1.0, (Vertex, V2EDim)), axis=V2EDim)


@gtx.field_operator
def functions(x: Cells, profile: gtx.Field[gtx.Dims[K], float64]) -> Cells:
    y = 4.0 * (x - 1.0)
    steps = floor(y) + 3.0 * ceil(y) + 9.0 * trunc(y)
    return -(x**2.0) + power(x, -profile) - (sqrt(x) - exp(-abs(y))) / (cos(y) + 2.0) * tanh(y) + minimum(steps, 5.0)


@gtx.field_operator
def masks(x: Cells, wet: gtx.Field[gtx.Dims[Cell], bool], n: CellCounts) -> tuple[Cells, CellMask, CellCounts]:
    high = (x > 1.0) & ~wet | (n == 0)
    either = (high ^ wet) & where(x < 1.4, True, False)
    count = astype(4.0 * (x - 1.0), int32) + maximum(n, 0) + astype(either, int32) + abs(n - 6) % 3
    return where(high, astype(n, float64), x), either, count


@gtx.field_operator
def levels(x: Cells, top: int32, last: int32, inner: int32) -> Cells:
    mean = 0.5 * (x(K - 1) + x)
    middle = concat_where((top <= K) & (last > K), mean(K + 1) - mean, 2.0 * x)
    return concat_where(Cell >= inner, middle, x)


@gtx.field_operator
def sloping(x: Cells, y: Cells, up: gtx.Field[gtx.Dims[Edge, E2CDim, K], int32]) -> Edges:
    both = x * y
    return both(E2C[0])(as_offset(Koff, up[E2CDim(0)])) - y(E2C[1])(as_offset(Koff, up[E2CDim(1)] + 1))


@gtx.scan_operator(axis=K, forward=True, init=(0.25, True))
def downwards(state: tuple[float64, bool], x: float64, below: float64) -> tuple[float64, bool]:
    total, is_first = state
    if is_first | (x > 1.3):
        total = 0.5 * total
    return total + x * below, False


@gtx.scan_operator(axis=K, forward=False, init=1.0)
def upwards(state: float64, x: float64) -> float64:
    return 0.5 * state + x if x > 0.7 else x


@gtx.field_operator
def scans(x: Cells) -> Cells:
    return upwards(downwards(x(K - 1), x(K + 1))[0])


@gtx.scan_operator(axis=K, forward=True, init=(0.0, 0.0))
def two_sums(state: tuple[float64, float64], a: float64, b: float64) -> tuple[float64, float64]:
    return state[0] + a, state[1] + b


@gtx.field_operator
def uneven_scan(x: Cells) -> tuple[Cells, Cells]:
    return two_sums(x, x(K + 1))


@gtx.scan_operator(axis=K, forward=True, init=(0.0, 0.0))
def hands_on(state: tuple[float64, float64], x: float64, y: float64) -> tuple[float64, float64]:
    return x, state[0] + state[1] + y


@gtx.field_operator
def scan_of_a_shared_value(a: Cells, b: Cells) -> Cells:
    twice = a * 2.0
    return hands_on(twice, b(K - 1))[1] + twice(K - 1)


@gtx.field_operator
def against_the_offset(x: Cells, n: CellCounts) -> Cells:
    return x(as_offset(Koff, -n)) + x(as_offset(Koff, 1 - n))


@gtx.field_operator
def flags(x: Cells, y: Cells, damps: bool, order: int32, rate: float64) -> Cells:
    if damps & (order > 2):
        x = x - rate * y
    elif order == 1:
        return neighbor_sum(y(C2E2C), axis=C2E2CDim)
    return x if rate > 0.0 else -x


@gtx.field_operator
def turned(wind: Wind) -> Wind:
    return Wind(v=wind.u, u=-wind.v)


@gtx.field_operator
def collections(a: Cells, b: Cells) -> tuple[Cells, Cells]:
    wind = turned(Wind(a, b))
    u, _ = wind
    return where(a > b, (u, wind.v), (b, a))


@gtx.field_operator
def zero() -> Edges:
    return broadcast(0.0, (Edge, K))


@gtx.field_operator
def awkward(k: Cells, W: Cells, w: gtx.Field[gtx.Dims[Cell, K], float32], dθ: Cells) -> Cells:
    out0 = k * W
    return out0 + astype(w, float64) * dθ


@gtx.field_operator
def remainder(x: Cells) -> Cells:
    y = 2.0 * x
    return fmod(y, x)  # refused: the function fmod


@gtx.field_operator
def rounding(x: Cells) -> Cells:
    return astype(astype(x, float32), float64) - x  # refused: a cast to float32 and back


@gtx.field_operator
def quotient(n: CellCounts) -> CellCounts:
    return n / 2  # refused: / of whole numbers


@gtx.field_operator
def modes(
    c: gtx.Field[gtx.Dims[Cell, ModeDim], float64],  # refused: c, for Mode
) -> gtx.Field[gtx.Dims[Cell], float64]:
    return c[ModeDim(0)]


@gtx.field_operator
def sparse(c: Weights) -> Weights:
    return 2.0 * c  # refused: a result that has slots


@gtx.field_operator
def moved_sum(x: Edges, n: CellCounts) -> Cells:
    return neighbor_sum(x(C2E), axis=C2EDim)(as_offset(Koff, n))  # refused: as_offset of anything but


@gtx.scan_operator(axis=K, forward=True, init=0.0)  # refused: a scan whose first levels are not needed
def running_sum(state: float64, x: float64) -> float64:
    return state + x


@gtx.field_operator
def late_scan(x: Cells) -> Cells:
    return concat_where(K > 1, running_sum(x), x)


@gtx.field_operator
def scan_below_the_top(x: Cells) -> Cells:
    return concat_where(K > 1, running_sum(x(Koff[-1])), x)
