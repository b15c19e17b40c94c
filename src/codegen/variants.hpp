#pragma once

#include "base/field.hpp"

#include <array>

namespace torusbench::codegen {

/// How a variant finds a neighbour.
enum class Access {
    table,
    strided,
    hybrid,     ///< strides where the grid is regular, and tables for the rest
    periodic,   ///< strides, with a numbering that wraps
    compressed, ///< a number for each point, into a small table of the neighbours' offsets
    gtfn        ///< a table, through GridTools
};

enum class Traversal { plain, simd, gpu_naive, gpu_kloop };

/// One way to run any mesh program.
struct MeshVariant {
    const char* name;
    Access access;
    Arrangement arrangement;
    Traversal traversal;
    const char* parent; ///< which differs from it in one thing
    const char* change; ///< that thing
    const char* summary;
    bool is_fused = false;

    [[nodiscard]] constexpr bool is_simd() const { return traversal == Traversal::simd; }
    [[nodiscard]] constexpr bool is_on_gpu() const { return traversal >= Traversal::gpu_naive; }
    [[nodiscard]] constexpr bool needs_lattice() const {
        return access == Access::strided || access == Access::periodic;
    }
    [[nodiscard]] constexpr bool has_strides() const { return needs_lattice() || access == Access::hybrid; }
    /// Whether it is ICON's loop on the grid as it is. The others in that layout number the points for strides.
    [[nodiscard]] constexpr bool is_icons() const { return arrangement == Arrangement::nproma && *parent == '\0'; }
    /// Whether it needs the slots in one order all along a row.
    [[nodiscard]] constexpr bool sorts_slots() const {
        return has_strides() || (arrangement == Arrangement::nproma && is_simd());
    }
    /// Whether it is a study of tables that only nabla4 has, in double.
    [[nodiscard]] constexpr bool is_study() const { return access >= Access::periodic; }
};

inline constexpr auto mesh_variants = [] {
    using enum Access;
    using enum Arrangement;
    using enum Traversal;
    // clang-format off
    return std::to_array<MeshVariant>({
        {"unstructured-nproma", table, nproma, plain, "", "",
         "what ICON does today: tables, in blocks of nproma points"},
        {"unstructured-nproma-renumbered", table, nproma, plain, "unstructured-nproma", "renumbering",
         "ICON's loops, on a grid that is numbered in rows"},
        {"structured-nproma", strided, nproma, plain, "unstructured-nproma-renumbered", "strides",
         "strides, in ICON's blocks, plain loops"},
        {"unstructured-nproma-simd", table, nproma, simd, "unstructured-nproma-renumbered", "tuning",
         "tables, in ICON's blocks, tuned"},
        {"structured-nproma-simd", strided, nproma, simd, "unstructured-nproma-simd", "strides",
         "strides, in ICON's blocks, tuned"},
        {"unstructured-ifirst", table, ifirst, plain, "unstructured-nproma", "layout",
         "tables, a level's points together, plain loops"},
        {"structured-ifirst", strided, ifirst, plain, "unstructured-ifirst", "strides",
         "strides, a level's points together, plain loops"},
        {"unstructured-kfirst", table, kfirst, plain, "unstructured-nproma", "layout",
         "tables, a column's levels together, plain loops"},
        {"structured-kfirst", strided, kfirst, plain, "unstructured-kfirst", "strides",
         "strides, a column's levels together, plain loops"},
        {"unstructured-ifirst-simd", table, ifirst, simd, "unstructured-ifirst", "tuning",
         "tables, a level's points together, tuned"},
        {"structured-ifirst-simd", strided, ifirst, simd, "unstructured-ifirst-simd", "strides",
         "strides, a level's points together, tuned"},
        {"unstructured-kfirst-simd", table, kfirst, simd, "unstructured-kfirst", "tuning",
         "tables, a column's levels together, tuned"},
        {"structured-kfirst-simd", strided, kfirst, simd, "unstructured-kfirst-simd", "strides",
         "strides, a column's levels together, tuned"},
        {"unstructured-kfirst-fused", table, kfirst, simd, "unstructured-kfirst-simd", "fusion",
         "tables; one exchange of a deeper halo, then all stages row by row", true},
        {"structured-kfirst-fused", strided, kfirst, simd, "structured-kfirst-simd", "fusion",
         "strides; one exchange of a deeper halo, then all stages row by row", true},
        {"hybrid-nproma-simd", hybrid, nproma, simd, "unstructured-nproma-simd", "strides",
         "strides where any grid is regular, tables elsewhere; ICON's blocks, tuned"},
        {"hybrid-ifirst-simd", hybrid, ifirst, simd, "unstructured-ifirst-simd", "strides",
         "strides where any grid is regular, tables elsewhere; ifirst, tuned"},
        {"hybrid-kfirst-simd", hybrid, kfirst, simd, "unstructured-kfirst-simd", "strides",
         "strides where any grid is regular, tables elsewhere; kfirst, tuned"},
        {"hybrid-kfirst-fused", hybrid, kfirst, simd, "hybrid-kfirst-simd", "fusion",
         "strides where any grid is regular, tables elsewhere; all stages row by row", true},
        {"compressed-ifirst", compressed, ifirst, plain, "unstructured-ifirst", "compression",
         "a number per edge into a small table of offsets, plain loops"},
        {"periodic-ifirst", periodic, ifirst, plain, "structured-ifirst", "wrapping",
         "strides that wrap, no halo; ifirst, plain loops"},
        {"periodic-kfirst", periodic, kfirst, plain, "structured-kfirst", "wrapping",
         "strides that wrap, no halo; kfirst, plain loops"},
        {"gtfn", gtfn, ifirst, plain, "unstructured-ifirst", "GridTools",
         "tables, on the unstructured back end of GridTools' fn"},
        {"unstructured-gpu-naive", table, ifirst, gpu_naive, "", "",
         "tables, on a GPU, a thread per point"},
        {"structured-gpu-naive", strided, ifirst, gpu_naive, "unstructured-gpu-naive", "strides",
         "strides, on a GPU, a thread per point"},
        {"unstructured-gpu-kloop", table, ifirst, gpu_kloop, "unstructured-gpu-naive", "tuning",
         "tables, on a GPU, a thread for several levels"},
        {"structured-gpu-kloop", strided, ifirst, gpu_kloop, "unstructured-gpu-kloop", "strides",
         "strides, on a GPU, a thread for several levels"}});
    // clang-format on
}();

} // namespace torusbench::codegen
