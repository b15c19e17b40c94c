#pragma once

#include "workloads/mesh/inputs.hpp"

#include <span>
#include <string>

namespace torusbench {

struct OutputField {
    Variable variable;
    FieldView field;
    Numbering numbering;
};

/// Writes a case's inputs and outputs in the grid's own numbering. Collective.
void write_field_file(const Communicator& ranks, const std::string& path, const Problem& problem, const Domain& domain,
                      std::span<const Variable> inputs, std::span<const OutputField> outputs);

} // namespace torusbench
