#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace torusbench {

/// Progress as plain lines, since launchers hide whether standard error is a terminal.
class Progress {
public:
    using Clock = std::chrono::steady_clock;

    /// `weights` are the groups' expected durations, in any unit.
    explicit Progress(std::vector<double> weights, Clock::time_point start = Clock::now());

    /// A line, unless the last one was too recent. `share` is how much of the group is done.
    std::optional<std::string> update(std::size_t group, int round, double share, Clock::time_point now = Clock::now());

private:
    std::vector<double> before_; ///< the weight of the groups before each, and then of all
    Clock::time_point start_;
    double next_line_ = 0;
};

} // namespace torusbench
