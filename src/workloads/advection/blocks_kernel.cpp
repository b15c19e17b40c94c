#include "workloads/advection/formula.hpp"

namespace torusbench::workloads TORUSBENCH_TWIN {
namespace {

using Vector = simd::Vector<double>;
constexpr Index lanes = simd::lanes<double>;
/// Enough to hide the latency from one diagonal to the next.
constexpr Index vectors = lanes >= 8 ? 4 : 8;
constexpr Index line_length = vectors * lanes;
using Line = std::array<Vector, vectors>;

constexpr Index slot_of(Index row) { return row % vectors * lanes + row / vectors; }

TORUSBENCH_INLINE Vector rows_in(Index vector) {
    return simd::lane_numbers() * constant<Vector>(vectors) + constant<Vector>(static_cast<double>(vector));
}

TORUSBENCH_INLINE Line load_line(const double* from) {
    Line line;
    TORUSBENCH_UNROLL
    for (Index n = 0; n < vectors; ++n) line[n] = simd::load<double>(from + n * lanes);
    return line;
}

TORUSBENCH_INLINE void store_line(const Line& line, double* to) {
    TORUSBENCH_UNROLL
    for (Index n = 0; n < vectors; ++n) simd::store<machine::Stores::normal, double>(line[n], to + n * lanes);
}

/// `low` in the rows before `bound`, and `high` in the others.
TORUSBENCH_INLINE Line spliced(const Line& low, Index bound, const Line& high) {
    Line line;
    TORUSBENCH_UNROLL
    for (Index n = 0; n < vectors; ++n) line[n] = simd::where_below(bound, rows_in(n), low[n], high[n]);
    return line;
}

/// The largest change in some rows of the lines that it is shown.
template <bool tests>
struct Change {
    TORUSBENCH_INLINE void add(Range rows, const Line& before, const Line& after) {
        if (!tests) return;
        const Line counted = spliced(spliced(before, rows.begin, after), rows.end, before);
        TORUSBENCH_UNROLL
        for (Index n = 0; n < vectors; ++n) largest = simd::larger_size(largest, counted[n] - before[n]);
    }
    [[nodiscard]] TORUSBENCH_INLINE bool is_large() const {
        return tests && simd::largest_lane(largest) >= advection_tolerance;
    }

    Vector largest = constant<Vector>(0);
};

/// Each row from the one above it in `above`, and from the same one in `left`.
TORUSBENCH_INLINE Line advected_line(const Line& own, double north, const Line& above, const Line& left) {
    Line after;
    after[0] = advected(own[0], simd::shifted_in(north, above[vectors - 1]), left[0]);
    TORUSBENCH_UNROLL
    for (Index n = 1; n < vectors; ++n) after[n] = advected(own[n], above[n - 1], left[n]);
    return after;
}

// The following make one step, and take `visit` by value so that no store can seem to change it.

/// The old column stays in registers, so it needs no second array.
template <bool tests>
bool jacobi_columns(const AdvectionVisit visit) {
    Change<tests> change;
    const Index last = slot_of(visit.height - 1);
    Line left = load_line(visit.west);
    for (Index x = 0; x < visit.width; ++x) {
        double* column = visit.values + x * line_length;
        simd::prefetch_to_l2(visit.next + x * line_length);
        const Line own = load_line(column);
        const Line after = advected_line(own, visit.north[x], own, left);
        visit.north[x] = column[last];
        store_line(after, column);
        change.add({0, visit.height}, own, after);
        left = own;
    }
    store_line(left, visit.west);
    return change.is_large();
}

template <bool tests>
bool gauss_seidel_columns(const AdvectionVisit visit) {
    Index moving = 0;
    const double* left = visit.west;
    for (Index x = 0; x < visit.width; ++x) {
        double* column = visit.values + x * line_length;
        double above = visit.north[x];
        TORUSBENCH_UNROLL
        for (Index row = 0; row < line_length; ++row) {
            if (row == visit.height) break;
            const Index slot = slot_of(row);
            above = advected(column[slot], above, left[slot]);
            if constexpr (tests) moving += moves(column[slot], above);
            column[slot] = above;
        }
        visit.north[x] = above;
        left = column;
    }
    store_line(load_line(left), visit.west);
    return moving > 0;
}

/// A row keeps its value while the diagonal is outside the block: the western one before, and its own last one
/// after.
template <bool tests>
bool gauss_seidel_diagonals(const AdvectionVisit visit) {
    Change<tests> change;
    const Index last = slot_of(visit.height - 1);
    Line previous = load_line(visit.west);
    const auto advance = [&](Range diagonals, bool enters, bool leaves) TORUSBENCH_INLINE_LAMBDA {
        for (Index d = diagonals.begin; d < diagonals.end; ++d) {
            double* diagonal = visit.values + d * line_length;
            simd::prefetch_to_l2(visit.next + d * line_length);
            const Range rows{leaves ? d + 1 - visit.width : 0, enters ? d + 1 : visit.height};
            const Line own = load_line(diagonal);
            Line after = advected_line(own, leaves ? 0 : visit.north[d], previous, previous);
            if (enters) after = spliced(after, rows.end, previous);
            if (leaves) after = spliced(previous, rows.begin, after);
            store_line(after, diagonal);
            if (!enters) visit.north[d + 1 - visit.height] = diagonal[last];
            change.add(rows, own, after);
            previous = after;
        }
    };
    const Index entered = visit.height - 1;
    advance({0, std::min(entered, visit.width)}, true, false);
    advance({visit.width, entered}, true, true);
    advance({entered, visit.width}, false, false);
    advance({std::max(entered, visit.width), visit.width + entered}, false, true);
    store_line(previous, visit.west);
    return change.is_large();
}

template <bool tests>
bool step_block(Solver solver, const AdvectionLayout& layout, const AdvectionVisit& visit) {
    if (solver == Solver::jacobi) return jacobi_columns<tests>(visit);
    return layout.is_diagonal ? gauss_seidel_diagonals<tests>(visit) : gauss_seidel_columns<tests>(visit);
}

} // namespace

#ifndef TORUSBENCH_TRACED
AdvectionLayout::AdvectionLayout(bool by_diagonals) : is_diagonal(by_diagonals), height(line_length) {}

Index AdvectionLayout::at(Index x, Index y) const { return (is_diagonal ? x + y : x) * line_length + slot_of(y); }
#endif

bool advect_block(Solver solver, const AdvectionLayout& layout, const AdvectionVisit& visit) {
    constexpr Index per_cache_line = cache_line / sizeof(double);
    AdvectionVisit step = visit;
    bool moving = false;
    for (Index left = visit.steps - 1; left >= 0; --left, step.north += visit.width, step.west += line_length) {
        // The last steps each fetch one cache line of every line.
        step.next = left * per_cache_line < line_length ? visit.next + left * per_cache_line : visit.values;
        moving =
            visit.tests && left == 0 ? step_block<true>(solver, layout, step) : step_block<false>(solver, layout, step);
    }
    return moving;
}

} // namespace torusbench::workloadsTORUSBENCH_TWIN
