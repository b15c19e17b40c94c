#pragma once

#include "kernels/inline.hpp"
#include "kernels/kernel.hpp"

// One target per build, chosen by the same flags as the plain loops.
#define HWY_COMPILE_ONLY_STATIC
// Without this, x86-64-v3 silently gets SSSE3.
#define HWY_DISABLE_PCLMUL_AES
// SVE vectors have no size and no operators. Grace's are no wider than its NEON ones.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <array>
#include <cstdint>
#include <type_traits>

namespace torusbench::simd {

namespace hn = hwy::HWY_NAMESPACE;

template <class Real>
using Tag = hn::ScalableTag<Real>;

template <class Real>
using Vector = hn::Vec<Tag<Real>>;

template <class Real>
inline constexpr Index lanes = hn::MaxLanes(Tag<Real>{});

/// Elsewhere, Highway's `Stream` is an ordinary store.
inline constexpr bool has_streaming_stores = HWY_ARCH_X86 != 0 && lanes<double> > 1 && HWY_TARGET != HWY_EMU128;

inline const char* target_name() { return hwy::TargetName(HWY_TARGET); }

template <class Real>
TORUSBENCH_INLINE Vector<Real> broadcast(Real value) {
    return hn::Set(Tag<Real>{}, value);
}

/// Widens where `Stored` is narrower than `Real`.
template <class Real, class Stored>
TORUSBENCH_INLINE Vector<Real> load(const Stored* from) {
    const auto stored = hn::LoadU(hn::Rebind<Stored, Tag<Real>>{}, from);
    if constexpr (std::is_same_v<Real, Stored>)
        return stored;
    else
        return hn::PromoteTo(Tag<Real>{}, stored);
}

template <class Real>
TORUSBENCH_INLINE Vector<Real> square_root(Vector<Real> vector) {
    return hn::Sqrt(vector);
}

template <class Real>
TORUSBENCH_INLINE Vector<Real> from_zero_to(Vector<Real> limit, Vector<Real> vector) {
    return hn::Min(hn::Max(vector, hn::Zero(Tag<Real>{})), limit);
}

/// `from[indices[lane]]` in each lane.
template <class Real, class Stored>
TORUSBENCH_INLINE Vector<Real> gather(const Stored* from, const std::int32_t* indices) {
    alignas(cache_line) std::array<Stored, lanes<Real>> values;
    TORUSBENCH_UNROLL
    for (Index lane = 0; lane < lanes<Real>; ++lane) values[lane] = from[indices[lane]];
    return load<Real>(values.data());
}

/// For a streaming store, `to` is aligned to the vector.
template <Stores stores, class Real, class Stored>
TORUSBENCH_INLINE void store(Vector<Real> vector, Stored* to) {
    constexpr hn::Rebind<Stored, Tag<Real>> tag;
    const auto stored = [&]() TORUSBENCH_INLINE_LAMBDA {
        if constexpr (std::is_same_v<Real, Stored>)
            return vector;
        else
            return hn::DemoteTo(tag, vector);
    }();
    // `Stream` writes no fewer than HWY_STREAM_MULTIPLE bytes, even of a shorter vector.
    if constexpr (stores == Stores::streaming && lanes<Real> * sizeof(Stored) >= HWY_STREAM_MULTIPLE)
        hn::Stream(stored, tag, to);
    else
        hn::StoreU(stored, tag, to);
}

using Line = std::array<Vector<double>, cache_line / sizeof(double) / lanes<double>>;

/// Unlike `store`, this streams on NEON too, whose only such store takes two vectors.
template <Stores stores>
TORUSBENCH_INLINE void store_line(const Line& line, double* to) {
#if HWY_ARCH_ARM_A64 && HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SCALAR
    if constexpr (stores == Stores::streaming) {
        asm volatile("stnp %q1, %q2, [%0]; stnp %q3, %q4, [%0, 32]"
                     :
                     : "r"(to), "w"(line[0].raw), "w"(line[1].raw), "w"(line[2].raw), "w"(line[3].raw)
                     : "memory");
        return;
    }
#endif
    for (std::size_t part = 0; part < line.size(); ++part) store<stores, double>(line[part], to + part * lanes<double>);
}

/// Writes only the given lanes, since the others may be another thread's.
template <class Real, class Stored>
TORUSBENCH_INLINE void store_lanes(Vector<Real> vector, Range chosen, Stored* to) {
    alignas(cache_line) std::array<Stored, lanes<Real>> values;
    store<Stores::normal, Real>(vector, values.data());
    for (Index lane = chosen.begin; lane < chosen.end; ++lane) to[lane] = values[lane];
}

/// The first `count` lanes of `low`, and the rest of `high`.
template <class Real>
TORUSBENCH_INLINE Vector<Real> splice(Vector<Real> low, Index count, Vector<Real> high) {
    return hn::IfThenElse(hn::FirstN(Tag<Real>{}, count), low, high);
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
