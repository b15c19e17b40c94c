#pragma once

// The widest vectors of the target, as GCC and Clang have them without any library.

#include "codegen/prelude/arguments.hpp"
#include "codegen/prelude/functions.hpp"

#include <utility>

#if defined(__ARM_FEATURE_SVE_BITS) && __ARM_FEATURE_SVE_BITS > 0
#define TORUSBENCH_SVE_BYTES (__ARM_FEATURE_SVE_BITS / 8)
#include <arm_sve.h>
#endif

namespace torusbench::kernel {

#ifdef TORUSBENCH_SVE_BYTES
constexpr Index vector_bytes = TORUSBENCH_SVE_BYTES;
#elif defined(__AVX512VL__)
constexpr Index vector_bytes = 64;
#elif defined(__AVX2__)
constexpr Index vector_bytes = 32;
#else
constexpr Index vector_bytes = 16;
#endif

template <class Real>
constexpr Index lanes_of = vector_bytes / sizeof(Real);

template <class T, Index bytes>
struct Packed {
    using Type __attribute__((vector_size(bytes))) = T;
    using Unaligned __attribute__((vector_size(bytes), aligned(sizeof(T)))) = T;
};

/// With as many lanes as a vector of `Real` has.
template <class Real, class T = Real>
using VectorOf = typename Packed<T, lanes_of<Real> * sizeof(T)>::Type;

template <class Real>
using MaskOf = decltype(VectorOf<Real>{} < VectorOf<Real>{});

template <class Real>
TORUSBENCH_FUNCTION VectorOf<Real> splat(Real value) {
    return value - VectorOf<Real>{};
}

/// Widens where `T` is narrower.
template <class Real, class T>
TORUSBENCH_FUNCTION VectorOf<Real> load(const T* from) {
    using Stored = typename Packed<T, lanes_of<Real> * sizeof(T)>::Unaligned;
    return __builtin_convertvector(*reinterpret_cast<const Stored*>(from), VectorOf<Real>);
}

template <class Real, class Value, int... lanes>
TORUSBENCH_FUNCTION VectorOf<Real> by_lane(Value value, std::integer_sequence<int, lanes...>) {
    return __builtin_convertvector((VectorOf<Real, decltype(value(0))>{value(lanes)...}), VectorOf<Real>);
}

/// `value(lane)` in each lane.
template <class Real, class Value>
TORUSBENCH_FUNCTION VectorOf<Real> by_lane(Value value) {
    return by_lane<Real>(value, std::make_integer_sequence<int, lanes_of<Real>>{});
}

/// By scalar loads, which on many CPUs are quicker than a gather instruction.
template <class Real, class T>
TORUSBENCH_FUNCTION VectorOf<Real> gather(const T* from, const int* indices) {
    return by_lane<Real>([=](int lane) __attribute__((always_inline)) { return from[indices[lane]]; });
}

/// The first `count` lanes of `low`, and the rest of `high`.
template <class Real, class Count>
TORUSBENCH_FUNCTION VectorOf<Real> splice(VectorOf<Real> low, Count count, VectorOf<Real> high) {
    const auto lanes = by_lane<Real>([](int lane) __attribute__((always_inline)) { return static_cast<Real>(lane); });
    return lanes < splat(static_cast<Real>(count)) ? low : high;
}

template <class Real, class T>
TORUSBENCH_FUNCTION void store(T* to, VectorOf<Real> vector) {
    using Stored = typename Packed<T, lanes_of<Real> * sizeof(T)>::Unaligned;
    *reinterpret_cast<Stored*>(to) = __builtin_convertvector(vector, VectorOf<Real, T>);
}

/// Past the caches where the target can, which saves reading the line first. `to` is aligned to the vector.
template <class Real, class T>
TORUSBENCH_FUNCTION void stream(T* to, VectorOf<Real> vector) {
    using Stored = VectorOf<Real, T>;
    [[maybe_unused]] const auto stored = __builtin_convertvector(vector, Stored);
#ifdef TORUSBENCH_SVE_BYTES
    if constexpr (sizeof(Stored) == vector_bytes) {
        svuint8_t __attribute__((arm_sve_vector_bits(__ARM_FEATURE_SVE_BITS))) bytes;
        __builtin_memcpy(&bytes, &stored, sizeof stored);
        return svstnt1_u8(svptrue_b8(), reinterpret_cast<unsigned char*>(to), bytes);
    }
#elif defined(__SSE2__) && defined(__clang__)
    if constexpr (sizeof(Stored) >= 16) return __builtin_nontemporal_store(stored, reinterpret_cast<Stored*>(to));
#elif defined(__SSE2__)
    using Floats = typename Packed<float, sizeof(Stored)>::Type;
    auto* const floats = reinterpret_cast<float*>(to);
    if constexpr (sizeof(Stored) == 16) return __builtin_ia32_movntps(floats, (Floats)stored);
    if constexpr (sizeof(Stored) == 32) return __builtin_ia32_movntps256(floats, (Floats)stored);
    if constexpr (sizeof(Stored) == 64) return __builtin_ia32_movntps512(floats, (Floats)stored);
#endif
    store<Real>(to, vector);
}

/// Streaming stores are not ordered with others until this.
TORUSBENCH_FUNCTION void finish_streaming() {
#ifdef __SSE2__
    __builtin_ia32_sfence();
#endif
}

/// Writes only the lanes from `first` up to `end`, since the others may be another thread's.
template <class Real, class T>
TORUSBENCH_FUNCTION void store_lanes(T* to, VectorOf<Real> vector, Index first, Index end) {
    T values[lanes_of<Real>];
    store<Real>(values, vector);
#pragma GCC unroll 16
    for (Index lane = 0; lane < lanes_of<Real>; ++lane)
        if (first <= lane && lane < end) to[lane] = values[lane];
}

/// Keeps the compiler from working out each address near it by itself, for which it has too few registers.
template <class T>
TORUSBENCH_FUNCTION T opaque(T value) {
    __asm__("" : "+r"(value));
    return value;
}

/// On x86, GCC would load it again for each use.
template <class Vector>
TORUSBENCH_FUNCTION Vector in_register(Vector vector) {
#ifdef __SSE2__
    __asm__("" : "+v"(vector));
#endif
    return vector;
}

TORUSBENCH_FUNCTION void fetch(const void* near, Index ahead) {
    __builtin_prefetch(static_cast<const char*>(near) + ahead);
}

/// Swaps the squares of `size` lanes that lie off the diagonal, and then all larger ones.
template <int size, class Vector, int... lanes>
TORUSBENCH_FUNCTION void swap_squares(Vector* rows, std::integer_sequence<int, lanes...> all) {
    constexpr int count = sizeof...(lanes);
#pragma GCC unroll 16
    for (int row = 0; row < count; ++row) {
        if ((row & size) != 0) continue;
        const Vector upper = rows[row];
        const Vector lower = rows[row + size];
        rows[row] = __builtin_shufflevector(upper, lower, ((lanes & size) != 0 ? count + lanes - size : lanes)...);
        rows[row + size] =
            __builtin_shufflevector(upper, lower, ((lanes & size) != 0 ? count + lanes : lanes + size)...);
    }
    if constexpr (2 * size < count) swap_squares<2 * size>(rows, all);
}

/// Gives `put(n, vector)` the n-th lanes of all the vectors `get(n)`.
template <class Real, class Get, class Put>
TORUSBENCH_FUNCTION void transpose(Get get, Put put) {
    VectorOf<Real> rows[lanes_of<Real>];
#pragma GCC unroll 16
    for (Index n = 0; n < lanes_of<Real>; ++n) rows[n] = get(n);
    swap_squares<1>(rows, std::make_integer_sequence<int, lanes_of<Real>>{});
#pragma GCC unroll 16
    for (Index n = 0; n < lanes_of<Real>; ++n) put(n, rows[n]);
}

/// Leaves columns side by side, two vectors to a level. Before, each square of lanes holds a piece of a column in a
/// row.
template <class Real>
[[gnu::noinline]] void side_by_side(Real* values, Index levels) {
    constexpr Index lanes = lanes_of<Real>;
    for (Index k = 0; k < levels; k += lanes)
        for (Index half = 0; half < 2; ++half) {
            Real* const square = values + (2 * k + half) * lanes;
            transpose<Real>([=](Index n) { return load<Real>(square + n * 2 * lanes); },
                            [=](Index n, VectorOf<Real> level) { store<Real>(square + n * 2 * lanes, level); });
        }
}

/// The first `count` of the columns that lie side by side.
template <class Real, class T>
[[gnu::noinline]] void into_columns(T* columns, const Real* from, Index count, Index levels) {
    constexpr Index lanes = lanes_of<Real>;
    for (Index first = 0; first < count; first += lanes)
        for (Index k = 0; k < levels; k += lanes)
            transpose<Real>([=](Index n) { return load<Real>(from + (k + n) * 2 * lanes + first); },
                            [=](Index n, VectorOf<Real> column) {
                                if (first + n >= count) return;
                                T* values = columns + (first + n) * levels + k;
                                if (k + lanes <= levels) return store<Real>(values, column);
                                store_lanes<Real>(values, column, 0, levels - k);
                            });
}

// With AVX-512 every unaligned vector spans two cache lines. Joining two aligned ones is quicker from Ice Lake on,
// which VBMI2 tells from Skylake. Clang cannot shuffle by lanes that vary.
#if defined(__AVX512VBMI2__) && !defined(__clang__)
constexpr bool can_realign = true;
#else
constexpr bool can_realign = false;
#endif

/// Counts up from `first`.
template <class Real>
TORUSBENCH_FUNCTION MaskOf<Real> lanes_from(int first) {
    const auto numbers = by_lane<Real>([](int lane) __attribute__((always_inline)) { return static_cast<Real>(lane); });
    return __builtin_convertvector(numbers, MaskOf<Real>) + first;
}

/// Lane n is the `chosen[n]`-th of both vectors' lanes, counted round and round. Only with `can_realign`.
template <class Real>
TORUSBENCH_FUNCTION VectorOf<Real> permute([[maybe_unused]] MaskOf<Real> chosen, [[maybe_unused]] VectorOf<Real> low,
                                           [[maybe_unused]] VectorOf<Real> high) {
#ifdef __clang__
    __builtin_trap();
#else
    return __builtin_shuffle(low, high, chosen);
#endif
}

/// Where the neighbours of a vector of points lie in one slot, in ICON's blocks. In a grid that is numbered in rows,
/// they mostly lie side by side: in one piece, or in two where a block or a row ends. With `can_realign`, pieces also
/// end with each aligned vector, and one permutation joins the first two without a branch.
template <class Real>
class Window {
public:
    /// From ICON's table, for the lanes from `first` up to `end`.
    TORUSBENCH_FUNCTION void look_up(const int* indices, const int* blocks, Index block_size, Index first, Index end) {
        cover([=](Index lane) { return indices[lane] + blocks[lane] * block_size; }, first, end);
    }

