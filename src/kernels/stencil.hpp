#pragma once

#include "kernels/inline.hpp"
#include "kernels/kernel.hpp"

#include <array>
#include <cmath>
#include <concepts>

// A stencil is a template over ICON's variable and working precision, `Vp` and `Wp`, with
//   Gathered, Local, Output   the stored types of its fields
//   Real                      the type of its coefficients and arithmetic
//   steps[kind][slot]         from a point to its neighbours
//   gathered, local, outputs, coefficients   how many it has of each
//   apply(in, coefficients)   the formula, for scalars and vectors alike, which gives an array of the outputs. It loads
//                             what it needs by in.neighbour(field, slot), in.point(field) and in.level(coefficient),
//                             and each neighbour once.

namespace torusbench {

template <class Stencil>
inline constexpr int slots_of = static_cast<int>(Stencil::steps[0].size());

template <class Stencil, class V>
using CoefficientsOf = std::array<V, Stencil::coefficients>;

template <class Stencil>
using NeighboursOf = std::array<Index, slots_of<Stencil>>;

/// A stencil with other table entries than 32-bit ones, or whose first `looked_up` coefficients are found through a
/// table with an entry per slot.
template <class Stencil, class Entry, int looked_up>
struct WithTables : Stencil {};

template <class Stencil>
struct TablesOf {
    using Entry = std::int32_t;
    static constexpr int looked_up = 0;
};

template <class Stencil, class OwnEntry, int own_looked_up>
struct TablesOf<WithTables<Stencil, OwnEntry, own_looked_up>> {
    using Entry = OwnEntry;
    static constexpr int looked_up = own_looked_up;
};

template <class Stencil>
using EntryOf = typename TablesOf<Stencil>::Entry;

/// Gives `pick` the stencil with the types of this precision.
template <template <class, class> class Stencil, class Pick>
auto in_precision(Precision precision, Pick pick) {
    if (precision == Precision::all_double) return pick(Stencil<double, double>{});
    return precision == Precision::mixed ? pick(Stencil<float, double>{}) : pick(Stencil<float, float>{});
}

/// `{make(0), ..., make(count - 1)}`.
template <int count, class Make>
TORUSBENCH_INLINE auto array_of(Make make) {
    std::array<decltype(make(0)), count> values;
    TORUSBENCH_UNROLL
    for (int n = 0; n < count; ++n) values[n] = make(n);
    return values;
}

/// `term(0) + ... + term(count - 1)`.
template <int count, class Term>
TORUSBENCH_INLINE auto sum_of(Term term) {
    auto sum = term(0);
    TORUSBENCH_UNROLL
    for (int n = 1; n < count; ++n) sum = sum + term(n);
    return sum;
}

template <std::floating_point Real>
TORUSBENCH_INLINE Real square_root(Real value) {
    return std::sqrt(value);
}

template <std::floating_point Real>
TORUSBENCH_INLINE Real from_zero_to(Real limit, Real value) {
    const Real positive = value > 0 ? value : 0;
    return positive < limit ? positive : limit;
}

template <class Neighbour, class Point, class Level>
struct StencilInputs {
    Neighbour neighbour;
    Point point;
    Level level;
};

template <class Neighbour, class Point, class Level>
StencilInputs(Neighbour, Point, Level) -> StencilInputs<Neighbour, Point, Level>;

/// The arguments with their types. Kernels hold it by value, so that stores cannot seem to change it.
template <class Stencil>
struct Operands {
    using Real = typename Stencil::Real;

    std::array<const typename Stencil::Gathered*, Stencil::gathered> gathered;
    std::array<const typename Stencil::Local*, Stencil::local> local;
    std::array<typename Stencil::Output*, Stencil::outputs> outputs;
    const Real* coefficients;
    const Real* per_level;
    const EntryOf<Stencil>* coefficient_table;
    Index levels;

    explicit Operands(const StencilArguments& arguments)
        : gathered(pointers<decltype(gathered)>(arguments.gathered)), local(pointers<decltype(local)>(arguments.local)),
          outputs(pointers<decltype(outputs)>(arguments.outputs)),
          coefficients(arguments.coefficients.as<const Real>()), per_level(arguments.per_level.as<const Real>()),
          coefficient_table(arguments.coefficient_table.as<const EntryOf<Stencil>>()),
          levels(arguments.target_layout().levels) {}

    /// The same fields, starting at these offsets.
    [[nodiscard]] Operands moved(Index in_source, Index in_target) const {
        Operands copy = *this;
        for (auto& field : copy.gathered) field += in_source;
        for (auto& field : copy.local) field += in_target;
        for (auto& field : copy.outputs) field += in_target;
        return copy;
    }

    /// Applies the formula to what `at_neighbour(data, slot)`, `at_point(data)` and `at_level(data)` load.
    template <class Weights, class AtNeighbour, class AtPoint, class AtLevel>
    TORUSBENCH_INLINE auto evaluate(const Weights& weights, AtNeighbour at_neighbour, AtPoint at_point,
                                    AtLevel at_level) const {
        return Stencil::apply(
            StencilInputs{[&](int field, int slot)
                              TORUSBENCH_INLINE_LAMBDA { return at_neighbour(gathered[field], slot); },
                          [&](int field) TORUSBENCH_INLINE_LAMBDA { return at_point(local[field]); },
                          [&](int n) TORUSBENCH_INLINE_LAMBDA { return at_level(per_level + n * levels); }},
            weights);
    }

    /// The coefficients of one point, which start at `first` and lie `stride` apart. Its entries in the table of
    /// coefficients start at `row`, and lie `row_stride` apart.
    [[nodiscard]] TORUSBENCH_INLINE CoefficientsOf<Stencil, Real>
    coefficients_at(Index first, Index stride, Index row = 0, Index row_stride = 0) const {
        return array_of<Stencil::coefficients>([&](int n) TORUSBENCH_INLINE_LAMBDA {
            if (n >= TablesOf<Stencil>::looked_up) return coefficients[first + n * stride];
            const int slot = n % slots_of<Stencil>;
            return coefficients[coefficient_table[row + slot * row_stride] + (n - slot) * stride];
        });
    }

    /// One point on one level. All positions are offsets in their fields; `shift` is added to the neighbours'.
    TORUSBENCH_INLINE void compute(const CoefficientsOf<Stencil, Real>& weights,
                                   const NeighboursOf<Stencil>& neighbours, Index shift, Index at, Index level) const {
        const auto results = evaluate(
            weights,
            [&](const auto* field, int slot)
                TORUSBENCH_INLINE_LAMBDA -> Real { return field[neighbours[slot] + shift]; },
            [&](const auto* field) TORUSBENCH_INLINE_LAMBDA -> Real { return field[at]; },
            [&](const Real* values) TORUSBENCH_INLINE_LAMBDA { return values[level]; });
        TORUSBENCH_UNROLL
        for (int n = 0; n < Stencil::outputs; ++n) outputs[n][at] = static_cast<typename Stencil::Output>(results[n]);
    }

private:
    template <class Pointers>
    static Pointers pointers(const std::vector<FieldView>& fields) {
        Pointers all{};
        const FieldView* field = fields.data();
        for (auto& pointer : all) pointer = static_cast<typename Pointers::value_type>(field++->data);
        return all;
    }
};

} // namespace torusbench
