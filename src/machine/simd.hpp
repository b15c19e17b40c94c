#pragma once

#include "machine/vector_unit.hpp"

// One target per build, chosen by the same flags as the plain loops.
#define HWY_COMPILE_ONLY_STATIC
// Without this, x86-64-v3 silently gets SSSE3.
#define HWY_DISABLE_PCLMUL_AES
// SVE vectors have a size and operators only where the build fixes their length. The kernels need nothing of SVE2.
#if defined(__ARM_FEATURE_SVE_BITS) && __ARM_FEATURE_SVE_BITS > 0
#define TORUSBENCH_SVE
#define HWY_DISABLED_TARGETS (HWY_SVE2 | HWY_SVE2_128)
#else
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif
#include <hwy/cache_control.h>
#include <hwy/highway.h>

// It would fall back on NEON without a word.
#if defined(TORUSBENCH_SVE) && HWY_TARGET != HWY_SVE && HWY_TARGET != HWY_SVE_256
#error "This Highway turns SVE off for this compiler. Use GCC or a newer Clang, or leave TORUSBENCH_SVE_BITS empty."
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

/// For the small pieces of kernels, which only pay if their values stay in registers.
#define TORUSBENCH_INLINE [[gnu::always_inline]] inline
#define TORUSBENCH_INLINE_LAMBDA __attribute__((always_inline))
/// Left as a loop, one of a constant count would keep the compiler from vectorising the one around it.
#define TORUSBENCH_UNROLL _Pragma("GCC unroll 64")

namespace torusbench::simd {

namespace hn = hwy::HWY_NAMESPACE;
using machine::Stores;

template <class Real>
using Tag = hn::ScalableTag<Real>;

#ifdef TORUSBENCH_SVE
inline constexpr bool is_sve = true;
using Doubles = svfloat64_t __attribute__((arm_sve_vector_bits(__ARM_FEATURE_SVE_BITS)));
using Floats = svfloat32_t __attribute__((arm_sve_vector_bits(__ARM_FEATURE_SVE_BITS)));
template <class Lanes>
using VectorOf = std::conditional_t<std::is_same_v<hn::TFromD<Lanes>, double>, Doubles, Floats>;
template <class Real>
inline constexpr Index lanes = sizeof(Doubles) / sizeof(Real);
#else
inline constexpr bool is_sve = false;
template <class Lanes>
using VectorOf = hn::Vec<Lanes>;
template <class Real>
inline constexpr Index lanes = hn::MaxLanes(Tag<Real>{});
#endif

template <class Real>
using Vector = VectorOf<Tag<Real>>;

/// Elsewhere, Highway's `Stream` is an ordinary store.
inline constexpr bool has_streaming_stores =
    is_sve || (HWY_ARCH_X86 != 0 && lanes<double> > 1 && HWY_TARGET != HWY_EMU128);

inline const char* target_name() { return hwy::TargetName(HWY_TARGET); }

template <class Real>
TORUSBENCH_INLINE Vector<Real> broadcast(Real value) {
    return hn::Set(Tag<Real>{}, value);
}

template <class Real, class Stored, class Narrow>
TORUSBENCH_INLINE Vector<Real> widened(Narrow stored) {
    if constexpr (std::is_same_v<Real, Stored>)
        return stored;
    else
        return hn::PromoteTo(Tag<Real>{}, stored);
}

/// Widens where `Stored` is narrower than `Real`.
template <class Real, class Stored>
TORUSBENCH_INLINE Vector<Real> load(const Stored* from) {
    return widened<Real, Stored>(hn::LoadU(hn::Rebind<Stored, Tag<Real>>{}, from));
}

/// Joins halves in registers. Left to itself, GCC stores them and loads the whole, which stalls Intel's cores.
template <std::size_t count, class Lanes, class Stored>
TORUSBENCH_INLINE auto gather_lanes(Lanes tag, const Stored* from, const std::int32_t* indices) {
    if constexpr (!is_sve && count * sizeof(Stored) > 16) {
        constexpr hn::Half<Lanes> half;
        return hn::Combine(tag, gather_lanes<count / 2>(half, from, indices + count / 2),
                           gather_lanes<count / 2>(half, from, indices));
    } else {
        std::array<Stored, count> values;
        TORUSBENCH_UNROLL
        for (std::size_t lane = 0; lane < count; ++lane) values[lane] = from[indices[lane]];
        return hn::LoadU(tag, values.data());
    }
}

/// `from[indices[lane]]` in each lane.
template <class Real, class Stored>
TORUSBENCH_INLINE Vector<Real> gather(const Stored* from, const std::int32_t* indices) {
    return widened<Real, Stored>(gather_lanes<lanes<Real>>(hn::Rebind<Stored, Tag<Real>>{}, from, indices));
}

/// For a streaming store, `to` is aligned to the vector.
template <Stores stores, class Real, class Stored>
TORUSBENCH_INLINE void store(Vector<Real> vector, Stored* to) {
    constexpr hn::Rebind<Stored, Tag<Real>> tag;
    const auto stored = [&]() TORUSBENCH_INLINE_LAMBDA {
        if constexpr (std::is_same_v<Real, Stored>)
            return vector;
        else
            return hn::DemoteTo(tag, hn::Vec<Tag<Real>>(vector));
    }();
    // `Stream` writes no fewer than HWY_STREAM_MULTIPLE bytes, even of a shorter vector.
    if constexpr (stores == Stores::streaming && lanes<Real> * sizeof(Stored) >= HWY_STREAM_MULTIPLE)
        hn::Stream(stored, tag, to);
    else
        hn::StoreU(stored, tag, to);
}

/// `count` doubles in as few vectors as hold them, for arithmetic along a short block. The lanes beyond are read and
/// written too.
template <int count>
struct Block {
    using Lanes = hn::CappedTag<double, std::bit_ceil(unsigned{count})>;
    static constexpr Index width = std::min<Index>(hn::MaxLanes(Lanes{}), lanes<double>);
    static constexpr Index vectors = ceil_div(count, width);