    /// For consecutive neighbours from `index` in the block at `block`, of which lane `first` has the first.
    TORUSBENCH_FUNCTION void follow(Index block, Index index, Index nproma, Index block_size, Index first, Index end) {
        const Index split = first + nproma - index;
        const Index start = block + index - first;
        const Index later = block + block_size - split;
        if constexpr (!can_realign) {
            pieces_[0].start = start;
            pieces_[1] = {later, static_cast<Real>(split)};
            further_ = split < end ? 1 : 0;
        } else if (nproma % lanes == 0) {
            pieces_[0].start = (start + first) & -lanes;
            pieces_[1].start = ((split < end ? later : start) + end - 1) & -lanes;
            further_ = 0;
            chosen_ = lanes_from<Real>(static_cast<int>(start - pieces_[0].start));
        } else {
            cover([=](Index lane) { return (lane < split ? start : later) + lane; }, first, end);
        }
    }

    /// A field's vectors on several levels, which lie `apart` from that of `level`.
    template <class T, class... Offsets>
    TORUSBENCH_FUNCTION auto on_levels(const T* level, Offsets... apart) const {
        const T* from = opaque(level + pieces_[0].start);
        struct {
            VectorOf<Real> at[sizeof...(apart)];
        } all{load<Real>(from + apart)...};
        if constexpr (can_realign) {
            from = opaque(level + pieces_[1].start);
            int n = 0;
            ((all.at[n] = permute<Real>(chosen_, all.at[n], load<Real>(from + apart)), ++n), ...);
        }
        if (__builtin_expect(further_ == 0, 1)) return all;
        const Piece* piece = pieces_ + always;
        do {
            from = opaque(level + piece->start);
            int n = 0;
            ((all.at[n] = splice<Real>(all.at[n], piece->first_lane, in_place(load<Real>(from + apart))), ++n), ...);
        } while (++piece != pieces_ + always + further_);
        return all;
    }

