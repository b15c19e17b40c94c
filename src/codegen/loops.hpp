#pragma once

// The loops of each variant, which traversals.cpp puts around the statements of any formula. A word that starts with $
// is filled in.
namespace torusbench::codegen::loops {

// What a derived table would hold, from the neighbours `a`, `b` and `c` of one of the edge's cells.
inline constexpr auto chasing_text = R"(
TORUSBENCH_FUNCTION Index far_vertex(Index one_end, Index other_end, Index a, Index b, Index c) {
const Index b_or_c = (b != one_end) & (b != other_end) ? b : c;
return (a != one_end) & (a != other_end) ? a : b_or_c;
}

TORUSBENCH_FUNCTION Index edge_after(Index edge, Index a, Index b, Index after_a, Index after_b, Index after_c) {
const Index after_b_or_c = b == edge ? after_b : after_c;
return a == edge ? after_a : after_b_or_c;
}
)";

inline constexpr auto ifirst_text = R"(
int kernel(const Arguments& arguments, const Run* runs, Index count) {
$opening
for (Index step = 0; step < $levels; ++step) {
const Index k = $level;
$hoisted
for (const Run* run = runs; run != runs + count; ++run) {
const Index first = run->begin;
const Index last = run->end;
$shifts
$points
}
}
return 0;
})";

// ICON's loops. A table has the neighbour's index within its block, and the block.
inline constexpr auto nproma_text = R"(
int kernel(const Arguments& arguments, const Run* runs, Index count) {
$opening
const Index nproma = arguments.nproma;
const Index block_size = nproma * levels;
for (const Run* run = runs; run != runs + count; ++run) {
for (Index start = run->begin / nproma * nproma; start < run->end; start += nproma) {
const Index first = maximum(run->begin, start);
const Index last = minimum(run->end, start + nproma);
$loops
}
}
return 0;
})";

// With strides, a stretch of points ends wherever it or any of its neighbours leaves a block.
inline constexpr auto strided_nproma_text = R"(
int kernel(const Arguments& arguments, const Run* runs, Index count) {
$opening
const Index nproma = arguments.nproma;
for (const Run* run = runs; run != runs + count; ++run) {
$shifts
for (Index first = run->begin, last = 0; first < run->end; first = last) {
const Index start = first / nproma * nproma;
last = minimum(run->end, start + nproma);
$stretches
$loops
}
}
return 0;
})";

// A block's vectors take turns on a few levels, which share the coefficients and hide each other's latency. Where their
// neighbours lie is worked out once for all levels.
inline constexpr auto nproma_simd_text = R"(
constexpr Index lanes = lanes_of<Real>;
constexpr Index together = $copies;

namespace plain {$plain
}

// Some lanes of the vector at point p, with all that is the same on each level.
struct Points {
Index p, first, end;
$members
};

[[gnu::noinline]] void all_levels(const Arguments& arguments, Index start, const Points* vectors, Index count) {
$opening
const Index nproma = arguments.nproma;
const Index ahead = arguments.prefetch;
Index rows[together]{};
for (Index n = 1; n < together; ++n) rows[n] = opaque(n * nproma);
$sweeps
Index done = vectors->p * levels;
for (Index next = 0; next < levels; next += together) {
// The last turn may repeat some levels.
const Index step = minimum(next, levels - together);
const Index k = $level;
for (const Points* own = vectors; own != vectors + count; ++own, done += together * lanes) {
const Index p = own->p;
const Index column = start * levels + (p - start);
if (ahead != 0) {
$sweeping
for (Index n = 0; n < together && (p - start) * sizeof(Real) % 64 == 0; ++n) {
$prefetches
}
}
$body
if (own->end - own->first == lanes) {
$stores
} else {
$partial_stores
}
}
}
}

int kernel(const Arguments& arguments, const Run* runs, Index count) {
// So few levels would not repay the set-up of each vector.
if (arguments.levels < $fewest) return plain::kernel(arguments, runs, count);
$plain_if_quicker
$opening
const Index nproma = arguments.nproma;
const Index block_size = nproma * levels;
constexpr Index most = sizeof(Points) <= 4096 ? 16 : 4;
Points vectors[most];
Index waiting = 0;
Index start = 0;
for (const Run* run = runs; run != runs + count; ++run) {
$shifts
$starts
for (Index next = run->begin; next < run->end;) {
if (waiting == most || next < start || next >= start + nproma) {
if (waiting > 0) all_levels(arguments, start, vectors, waiting);
waiting = 0;
start = next / nproma * nproma;
}
const Index p = start + ((next - start) & -lanes);
const Index first = next - p;
const Index end = minimum(minimum(run->end, start + nproma) - p, lanes);
if (arguments.prefetch != 0 && (p - start) * sizeof(Real) % 64 == 0) {
$by_point
}
const Index column = start * levels + (p - start);
Points* const own = vectors + waiting++;
own->p = p, own->first = first, own->end = end;
$windows
$hoisted
next = p + end;
}
}
if (waiting > 0) all_levels(arguments, start, vectors, waiting);
if (streams) finish_streaming();
return 0;
})";

