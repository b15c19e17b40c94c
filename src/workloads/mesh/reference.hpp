#pragma once

#include "core/sorted_ids.hpp"
#include "workloads/exact.hpp"
#include "workloads/mesh/inputs.hpp"

#include <functional>
#include <vector>

namespace torusbench {

// A reference is the deliberate second copy of a workload's formulas. It goes by the grid's own tables and global
// ids, and does not communicate, so it shares no indexing, halo or coefficient with the kernels.

/// Ascending.
using Ids = std::vector<Index>;

/// A variable on one level, at some ids.
using Row = std::vector<Exact>;

/// Gives a row for each output on a level.
using LevelReference = std::function<std::vector<Row>(Index level)>;

/// Prepares the reference for these points.
using Reference = std::function<LevelReference(const Inputs&, const Domain&, const Ids&)>;

std::vector<Row> read_rows(const Inputs& inputs, const Variables& fields, Index level, const Ids& ids);

/// Where each of `ids` stands among `all`.
std::vector<std::size_t> positions_in(const Ids& all, const Ids& ids);

/// The neighbourhoods of some points.
class Gather {
public:
    Gather(const Domain& domain, Location location, const Ids& points);

    /// All the neighbours, each once. Rows that are gathered from go by these.
    [[nodiscard]] const Ids& ids() const { return ids_.all(); }
    [[nodiscard]] std::size_t points() const { return positions_.size() / slots_; }
    [[nodiscard]] int slots() const { return slots_; }

    [[nodiscard]] bool has(std::size_t point, int slot) const { return positions_[point * slots_ + slot] != missing; }

    /// 0 for a missing neighbour.
    [[nodiscard]] Exact operator()(const Row& row, std::size_t point, int slot) const {
        return has(point, slot) ? row[positions_[point * slots_ + slot]] : Exact{};
    }

private:
    static constexpr auto missing = static_cast<std::size_t>(SortedIds::absent);

    int slots_;
    SortedIds ids_;
    std::vector<std::size_t> positions_;
};

/// A time-constant coefficient at some points.
class Coefficient {
public:
    Coefficient(const Inputs& inputs, const Variable& variable, const Ids& points);

    [[nodiscard]] double operator()(std::size_t point, int slot = 0) const { return slots_[slot][point]; }

private:
    std::vector<std::vector<double>> slots_;
};

} // namespace torusbench
