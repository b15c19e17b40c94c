#pragma once

#include <cstddef>
#include <span>

namespace torusbench {

/// A figure with its interval.
struct Estimate {
    double value = 0;
    double low = 0;
    double high = 0;
    std::size_t samples = 0;

    /// With fewer than 6 samples, even their whole range holds the median less than 95% of the time.
    [[nodiscard]] bool has_interval() const { return samples >= 6; }

    /// Whether the interval is within 5% of the figure.
    [[nodiscard]] bool precise() const;

    /// For a ratio: whether it is told apart from 1.
    [[nodiscard]] bool differs_from_one() const { return has_interval() && (low > 1 || high < 1); }
};

/// The median with its order-statistic 95% interval. Needs at least one sample.
Estimate median_of(std::span<const double> samples);

/// The interval spans the ratios of the two intervals' ends. That is wider than 95% needs for
/// independent samples, which those of one round are not.
Estimate ratio_of(const Estimate& above, const Estimate& below);

/// The median of the rounds' ratios, for samples that were taken in the same rounds. Drift between rounds cancels.
Estimate paired_ratio(std::span<const double> above, std::span<const double> below, std::size_t rounds);

} // namespace torusbench