inline constexpr auto plain_if_quicker_text = R"(
// The plain loop has vectors too, and only prefetches with whole cache lines beat it.
if (vector_bytes < 64 || (arguments.prefetch == 0 && !arguments.streams)) return plain::kernel(arguments, runs, count);)";

// A scan waits for each level, so several columns are laid side by side in the cache, and go as the lanes of vectors.
// What need not wait is computed first, which leaves fewer values to transpose. The last column fills spare lanes.
inline constexpr auto side_by_side_text = R"(
constexpr Index lanes = lanes_of<Real>;
constexpr bool streams = false;
const Index ahead = arguments.prefetch;
const Index room = (levels + lanes) * 2 * lanes * sizeof(Real);
$scratch
const auto make_ready = [&](Index p, Index n) __attribute__((always_inline)) {
const Index start = p * levels;
$hoisted
for (Index k = 0; k < levels; k += lanes) {
const Index at = start + k;
const Index place = ((k + n % lanes) * 2 + n / lanes) * lanes;
if (ahead != 0 && k * sizeof(Real) % 64 == 0) {
$prefetches
}
$ready
}
};
for (; p < last; p += 2 * lanes) {
const Index count = minimum(last - p, 2 * lanes);
#pragma GCC unroll 1
for (Index n = 0; n < 2 * lanes; ++n) make_ready(p + minimum(n, count - 1), n);
$transposes
for (Index step = 0; step < levels; ++step) {
const Index k = $level;
#pragma GCC unroll 2
for (Index half = 0; half < 2 * lanes; half += lanes) {
$body
}
}
$back
})";

inline constexpr auto points_inside_text = R"(
for (Index step = 0; step < $levels; ++step) {
const Index k = $level;
$hoisted
$points
})";

inline constexpr auto points_text = R"(
TORUSBENCH_INDEPENDENT
for (Index p = first; p < last; ++p) {
$neighbours
$body
})";

inline constexpr auto ranges_of_levels_text = R"(
const auto points = [&]() __attribute__((always_inline)) {$points
};
// A loop for each range of levels, as ICON has. With a branch inside, it would not be vectorised.
$branches)";

inline constexpr auto levels_inside_text = R"(
for (; p < last; ++p) {
$neighbours
$hoisted
$independent
for (Index step = 0; step < $levels; ++step) {
const Index k = $level;
$body
}
})";

// The work on a run is not inlined: the loop out here would crowd its registers, for one access more than for the
// other.
inline constexpr auto kfirst_text = R"(
[[gnu::noinline]] void columns(const Arguments& arguments, const Run* run) {
$opening
const Index last = run->end;
Index p = run->begin;
Index kind = 0;
Index vertex = 0;
$loops
}

int kernel(const Arguments& arguments, const Run* runs, Index count) {
for (const Run* run = runs; run != runs + count; ++run) columns(arguments, run);
return 0;
})";

// Several levels of a vector of points are computed at once, so that coefficients and indices are loaded once for all
// of them. The caller's cache blocks keep those in the L2 for the remaining levels.
inline constexpr auto ifirst_simd_text = R"(
constexpr Index lanes = lanes_of<Real>;

[[gnu::noinline]] void several_levels(const Arguments& arguments, const Run* runs, Index count, Index step) {
$opening
const Index ahead = arguments.prefetch;
const Index k = $level;
for (const Run* run = runs; run != runs + count; ++run) {
const Index end = run->end & -lanes;
$shifts
for (Index p = (run->begin + lanes - 1) & -lanes; p < end; p += lanes) {
if (ahead != 0 && p * sizeof(Real) % 64 == 0) {
$neighbours
#pragma GCC unroll 1
for (Index n = 0; n < $copies; ++n) {
$prefetches
}
}
$several
}
}
}

