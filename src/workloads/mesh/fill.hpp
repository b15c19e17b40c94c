#pragma once

#include "workloads/mesh/setup.hpp"

namespace torusbench {

/// Writes the owned points of an input field.
void fill_input(const Setup& setup, const Inputs& inputs, const Variable& input, const FieldView& field);

/// Writes the coefficients and the table for all points that a stage computes.
void fill_constants(const Setup& setup, const Inputs& inputs, std::size_t stage, const StencilArguments& arguments);

} // namespace torusbench
