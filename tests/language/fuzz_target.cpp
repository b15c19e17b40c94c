#include "fuzz_target.hpp"
#include "codegen/kernel_file.hpp"
#include "codegen/stencil.hpp"
#include "language/interpreter.hpp"

#include <regex>

namespace torusbench::codegen {
namespace {

void require(bool condition, const char* what) {
    if (!condition) throw std::logic_error(what);
}

bool is_plain(std::string_view text) {
    return std::ranges::all_of(text, [](char letter) { return letter == '\n' || (letter >= ' ' && letter <= '~'); });
}

void check_code(const std::string& source) { require(is_plain(source), "the code must be plain text"); }

void check_stencil(std::string_view text) {
    const Stencil stencil(text, "file");
    const Transformation how{.unroll = {2, 1, 2}, .prefetch = 8, .streaming = true};
    for (const auto& transformation : {std::optional(how), std::optional<Transformation>()})
        check_code(source_of({std::string(text), stencil, ValueType::float64, transformation}));
}

/// The text's length picks the variant, since all would take long.
void check_program(std::string_view text) {
    const MeshProgram own("own", text, "file");
    const MeshVariant& variant = mesh_variants[text.size() % mesh_variants.size()];
    for (const language::Nest& nest : own.suits(variant) ? own.schedule.nests : std::vector<language::Nest>{})
        for (const language::Loop& loop : nest.loops)
            std::ranges::for_each(
                Kernel(own, loop, {&variant, Precision::mixed, mesh::Gaps::at_boundary, false}).sources, check_code);

    const KernelHeader header{variant.traversal == Traversal::plain && variant.access != Access::gtfn &&
                                      (!variant.has_strides() || variant.arrangement != Arrangement::nproma) &&
                                      text.size() % 3 != 0
                                  ? Language::fortran
                                  : Language::cxx,
                              "own", &variant};
    if (own.suits(variant) && !variant.is_on_gpu()) {
        const std::string path = header.language == Language::fortran ? "own.f90" : "own.cpp";
        const std::string file = kernel_file(own, header);
        check_code(file);
        require(routines_of(read_header(file, path), own, path).size() == own.schedule.nests.size(),
                "a kernel file must fit its own program");
    }

    const auto ones = [](std::size_t, Index, std::span<const Index> ids) { return std::vector(ids.size(), 1.0); };
    for (const std::size_t output : own.program.with_role(language::Role::output))
        interpret(own.program, {&output, 1}, std::array<Index, 2>{0, 5},
                  {3, std::bind_front(mesh::neighbours_on, mesh::icon_torus({3, 3})), ones}, {1e-15},
                  [](std::size_t, Index, const language::Row& row) {
                      require(row.values.size() == 2, "each point needs a value");
                  });
}

void check(std::string_view text) try {
    const language::Program program = language::parse(text, "file");
    require(language::parse(join(program.lines, "\n"), "printed").lines == program.lines,
            "the printed text must give the same program");
    program.is_on_mesh ? check_program(text) : check_stencil(text);
} catch (const Error& error) {
    static const std::regex place("file:[0-9]+:[0-9]+: ");
    require(std::regex_search(error.what(), place, std::regex_constants::match_continuous) && is_plain(error.what()),
            "an error must name its place, in plain text");
}

} // namespace
} // namespace torusbench::codegen

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    torusbench::codegen::check({reinterpret_cast<const char*>(data), size});
    return 0;
}
