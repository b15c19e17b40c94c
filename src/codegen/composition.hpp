#pragma once

#include "codegen/kernel.hpp"

#include <deque>

// Two linear stages are one sum over the points that the second reaches by way of the first. So the first needs no
// ring, and V2E followed by E2C2V becomes one table of 7 vertices.
namespace torusbench::codegen {

/// One loop with the nests that it reads composed into it.
struct Composition {
    /// A field that the sum reads.
    struct Source {
        const mesh::Connectivity* table;         ///< none if it is read only at the point itself
        std::map<std::size_t, Index> first_rows; ///< of its slots' weights among the coefficients, by the store
    };

    language::LinearForm reader;
    std::map<std::size_t, language::LinearForm> producers; ///< by nest
    std::map<std::size_t, Source> sources;                 ///< by variable
    language::Formula formula;

    // What the sources point to.
    std::deque<std::string> names;
    std::deque<mesh::Connectivity> tables;
};

/// By nest. A composed loop is composed no further, since its table would grow faster than its work shrinks.
std::vector<bool> composable_nests(const MeshProgram& program, mesh::Gaps gaps);

/// Null unless the loop reads one of those nests.
std::shared_ptr<const Composition> composition_of(const MeshProgram& program, const language::Loop& loop,
                                                  mesh::Gaps gaps, const std::vector<bool>& is_composed);

/// The terms of a linear form's loads and weights for one of its variables.
const std::map<int, int>& weights_for(const language::LinearForm& form, std::size_t variable);

} // namespace torusbench::codegen
