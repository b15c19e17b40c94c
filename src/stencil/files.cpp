#include "core/error.hpp"
#include "core/limits.hpp"
#include "stencil/text.hpp"

#include <fstream>

namespace torusbench::stencil {
namespace {

struct BuiltIn {
    const char* name;
    const char* text;
};

// CMake makes an entry of each file in built-in/.
constexpr auto built_in = std::to_array<BuiltIn>({
#include "built_in_stencils.inc"
});

} // namespace

Names built_in_names() { return names_of(built_in); }

std::string text_of(const std::string& name) {
    for (const BuiltIn& own : built_in)
        if (name == own.name) return own.text;
    std::ifstream file(name, std::ios::binary);
    std::string text(limits::stencil_text + 1, '\0'); // one more, so that the parser sees it is too long
    if (!file || file.read(text.data(), std::ssize(text)).bad())
        throw bad_input("cannot read stencil file '{}': {}. Built in are {}{}", name, system_error_text(),
                        join(built_in_names()), hint(name, built_in_names()));
    text.resize(file.gcount());
    return text;
}

} // namespace torusbench::stencil
