#pragma once

#include <algorithm>
#include <cmath>

namespace torusbench {

/// A reference's value, with the size of its terms, which rounding errors scale with.
struct Exact {
    double value = 0;
    double terms = 0;

    Exact() = default;
    Exact(double input) : value(input), terms(std::abs(input)) {} // NOLINT(google-explicit-constructor)
    Exact(double result, double of_terms) : value(result), terms(of_terms) {}
};

inline Exact operator+(Exact a, Exact b) { return {a.value + b.value, a.terms + b.terms}; }
inline Exact operator-(Exact a, Exact b) { return {a.value - b.value, a.terms + b.terms}; }
inline Exact operator*(double factor, Exact a) { return {factor * a.value, std::abs(factor) * a.terms}; }

inline Exact operator*(Exact a, Exact b) {
    return {a.value * b.value, std::abs(a.value) * b.terms + std::abs(b.value) * a.terms};
}

inline Exact operator/(Exact a, Exact b) {
    const double quotient = a.value / b.value;
    return {quotient, (a.terms + std::abs(quotient) * b.terms) / std::abs(b.value)};
}

inline Exact length_of(Exact a, Exact b) {
    return {std::sqrt(a.value * a.value + b.value * b.value), a.terms + b.terms};
}

inline Exact clamped(Exact a, double least, double most) {
    return {std::min(std::max(a.value, least), most), std::max(a.terms, std::abs(most))};
}

} // namespace torusbench