    std::array<VectorOf<Lanes>, vectors> parts;

    TORUSBENCH_INLINE static Block product(double factor, const double* from) {
        Block block;
        for (Index n = 0; n < vectors; ++n)
            block.parts[n] =
                VectorOf<Lanes>(hn::Set(Lanes{}, factor)) * VectorOf<Lanes>(hn::LoadU(Lanes{}, from + n * width));
        return block;
    }
    TORUSBENCH_INLINE void operator+=(const Block& other) {
        for (Index n = 0; n < vectors; ++n) parts[n] = parts[n] + other.parts[n];
    }
    TORUSBENCH_INLINE void store(double* to) const {
        for (Index n = 0; n < vectors; ++n) hn::StoreU(parts[n], Lanes{}, to + n * width);
    }
};

using Line = std::array<Vector<double>, cache_line / sizeof(double) / lanes<double>>;

/// Unlike `store`, this streams on NEON too, whose only such store takes two vectors.
template <Stores stores>
TORUSBENCH_INLINE void store_line(const Line& line, double* to) {
#if HWY_ARCH_ARM_A64 && !defined(TORUSBENCH_SVE) && HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SCALAR
    if constexpr (stores == Stores::streaming) {
#ifdef TORUSBENCH_TRACED
        return torusbench_stream(to, line);
#endif
        asm volatile("stnp %q1, %q2, [%0]; stnp %q3, %q4, [%0, 32]"
                     :
                     : "r"(to), "w"(line[0].raw), "w"(line[1].raw), "w"(line[2].raw), "w"(line[3].raw)
                     : "memory");
        return;
    }
#endif
    for (std::size_t part = 0; part < line.size(); ++part) store<stores, double>(line[part], to + part * lanes<double>);
}

/// The first `count` lanes of `low`, and the rest of `high`.
template <class Real>
TORUSBENCH_INLINE Vector<Real> splice(Vector<Real> low, Index count, Vector<Real> high) {
    return hn::IfThenElse(hn::FirstN(Tag<Real>{}, count), low, high);
}

/// For where it matters which of two products the compiler fuses.
TORUSBENCH_INLINE Vector<double> multiply_add(Vector<double> a, Vector<double> b, Vector<double> c) {
    return hn::MulAdd(a, b, c);
}
TORUSBENCH_INLINE double multiply_add(double a, double b, double c) {
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
    return __builtin_fma(a, b, c);
#else
    return a * b + c;
#endif
}

/// For a vector with several uses, which GCC would otherwise load anew for each.
TORUSBENCH_INLINE Vector<double> held_in_register(Vector<double> vector) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
    asm("" : "+v"(vector.raw));
#endif
    return vector;
}

/// `first`, and then all lanes of `vector` but the last.
TORUSBENCH_INLINE Vector<double> shifted_in(double first, Vector<double> vector) {
    constexpr hn::RebindToSigned<Tag<double>> tag;
    const auto before = hn::IndicesFromVec(Tag<double>{}, hn::And(hn::Iota(tag, -1), hn::Set(tag, lanes<double> - 1)));
    return splice<double>(broadcast(first), 1, hn::TableLookupLanes(vector, before));
}

/// 0, 1, 2 and so on.
TORUSBENCH_INLINE Vector<double> lane_numbers() { return hn::Iota(Tag<double>{}, 0); }

/// `below` in the lanes whose `number` is below the bound, and `other` in the rest.
TORUSBENCH_INLINE Vector<double> where_below(Index bound, Vector<double> number, Vector<double> below,
                                             Vector<double> other) {
    return hn::IfThenElse(hn::Lt(number, broadcast(static_cast<double>(bound))), below, other);
}

TORUSBENCH_INLINE Vector<double> larger_size(Vector<double> size, Vector<double> value) {
    return hn::Max(size, hn::Abs(value));
}

TORUSBENCH_INLINE double largest_lane(Vector<double> vector) {
    return hn::GetLane(hn::MaxOfLanes(Tag<double>{}, hn::Vec<Tag<double>>(vector)));
}

TORUSBENCH_INLINE void prefetch(const void* near, Bytes ahead) {
    hwy::Prefetch(static_cast<const char*>(near) + ahead);
}

TORUSBENCH_INLINE void prefetch_to_l2(const void* line) { __builtin_prefetch(line, 0, 2); }

/// Streaming stores are not ordered with others until this.
template <Stores stores>
TORUSBENCH_INLINE void finish_stores() {
    if constexpr (stores == Stores::streaming) hwy::FlushStream();
}

} // namespace torusbench::simd
