#pragma once

#include "core/case.hpp"
#include "core/field.hpp"
#include "core/region.hpp"

#include <array>
#include <span>
#include <string>
#include <vector>

namespace torusbench {

enum class Access { table, strided };
enum class Arrangement { ifirst, kfirst, nproma };
enum class Stores { normal, streaming };

inline std::string name_of(Stores stores) { return stores == Stores::normal ? "normal" : "streaming"; }

/// What a stencil kernel works on. Fields at the same location have the same number of points.
struct StencilArguments {
    std::vector<FieldView> gathered; ///< read at the neighbours
    std::vector<FieldView> local;    ///< read at the point itself
    std::vector<FieldView> outputs;
    FieldView coefficients; ///< with a "level" per coefficient
    FieldView per_level;    ///< kfirst, with a "point" for each coefficient that depends on the level alone
    FieldView table;        ///< with a "level" per slot; empty for strided access
    Numbering source;       ///< of the gathered fields
    Numbering target;       ///< of all the others
    Bytes prefetch = 0;     ///< how far ahead vector kernels fetch
    /// What a later call will need, stored like a local field. kfirst vector kernels fetch it as they go.
    const void* upcoming = nullptr;

    [[nodiscard]] const Layout& target_layout() const { return outputs.front().layout; }
};

/// Computes all levels of the region's points, and writes nothing else.
using StencilKernel = void (*)(const StencilArguments&, const Region&);

/// The choices that are compiled in.
struct KernelChoice {
    Access access = Access::table;
    bool simd = false;
    Precision precision = Precision::all_double;
    Stores stores = Stores::normal;
    bool loop_exchange = false; ///< for nproma
};

/// A stencil for code that does not know its type.
struct StencilInfo {
    std::vector<std::vector<Site>> steps; ///< to the neighbours, by the point's kind and by slot
    Index flops = 0;
    std::array<StencilKernel (*)(const KernelChoice&), 3> kernels{}; ///< by arrangement
    /// Turns a point's coefficients into the `folded` that the `simd` kernels take, if they take others.
    void (*fold)(std::span<double>) = nullptr;
    Index folded = 0;

    [[nodiscard]] StencilKernel kernel(Arrangement arrangement, const KernelChoice& choice) const {
        return kernels[static_cast<std::size_t>(arrangement)](choice);
    }
};

StencilInfo nabla4_stencil();
StencilInfo interpolate_stencil();
StencilInfo verts2cells_stencil();
StencilInfo smagorinsky_stencil();
StencilInfo wind_update_stencil();

/// What this build's kernels run on.
struct VectorUnit {
    std::string target;
    Bytes width = 0;
    bool has_streaming_stores = false;
    std::string arch;
    std::string flags;
};

VectorUnit vector_unit();

} // namespace torusbench