    [[nodiscard]] TORUSBENCH_FUNCTION Index at(int lane) const {
        Index start = pieces_[can_realign && (chosen_[lane] & lanes) != 0].start;
        for (Index n = always; n < always + further_ && pieces_[n].first_lane <= static_cast<Real>(lane); ++n)
            start = pieces_[n].start;
        return start + (can_realign ? chosen_[lane] & (lanes - 1) : lane);
    }

private:
    static constexpr int lanes = lanes_of<Real>;
    static constexpr int always = can_realign ? 2 : 1; ///< the pieces that are loaded in any case

    struct Piece {
        Index start; ///< of a vector that has it
        Real first_lane;
    };

    template <class Offset>
    TORUSBENCH_FUNCTION void cover(Offset offset_of, Index first, Index end) {
        const auto start_of = [=](Index lane) {
            return can_realign ? offset_of(lane) & -lanes : offset_of(lane) - lane;
        };
        if constexpr (can_realign) chosen_ = MaskOf<Real>{};
        Index count = 1;
        Index before = pieces_[0].start = start_of(first);
        for (Index lane = first; lane < end; ++lane) {
            const Index own = start_of(lane);
            pieces_[count] = {own, static_cast<Real>(lane)};
            count += own != std::exchange(before, own);
            if constexpr (can_realign) chosen_[lane] = static_cast<int>(offset_of(lane) - own + (count > 1) * lanes);
        }
        further_ = maximum<Index>(count - always, 0);
    }

