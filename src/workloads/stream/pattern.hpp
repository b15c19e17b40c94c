#pragma once

#include "core/case.hpp"

#include <optional>
#include <utility>

namespace torusbench {

/// What a streaming loop computes: each piece writes the sum of its `reads` lines to its `writes` lines.
struct StreamPattern {
    Index pieces;
    Index reads;
    Index writes;
    Index line; ///< in values

    [[nodiscard]] Index values_read() const { return pieces * reads * line; }
    [[nodiscard]] Index values_written() const { return pieces * writes * line; }

    void fill_input(double* input) const;
    [[nodiscard]] std::optional<std::string> mismatch_in(const double* output) const;
};

/// The fewest reads and writes whose ratio is within 2% of the traffic's.
std::pair<Index, Index> mix_of(const Traffic& traffic);

} // namespace torusbench
