#pragma once

#include "core/field.hpp"
#include "stencil/transform.hpp"

#include <optional>

namespace torusbench::stencil {

/// All that decides the generated code. Its constants must fit the type.
struct Design {
    std::string name; ///< the stencil's, or its file's
    const Tree& tree;
    ValueType type;
    std::optional<Transformation> transformation; ///< none for the plain loop nest
};

/// A C++ file with one function, which needs nothing of torusbench.
std::string source_of(const Design& design);

/// What follows that source so that any stencil can be called as an `Entry`.
std::string entry_of(const Design& design);

/// The points that transformed code gives to a thread, so that the same thread can touch them first.
Block thread_block(const Triple& size, Index threads_y, int threads, int thread);

/// `fields` has the inputs and then the outputs, each at its point 0, 0, 0.
using Entry = void(void* const* fields, const Index* size, Index y_stride, Index z_stride, int threads);
inline constexpr const char* entry_name = "torusbench_entry";

} // namespace torusbench::stencil
