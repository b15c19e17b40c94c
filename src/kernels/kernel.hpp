#pragma once

#include "core/case.hpp"
#include "core/field.hpp"
#include "core/region.hpp"

#include <string>
#include <vector>

namespace torusbench {

enum class Access { table, strided };
enum class Stores { normal, streaming };

/// What a stencil kernel works on. Fields at the same location have the same number of points.
struct StencilArguments {
    std::vector<FieldView> gathered; ///< read at the neighbours
    std::vector<FieldView> local;    ///< read at the point itself
    FieldView output;
    FieldView coefficients; ///< with a "level" per coefficient
    FieldView table;        ///< with a "level" per slot; empty for strided access
    Numbering source;       ///< of the gathered fields
    Numbering target;       ///< of all the others
    Bytes prefetch = 0;     ///< how far ahead vector kernels fetch
};

/// Computes all levels of the region's points, and writes nothing else.
using StencilKernel = void (*)(const StencilArguments&, const Region&);

/// The choices that are compiled in.
struct KernelChoice {
    Access access = Access::table;
    bool simd = false;
    Precision precision = Precision::all_double;
    Stores stores = Stores::normal;
};

/// What this build's kernels run on.
struct VectorUnit {
    std::string target;
    Bytes width = 0;
    bool has_streaming_stores = false;
};

VectorUnit vector_unit();

} // namespace torusbench