// For the levels that are left, and for the vectors at a run's ends.
[[gnu::noinline]] void level_by_level(const Arguments& arguments, const Run* run, Index begin, Index end, Index step) {
$opening
$shifts
for (; step < $levels; ++step) {
const Index k = $level;
for (Index p = begin & -lanes; p < end; p += lanes) {
$single
if (begin <= p && p + lanes <= end) {
$stores
} else {
$partial_stores
}
}
}
}

int kernel(const Arguments& arguments, const Run* runs, Index count) {
const Index levels = arguments.levels;
Index step = 0;
for (; step + $copies <= $levels; step += $copies) several_levels(arguments, runs, count, step);
for (const Run* run = runs; run != runs + count; ++run) {
const Index begin = minimum((run->begin + lanes - 1) & -lanes, run->end);
const Index end = maximum(run->end & -lanes, begin);
if (step < $levels && begin < end) level_by_level(arguments, run, begin, end, step);
if (run->begin < begin) level_by_level(arguments, run, run->begin, begin, 0);
if (end < run->end) level_by_level(arguments, run, end, run->end, 0);
}
if (arguments.streams) finish_streaming();
return 0;
})";

// A run of columns is written as one stream of aligned vectors, whatever the number of levels. A vector that spans two
// columns is computed for each, reading past the column's end, and the halves are spliced.
inline constexpr auto kfirst_simd_text = R"(
constexpr Index lanes = lanes_of<Real>;
constexpr Index line = 64 / sizeof(Real);

template <bool realigns, bool splices>
[[gnu::noinline]] void columns(const Arguments& arguments, const Run* run) {
$opening
const Index ahead = arguments.prefetch;
const Real* const upcoming = static_cast<const Real*>(arguments.upcoming);
const bool prefetches = ahead != 0 || upcoming != nullptr;
const Index run_start = run->begin * levels;
const Index last = run->end;
$unfinished
Index kind = 0;
Index vertex = 0;
for (Index p = run->begin; p < last; ++p) {
$neighbours
const Index start = p * levels;
const Index end = start + levels;
Index at = splices ? start & -lanes : start;
$columns
$hoisted
const auto prefetch = [&]() __attribute__((always_inline)) {
if (upcoming != nullptr) __builtin_prefetch(upcoming + at, 0, 2);
if (ahead == 0) return;
$prefetches
};
const auto whole_lines = [&](bool streams, bool prefetches) __attribute__((always_inline)) {
while (at + line <= end) {
if (prefetches) prefetch();
// Two vectors side by side hide the formula's latency, and share the coefficients.
if constexpr (line > lanes) {
for (Index n = 0; n < line; n += 2 * lanes, at += 2 * lanes) {
$two
}
} else {
$one
at += lanes;
}
}
};
if constexpr (!splices) {
// A copy of the loop without the test, which compilers would leave inside.
prefetches ? whole_lines(false, true) : whole_lines(false, false);
if (prefetches && at < end) prefetch();
// The next column overwrites what spills into it.
for (; at < end; at += lanes) {
$single
if (at + lanes <= last * levels) {
$plain_stores
} else {
$final_stores
}
}
continue;
}
for (;; at += lanes) {
if (at >= start) {
whole_lines(streams, prefetches);
if (at == end) break;
if (at + lanes >= end) prefetch();
}
$single
if (at < start) {
$splices
} else {
$keeps
}
if (at + lanes > end) break;
if (at >= run_start) {
$stores
} else {
$first_stores
}
}
}
if (const Index at = (last * levels) & -lanes; splices && at < last * levels) {
$last_stores
}
}

template <bool has_one_level>
[[gnu::noinline]] void plain_columns(const Arguments& arguments, const Run* run) {
$opening
const Index last = run->end;
Index p = run->begin;
Index kind = 0;
Index vertex = 0;
{
const Index levels = has_one_level ? 1 : arguments.levels;$plain
}
}

int kernel(const Arguments& arguments, const Run* runs, Index count) {
// Aligned vectors repay their set-up only where columns are long, or are streamed.
const bool is_ragged = arguments.levels % lanes != 0 && arguments.levels > 4 * lanes;
// Where a few wide vectors make a column, the plain loop has less to set up.
const bool is_short = lanes == line && arguments.levels < 40 && !arguments.streams;
for (const Run* run = runs; run != runs + count; ++run) {
if (arguments.levels == 1)
plain_columns<true>(arguments, run);
else if (is_short)
plain_columns<false>(arguments, run);
else if (can_realign && $may_realign && is_ragged)
columns<can_realign && $may_realign, true>(arguments, run);
else if (is_ragged || arguments.streams)
columns<false, true>(arguments, run);
else
columns<false, false>(arguments, run);
}
if (arguments.streams) finish_streaming();
return 0;
})";

