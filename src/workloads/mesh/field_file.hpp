#pragma once

#include "parallel/communicator.hpp"
#include "workloads/mesh/fields.hpp"

#include <string>

namespace torusbench {

/// Writes a case's inputs and outputs in the grid's own numbering. Collective.
void write_field_file(const Communicator& ranks, const std::string& path, const Setup& setup, const Fields& fields);

} // namespace torusbench
