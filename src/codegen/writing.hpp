#pragma once

#include "codegen/kernel_file.hpp"

#include <set>

// What the writers of C++ and of Fortran share.
namespace torusbench::codegen {

using Fillings = std::map<std::string, std::string>;

/// In `text`, a word in lower case that starts with $ is filled in.
std::string filled(std::string_view text, const Fillings& fillings);
/// By the braces, and without the blank lines that fillings leave within them.
std::string indented_by_braces(const std::string& text);
/// Continues the lines that are too long.
std::string continued(const std::string& text, Language language);
std::string as_comment(const Names& lines, Language language);
/// Where a name stands in a text as a whole word, from `from` on.
std::size_t find_word(std::string_view text, std::string_view name, std::size_t from = 0);

/// Gives a program's names to generated code, changed only where they would collide or be no names there.
class Identifiers {
public:
    explicit Identifiers(Language language) : language_(language) {}

    std::string fresh(const std::string& wish);
    /// A placeholder, which is the same for the same wish and `thing`.
    std::string later(const std::string& wish, const std::string& thing);
    std::string later(const language::Program& program, const Argument& argument, const std::string& wish = "");
    /// With names for the placeholders that differ from all other words of these texts.
    Names resolved(Names texts);

private:
    Language language_;
    std::set<std::string> taken_;
    std::vector<std::pair<std::string, std::string>> wishes_;
};

/// A nest of loops in a kernel file.
struct Routine {
    std::size_t nest;
    std::string name;
    std::vector<Kernel> loops; ///< all with the same arguments
};

/// What follows a kernel file's header.
std::string cxx_routines(const MeshProgram& program, const KernelChoice& choice, const std::vector<Routine>& routines);
std::string fortran_routines(const MeshProgram& program, const KernelChoice& choice,
                             const std::vector<Routine>& routines);

} // namespace torusbench::codegen
