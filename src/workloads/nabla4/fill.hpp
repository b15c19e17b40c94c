#pragma once

#include "workloads/nabla4/setup.hpp"

#include <span>

namespace torusbench::nabla4 {

/// Writes the owned points of the inputs, the coefficients and the table. `fields` go by `Setup::Field`.
void fill_fields(const Setup& setup, std::span<const FieldView> fields);

} // namespace torusbench::nabla4
