#pragma once

#include "core/process.hpp"
#include "core/record.hpp"

#include <istream>

namespace torusbench {

/// Of data, reads and writes together.
struct SimulatedMisses {
    double l1 = 0;
    double last_level = 0;
};

/// The totals of one of Callgrind's output files.
SimulatedMisses misses_in_dump(std::istream& dump);

/// This program, started again under Callgrind as a run of its own. It ends with this object.
class Callgrind {
public:
    /// `setting` is a `NAME=VALUE` for its environment.
    Callgrind(const CacheGeometry& l1, const CacheGeometry& last_level, const Names& arguments,
              const std::string& setting);

    /// Throws if it failed.
    [[nodiscard]] bool has_ended();

    /// Of the dump that it made at this position, from 0.
    [[nodiscard]] SimulatedMisses misses(std::size_t dump) const;

private:
    TemporaryFolder folder_;
    Process process_;
};

} // namespace torusbench
