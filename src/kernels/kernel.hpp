#pragma once

#include "core/case.hpp"
#include "core/field.hpp"
#include "core/region.hpp"

#include <array>
#include <span>
#include <string>
#include <vector>

namespace torusbench {

/// How a variant finds a neighbour.
enum class Access {
    table,
    strided,
    hybrid,     ///< the strided kernel on a region's runs, and the table kernel on the rest
    periodic,   ///< the strided kernel, with a numbering that wraps
    compressed, ///< a number for each point, into a small table of the neighbours' offsets
    gtfn        ///< a table, through GridTools
};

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
    /// With `e2ecv`: where each slot's first coefficient lies, stored like `table`.
    FieldView coefficient_table = {};
    FieldView patterns = {}; ///< kfirst, if the table is compressed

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
    ValueType index = ValueType::int32;
    bool e2ecv = false; ///< the slots' coefficients are found through a table too

    /// Whether it is one of those that exist only as plain loops in double.
    [[nodiscard]] bool is_table_study() const {
        return access == Access::compressed || access == Access::gtfn || index != ValueType::int32 || e2ecv;
    }
};

/// A stencil for code that does not know its type.
struct StencilInfo {
    std::vector<std::vector<Site>> steps; ///< to the neighbours, by the point's kind and by slot
    Index flops = 0;
    std::array<StencilKernel (*)(const KernelChoice&), 3> kernels{}; ///< by arrangement
    /// Turns a point's coefficients into the `folded` that the `simd` kernels take, if they take others.
    void (*fold)(std::span<double>) = nullptr;
    Index folded = 0;
    /// Only nabla4 has these.
    StencilKernel (*table_study)(Arrangement, const KernelChoice&) = nullptr;

    [[nodiscard]] StencilKernel kernel(Arrangement arrangement, const KernelChoice& choice) const {
        if (choice.is_table_study()) return table_study(arrangement, choice);
        return kernels[static_cast<std::size_t>(arrangement)](choice);
    }
};

StencilInfo nabla4_stencil();
StencilInfo interpolate_stencil();
StencilInfo verts2cells_stencil();
StencilInfo smagorinsky_stencil();
StencilInfo wind_update_stencil();

/// Nothing if the build found no GridTools.
StencilKernel nabla4_gtfn_kernel();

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
