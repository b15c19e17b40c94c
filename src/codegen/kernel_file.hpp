#pragma once

#include "codegen/kernel.hpp"

#include <map>

// A kernel file is a variant of a program as source that stands alone: `--emit` writes it, and `--kernel` measures it.
// It has a routine for each nest of loops. docs/own-kernels.md describes its header.
namespace torusbench::codegen {

/// What a kernel file says of itself.
struct KernelHeader {
    struct Line {
        Index number;
        std::string text;
    };

    Language language = Language::cxx;
    std::string workload;
    const MeshVariant* variant = nullptr;
    Precision precision = Precision::all_double;
    std::map<std::string, std::string> settings = {}; ///< the variant's parameters
    std::vector<std::vector<Line>> routines = {};     ///< each one's heading, and then its arguments

    /// Whether the code rests on this parameter, so that no other value can be run.
    static bool is_fixed(const std::string& parameter);
    /// For any grid that its variant runs on.
    [[nodiscard]] KernelChoice choice() const;
};

/// By the suffix. Throws if it is neither.
Language language_of(const std::string& path);
/// A workload's name, as a header has it.
std::string plain_name(std::string name);

/// `header` needs no routines. Throws if the variant cannot be written in its language.
std::string kernel_file(const MeshProgram& program, const KernelHeader& header);

KernelHeader read_header(std::string_view text, const std::string& path);
/// Each routine's arrays. Throws unless the program has them, in the same stages.
std::vector<Kernel> routines_of(const KernelHeader& header, const MeshProgram& program, const std::string& path);

/// The header's lines for these routines, without the signs of a comment.
Names header_lines(const KernelHeader& header, const MeshProgram& program, const std::vector<Kernel>& routines);
/// What a header calls it.
std::string label_of(const language::Program& program, const Argument& argument);

/// The functions that a routine exports, each a `kernel::Function`.
enum class Entry { tables, strides, prepare };
bool has_entry(const KernelChoice& choice, const Kernel& routine, Entry entry);
std::string symbol_of(std::size_t nest, Entry entry);

} // namespace torusbench::codegen
