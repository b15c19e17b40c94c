#include "fuzz_target.hpp"

#include "core/error.hpp"
#include "stencil/code.hpp"
#include "stencil/text.hpp"

namespace torusbench::stencil {
namespace {

void require(bool condition, const char* what) {
    if (!condition) throw std::logic_error(what);
}

bool is_plain(std::string_view text) {
    return std::ranges::all_of(text, [](char letter) { return letter == '\n' || (letter >= ' ' && letter <= '~'); });
}

void check(std::string_view text) {
    Tree tree;
    try {
        tree = parse(text, "file");
    } catch (const Error& error) {
        const std::string_view message = error.what();
        return require(message.starts_with("file:") && message.find(": expected ") != std::string_view::npos &&
                           is_plain(message),
                       "an error must name its place and what was expected, in plain text");
    }
    require(parse(join(print(tree), "\n"), "printed") == tree, "the printed text must give the same tree");

    const Transformation how{.unroll = {2, 1, 2}, .prefetch = 8, .streaming = true};
    for (const auto& transformation : {std::optional(how), std::optional<Transformation>()}) {
        const std::string source = source_of({std::string(text), tree, ValueType::float64, transformation});
        require(is_plain(source) && source.find('\\') == std::string::npos, "the code must be plain text");
    }
}

} // namespace
} // namespace torusbench::stencil

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    torusbench::stencil::check({reinterpret_cast<const char*>(data), size});
    return 0;
}
