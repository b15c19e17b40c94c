#pragma once

#include "core/record.hpp"

#include <sys/types.h>

#include <filesystem>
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
    Callgrind(const Callgrind&) = delete;
    Callgrind& operator=(const Callgrind&) = delete;
    ~Callgrind();

    /// Throws if it failed.
    [[nodiscard]] bool has_ended();

    /// Of the dump that it made at this position, from 0.
    [[nodiscard]] SimulatedMisses misses(std::size_t dump) const;

private:
    std::filesystem::path folder_;
    pid_t child_ = 0;
};

} // namespace torusbench