// On a tile, y counts the rows of each orientation in turn.
inline constexpr auto gpu_text = R"(
struct Thread {
Task<$arrays, $neighbour_count> arguments;

TORUSBENCH_FUNCTION void operator()(Index x, Index y, Index z) const {
$opening
Index p = arguments.begin + y * arguments.row_pitch + x;
Index step = z * $per_thread;
if (x >= arguments.row_length || p >= arguments.end || step >= $levels) return;
$stretch
const Index steps = minimum<Index>(step + $per_thread, $levels);
const int kind = static_cast<unsigned>(y) % $kinds, row = static_cast<unsigned>(y) / $kinds;
$neighbours
$hoisted
$loops
}
};

int kernel(const Arguments& arguments, const Run* runs, Index count) {
const Index levels = arguments.levels;
for (const Run* run = runs; run != runs + count; ++run) {
const Index places[3]{arguments.row_length, (run->end - run->begin + arguments.row_pitch - 1) / arguments.row_pitch,
($levels + $per_thread - 1) / $per_thread};
if (const int status = launch(Thread{{arguments, *run}}, places, arguments.block)) return status;
}
return 0;
})";

// All threads of a launch take the same branch.
inline constexpr auto gpu_stretch_text = R"(
const int* const stretch = arguments.stretches == nullptr ? nullptr : arguments.stretches + y * $entries;
if (stretch != nullptr && (p = unchanging(stretch) + x) >= unchanging(stretch + 1)) return;)";

inline constexpr auto gpu_loop_text = R"(
#pragma unroll 1
for (; step + $copies <= steps; step += $copies) {
const Index k = $level;
$body
})";

// For one connectivity and one output, in double. The harness has its own threads, so the back end gets none.
inline constexpr auto gtfn_text = R"(
namespace fn = gridtools::fn;
namespace sid = gridtools::sid;
using Horizontal = fn::unstructured::dim::horizontal;
using Vertical = fn::unstructured::dim::vertical;
template <int n>
using Constant = gridtools::integral_constant<int, n>;
struct Through {};
struct Row {};

template <class Second, int location, class T>
auto array_from(T* data, const Arguments& arguments) {
using Strides = typename gridtools::hymap::keys<Horizontal, Second>::template values<Constant<1>, Index>;
return sid::synthetic()
.set<sid::property::origin>(sid::host_device::simple_ptr_holder<T*>{data})
.template set<sid::property::strides>(Strides{Constant<1>{}, arguments.sizes[location]})
.template set<sid::property::strides_kind, gridtools::meta::list<Second, Constant<location>>>();
}

struct Stage {
inline constexpr auto operator()() const {
return []($parameters const auto& $coefficients) {
$body
};
}
};

[[gnu::flatten]] int kernel(const Arguments& arguments, const Run* runs, Index count) {
$opening
$arrays
auto rows = array_from<Row, $location>($coefficients, arguments);
const auto table = fn::connectivity<Through>(
fn::sid_neighbor_table::as_neighbor_table<Horizontal, Row, $slots>(array_from<Row, $location>($table, arguments)));
for (const Run* run = runs; run != runs + count; ++run) {
const auto domain = fn::unstructured_domain(std::tuple{int(run->end - run->begin), int(levels)},
std::tuple{int(run->begin), 0}, table);
make_backend(fn::backend::naive_with_threadpool<gridtools::thread_pool::dummy>{}, domain)
.stencil_executor()()$passed.arg(rows).assign(Constant<0>{}, Stage{}$positions).execute();
}
return 0;
})";

inline constexpr auto prepare_text = R"(
// Once, before the kernel and for the same points.
int prepare(const Arguments& arguments, const Run* runs, Index count) {
$opening
const Index nproma = arguments.nproma;
$points
$steps
return 0;
})";

inline constexpr auto prepare_points_text = R"(
for (const Run* run = runs; run != runs + count; ++run) {
for (Index p = run->begin; p < run->end; ++p) {
const Index start = p / nproma * nproma;
const Index lane = p % lanes_of<Real>;
$body
}
})";

} // namespace torusbench::codegen::loops
