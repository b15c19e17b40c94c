#pragma once

#include "kernels/inline.hpp"
#include "kernels/kernel.hpp"

#include <array>

// A stencil is a type with
//   Gathered, Local, Output   the stored types of its fields
//   Real                      the type of its coefficients and arithmetic
//   steps[kind][slot]         from a point to its neighbours
//   gathered, local, coefficients   how many it has of each
//   apply(inputs, coefficients)     the formula, for scalars and vectors alike

namespace torusbench {

template <class Stencil>
inline constexpr int slots_of = static_cast<int>(Stencil::steps[0].size());

/// The field values behind one output, or behind a vector of outputs.
template <class V, int gathered, int slots, int local>
struct StencilInputs {
    std::array<std::array<V, slots>, gathered> at_neighbours;
    std::array<V, local> at_point;
};

template <class Stencil, class V>
using InputsOf = StencilInputs<V, Stencil::gathered, slots_of<Stencil>, Stencil::local>;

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

    /// Applies the formula to what `at_neighbour(field, slot)` and `at_point(field)` load.
    template <class V, class AtNeighbour, class AtPoint>
    TORUSBENCH_INLINE V evaluate(const CoefficientsOf<Stencil, V>& weights, AtNeighbour at_neighbour,
                                 AtPoint at_point) const {
        InputsOf<Stencil, V> inputs;
        TORUSBENCH_UNROLL
        for (int field = 0; field < Stencil::gathered; ++field) {
            TORUSBENCH_UNROLL
            for (int slot = 0; slot < slots_of<Stencil>; ++slot)
                inputs.at_neighbours[field][slot] = at_neighbour(gathered[field], slot);
        }
        TORUSBENCH_UNROLL
        for (int field = 0; field < Stencil::local; ++field) inputs.at_point[field] = at_point(local[field]);
        return Stencil::apply(inputs, weights);
    }

    /// The coefficients of one point, which start at `first` and lie `stride` apart.
    [[nodiscard]] TORUSBENCH_INLINE CoefficientsOf<Stencil, Real> coefficients_at(Index first, Index stride) const {
        return array_of<Stencil::coefficients>(
            [&](int n) TORUSBENCH_INLINE_LAMBDA { return coefficients[first + n * stride]; });
    }

    /// One output value. All positions are offsets in their fields; `shift` is added to the neighbours'.
    TORUSBENCH_INLINE void compute(const CoefficientsOf<Stencil, Real>& weights,
                                   const NeighboursOf<Stencil>& neighbours, Index shift, Index at) const {
        output[at] = static_cast<typename Stencil::Output>(evaluate<Real>(
            weights,
            [&](const auto* field, int slot) TORUSBENCH_INLINE_LAMBDA { return field[neighbours[slot] + shift]; },
            [&](const auto* field) TORUSBENCH_INLINE_LAMBDA { return field[at]; }));
    }
};

} // namespace torusbench