    [[nodiscard]] TORUSBENCH_FUNCTION VectorOf<Real> in_place(VectorOf<Real> piece) const {
        if constexpr (can_realign) return permute<Real>(chosen_, piece, piece);
        return piece;
    }

    MaskOf<Real> chosen_; ///< each lane's place in its piece, and `lanes` more from the second on
    Index further_;
    Piece pieces_[lanes];
};

/// Fetches a gathered field in the order of memory, as fast as a loop goes through its own points. Its neighbours alone
/// would ask for new blocks in bursts, and wait for each.
class Sweep {
public:
    TORUSBENCH_FUNCTION Sweep(Index own_points, Index points, Index per_vertex, Index nproma, Index levels)
        : rate_((points << bits) / own_points),
          // Three rows, if the part is about square, and a block.
          lead_((static_cast<Index>(3 * square_root(static_cast<double>(points * per_vertex))) + nproma) * levels) {}

    /// When the loop has `done` so many values.
    template <class T>
    TORUSBENCH_FUNCTION void fetch_from(const T* field, Index done, Index values) const {
        const T* const first = field + lead_ + (done * rate_ >> bits);
        for (Index n = 0; n < values; n += 64 / sizeof(T)) fetch(first + n, 0);
    }

private:
    static constexpr int bits = 12;

    Index rate_;
    Index lead_;
};

/// A vector into each of the rows that lie so far from `to`.
template <class Real, class T, class... Vectors>
TORUSBENCH_FUNCTION void store_rows(T* to, const Index* rows, bool streams, Vectors... vectors) {
    to = opaque(to);
    if (streams) return (stream<Real>(to + *rows++, vectors), ...);
    (store<Real>(to + *rows++, vectors), ...);
}

/// Of each vector, the lanes from `first` up to `end`.
template <class Real, class T, class... Vectors>
[[gnu::noinline]] void store_lanes_in_rows(T* to, Index pitch, Index first, Index end, Vectors... vectors) {
    ((store_lanes<Real>(to, vectors, first, end), to += pitch), ...);
}

/// A neighbour's column, `shift` values from the point's own. Its vectors must be loaded in order, and once each.
template <class Real, bool realigns>
class Column {
public:
    TORUSBENCH_FUNCTION Column(const Real* field, Index shift, Index first)
        : from_(field + (realigns ? shift & -lanes : shift)), skipped_(shift & (lanes - 1)),
          kept_(realigns ? load<Real>(from_ + first) : VectorOf<Real>{}) {}

    TORUSBENCH_FUNCTION VectorOf<Real> at(Index offset) {
        if constexpr (realigns) {
            const VectorOf<Real> low = std::exchange(kept_, load<Real>(from_ + offset + lanes));
            return permute<Real>(lanes_from<Real>(skipped_), low, kept_);
        }
        return load<Real>(from_ + offset);
    }

private:
    static constexpr int lanes = lanes_of<Real>;

    const Real* from_;
    int skipped_;
    VectorOf<Real> kept_;
};

} // namespace torusbench::kernel
