#pragma once

#include "kernels/inline.hpp"
#include "kernels/kernel.hpp"

#include <array>

// A stencil is a type with
//   Gathered, Local, Output   the stored types of its fields
//   Real                      the type of its coefficients and arithmetic
//   steps[kind][slot]         from a point to its neighbours
//   gathered, local, coefficients   how many it has of each
//   apply(at_neighbour, at_point, coefficients)   the formula, for scalars and vectors alike, which loads
//                             its inputs by calling at_neighbour(field, slot) and at_point(field)

namespace torusbench {

template <class Stencil>
inline constexpr int slots_of = static_cast<int>(Stencil::steps[0].size());

template <class Stencil, class V>
using CoefficientsOf = std::array<V, Stencil::coefficients>;

template <class Stencil>
using NeighboursOf = std::array<Index, slots_of<Stencil>>;

/// `{make(0), ..., make(count - 1)}`.
template <int count, class Make>
TORUSBENCH_INLINE auto array_of(Make make) {
    std::array<decltype(make(0)), count> values;
    TORUSBENCH_UNROLL
    for (int n = 0; n < count; ++n) values[n] = make(n);
    return values;
}

/// The arguments with their types. Kernels hold it by value, so that stores cannot seem to change it.
template <class Stencil>
struct Operands {
    using Real = typename Stencil::Real;

    std::array<const typename Stencil::Gathered*, Stencil::gathered> gathered;
    std::array<const typename Stencil::Local*, Stencil::local> local;
    typename Stencil::Output* output;
    const Real* coefficients;
    Index levels;

    explicit Operands(const StencilArguments& arguments)
        : gathered(array_of<Stencil::gathered>(
              [&](int n) { return arguments.gathered[n].as<const typename Stencil::Gathered>(); })),
          local(
              array_of<Stencil::local>([&](int n) { return arguments.local[n].as<const typename Stencil::Local>(); })),
          output(arguments.output.as<typename Stencil::Output>()),
          coefficients(arguments.coefficients.as<const Real>()), levels(arguments.output.layout.levels) {}

    /// The same fields, starting at these offsets.
    [[nodiscard]] Operands moved(Index in_source, Index in_target) const {
        Operands copy = *this;
        for (auto& field : copy.gathered) field += in_source;
        for (auto& field : copy.local) field += in_target;
        copy.output += in_target;
        return copy;
    }

    /// Applies the formula to what `at_neighbour(data, slot)` and `at_point(data)` load from a field's data.
    template <class Weights, class AtNeighbour, class AtPoint>
    TORUSBENCH_INLINE auto evaluate(const Weights& weights, AtNeighbour at_neighbour, AtPoint at_point) const {
        return Stencil::apply([&](int field, int slot)
                                  TORUSBENCH_INLINE_LAMBDA { return at_neighbour(gathered[field], slot); },
                              [&](int field) TORUSBENCH_INLINE_LAMBDA { return at_point(local[field]); }, weights);
    }

    /// The coefficients of one point, which start at `first` and lie `stride` apart.
    [[nodiscard]] TORUSBENCH_INLINE CoefficientsOf<Stencil, Real> coefficients_at(Index first, Index stride) const {
        return array_of<Stencil::coefficients>(
            [&](int n) TORUSBENCH_INLINE_LAMBDA { return coefficients[first + n * stride]; });
    }

    /// One output value. All positions are offsets in their fields; `shift` is added to the neighbours'.
    TORUSBENCH_INLINE void compute(const CoefficientsOf<Stencil, Real>& weights,
                                   const NeighboursOf<Stencil>& neighbours, Index shift, Index at) const {
        output[at] = static_cast<typename Stencil::Output>(evaluate(
            weights,
            [&](const auto* field, int slot)
                TORUSBENCH_INLINE_LAMBDA -> Real { return field[neighbours[slot] + shift]; },
            [&](const auto* field) TORUSBENCH_INLINE_LAMBDA -> Real { return field[at]; }));
    }
};

} // namespace torusbench
