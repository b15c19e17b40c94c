#include "workloads/file_values.hpp"

#include "core/error.hpp"

#include <cmath>

namespace torusbench {

void check_inputs(const NetcdfReader& file, const NetcdfArray& array, ValueType type, std::span<const double> values,
                  const std::function<std::string(std::size_t)>& position) {
    for (std::size_t n = 0; n < values.size(); ++n)
        if (values[n] == array.fill_value || !std::isfinite(rounded_to(type, values[n])))
            throw bad_input("{} holds {} in {}. Inputs must be finite in the chosen precision, and not the fill value",
                            file.label(), values[n], position(n));
}

std::vector<std::optional<double>> unless_filled(const NetcdfArray& array, std::span<const double> values) {
    std::vector<std::optional<double>> expected;
    for (const double value : values) {
        const bool filled = value == array.fill_value || (std::isnan(value) && std::isnan(array.fill_value));
        expected.push_back(filled ? std::nullopt : std::optional(value));
    }
    return expected;
}

} // namespace torusbench
