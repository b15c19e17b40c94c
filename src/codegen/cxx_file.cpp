#include "base/index.hpp"
#include "codegen/writing.hpp"

#include <cctype>
#include <sstream>

// A kernel file in C++. Its loops are those of traversals.cpp.
namespace torusbench::codegen {
namespace {

constexpr auto cxx_file_text = R"($includes
using Index = long;

$helpers
namespace $space {

using namespace torusbench::kernel;
using Real = $real;

$layout// Consecutive points, from 0 and up to just before the end.
struct Run {
    Index begin;
    Index end;
    const Index* neighbours; // $neighbours
};
$routines
} // namespace $space

// The rest is for bench_mpi.

struct Given {
    void* const* arrays;
    Index levels;
    Index sizes[3];
    Index nproma;
    bool streams;
    Index prefetch;
    const void* upcoming;
};
$entries)";

constexpr auto cxx_entry_text = R"(
extern "C" int $symbol(const Given& given, const $space::Run* runs, Index count) {
    const auto arguments = arguments_$number(given);
$calls    return 0;
}
)";

/// Without the variables that nothing uses within their braces.
std::string without_unused(const std::string& text) {
    Names lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    for (std::size_t n = lines.size(); n-- > 0;) {
        const std::string& line = lines[n];
        const std::size_t indent = line.find_first_not_of(' ');
        const std::size_t end = line.find(" = ");
        const std::size_t start = line.rfind(' ', end - 1) + 1;
        if (end == std::string::npos || !line.ends_with(';') || start <= indent || line.find_first_of("([") < end)
            continue;
        bool is_used = false;
        for (std::size_t later = n + 1;
             !is_used && later < lines.size() && lines[later].find_first_not_of(' ') >= indent; ++later)
            is_used = find_word(lines[later], line.substr(start, end - start)) != std::string::npos;
        if (!is_used) lines.erase(lines.begin() + static_cast<Index>(n));
    }
    return join(lines, "\n") + "\n";
}

/// What a paragraph of the prelude defines. Empty if it must stay in any case.
std::string defined_by(const std::string& paragraph) {
    const auto word_after = [&](std::size_t at) {
        return paragraph.substr(at, paragraph.find_first_of(" (,\n", at) - at);
    };
    for (const std::string_view start : {"\nclass ", "\n#define ", "\nconstexpr bool "})
        if (const std::size_t at = ("\n" + paragraph).find(start);
            at != std::string::npos && paragraph.find("#include") == std::string::npos)
            return word_after(at + start.size() - 1);
    if (paragraph.starts_with("TORUSBENCH_BY_")) return word_after(paragraph.find('(') + 1);
    const std::size_t function = std::min(paragraph.find("TORUSBENCH_FUNCTION "), paragraph.find("[[gnu::noinline]] "));
    if (function == std::string::npos) return "";
    return word_after(paragraph.rfind(' ', paragraph.find('(', function)) + 1);
}

/// As much of the prelude as this code needs.
std::string helpers_for(std::string code, bool has_vectors) {
    Names paragraphs{""};
    std::istringstream stream(prelude("functions") + (has_vectors ? prelude("vectors") : ""));
    bool follows_blank = false;
    for (std::string line; std::getline(stream, line); follows_blank = line.empty()) {
        if (line.empty() || line.starts_with("// NOLINT")) continue;
        const bool is_in_class = line.starts_with(' ') || line == "private:";
        if (!is_in_class && (follows_blank || line.starts_with("TORUSBENCH_BY_"))) paragraphs.emplace_back();
        paragraphs.back() += (is_in_class && follows_blank ? "\n" : "") + line + "\n";
    }
    Names kept;
    for (auto paragraph = paragraphs.rbegin(); paragraph != paragraphs.rend(); ++paragraph) {
        const std::string name = defined_by(*paragraph);
        if (paragraph->empty() || (!name.empty() && find_word(code, name) == std::string::npos)) continue;
        kept.insert(kept.begin(), *paragraph);
        for (const std::string& line : split(*paragraph, '\n')) code += line.substr(0, line.find("//")) + "\n";
    }
    return join(kept, "\n");
}

Names layout_of(const KernelChoice& choice) {
    const Arrangement arrangement = choice.variant->arrangement;
    Names lines;
    if (arrangement == Arrangement::ifirst)
        lines = {"Point p on level k lies at k * stride + p, with the stride of its location. Slots lie like levels."};
    else if (arrangement == Arrangement::kfirst)
        lines = {"Point p on level k lies at p * levels + k, and its slot n at p * slots + n."};
    else
        lines = {
            "Point p on level k lies at (p / nproma * levels + k) * nproma + p % nproma. Slots lie like levels, and a",
            "table has two rows for each: the neighbour's index within its block, and the block."};
    if (arrangement == Arrangement::kfirst || choice.variant->is_simd())
        lines.emplace_back("Loads may reach past a field's ends, so 1 KiB on either side must be readable.");
    if (choice.variant->is_simd()) lines.emplace_back("Arrays and their strides start on a cache line of 64 bytes.");
    return lines;
}

class CxxRoutine {
public:
    CxxRoutine(const MeshProgram& program, const KernelChoice& choice, const Routine& routine, const std::string& space)
        : program_(program), choice_(choice), routine_(routine), loops_(program.schedule.nests[routine.nest].loops),
          space_(space) {}

    /// Its namespace, and its part of the file's end.
    Names texts() {
        std::string members;
        Names values;
        for (const Argument& argument : routine_.loops.front().arguments) {
            const bool is_written = argument.rows > 0 || (argument.kind == Argument::Kind::field &&
                                                          std::ranges::any_of(loops_, [&](const auto& loop) {
                                                              return contains(loop.stores, argument.variable);
                                                          }));
            const std::string type = cxx_type_of(program_.program, choice_, argument, is_written);
            members += fmt::format("    {} {};\n", type, name(argument));
            values.push_back(fmt::format(fmt::runtime(type.ends_with('*') ? "static_cast<{}>(given.arrays[{}])"
                                                                          : "*static_cast<{}*>(given.arrays[{}])"),
                                         type, values.size()));
        }
        std::string entries;
        for (const Entry entry : {Entry::prepare, Entry::tables, Entry::strides})
            if (has_entry(choice_, routine_.loops.front(), entry)) entries += add(entry);
        for (const auto& [own, declaration, value] : std::vector<std::array<std::string, 3>>{
                 {"levels", "Index levels;", "given.levels"},
                 {"sizes", "Index sizes[3]; // the strides on vertices, edges and cells",
                  "{given.sizes[0], given.sizes[1], given.sizes[2]}"},
                 {"nproma", "Index nproma;", "given.nproma"},
                 {"streams", "bool streams; // whether stores go past the caches", "given.streams"},
                 {"prefetch", "Index prefetch; // bytes ahead, or 0", "given.prefetch"},
                 {"upcoming",
                  "const void* upcoming; // what to prefetch for a later call, stored like an output, or null",
                  "given.upcoming"}})
            if (code_.find("arguments." + own) != std::string::npos) {
                members += "    " + declaration + "\n";
                values.push_back(value);
            }
        return identifiers_.resolved(
            {fmt::format("\nnamespace {0} {{\n\nstruct Arguments {{\n{1}}};\n{2}\n}} // namespace {0}\n", routine_.name,
                         members, code_),
             fmt::format("\nstatic {}::{}::Arguments arguments_{}(const Given& given) {{\n    return {{{}}};\n}}\n{}",
                         space_, routine_.name, routine_.nest + 1, join(values, ",\n            "), entries)});
    }

private:
    std::string name(const Argument& argument) { return identifiers_.later(program_.program, argument); }

    Naming naming_of(std::size_t loop) {
        const auto of_term = [this, loop](int term, int copy) -> std::string {
            const auto& names = routine_.loops[loop].formula.names;
            if (!names.contains(term)) return "";
            const auto [variable, slot] = names.at(term);
            const bool is_array = contains(routine_.loops[loop].arguments, Argument{Argument::Kind::field, variable});
            return identifiers_.later(program_.program.variables[variable].name +
                                          (slot < 0 ? "" : fmt::format("_{}", slot)) + (is_array ? "_here" : "") +
                                          (copy == 0 ? "" : fmt::format("_next_{}", copy)),
                                      fmt::format("local {}", variable));
        };
        return {loop, [this](const Argument& argument) { return name(argument); }, of_term};
    }

    /// Adds its loops to the code, and gives its exported function.
    std::string add(Entry entry) {
        const bool has_both = has_entry(choice_, routine_.loops.front(), Entry::tables) &&
                              has_entry(choice_, routine_.loops.front(), Entry::strides);
        std::string calls;
        for (std::size_t n = 0; n < loops_.size(); ++n) {
            const Naming naming = naming_of(n);
            std::string inner = loops_.size() > 1 ? fmt::format("loop_{}", n + 1) : "";
            if (has_both && entry != Entry::prepare)
                inner +=
                    fmt::format("{}with_{}", inner.empty() ? "" : "_", entry == Entry::tables ? "tables" : "strides");
            const std::string source = without_unused(
                entry == Entry::prepare
                    ? preparation(program_, loops_[n], choice_, routine_.loops[n], naming)
                    : traverse(program_, loops_[n], choice_, routine_.loops[n], entry == Entry::strides, &naming));
            code_ +=
                inner.empty() ? source : fmt::format("\nnamespace {0} {{\n{1}\n}} // namespace {0}\n", inner, source);
            calls += fmt::format("    {}::{}::{}{}(arguments, runs, count);\n", space_, routine_.name,
                                 inner.empty() ? "" : inner + "::", entry == Entry::prepare ? "prepare" : "kernel");
        }
        return filled(cxx_entry_text, {{"symbol", symbol_of(routine_.nest, entry)},
                                       {"space", space_},
                                       {"number", std::to_string(routine_.nest + 1)},
                                       {"calls", calls}});
    }

    const MeshProgram& program_;
    const KernelChoice& choice_;
    const Routine& routine_;
    const std::vector<language::Loop>& loops_;
    std::string space_;
    Identifiers identifiers_{Language::cxx};
    std::string code_;
};

} // namespace

std::string cxx_routines(const MeshProgram& program, const KernelChoice& choice, const std::vector<Routine>& routines) {
    const MeshVariant& variant = *choice.variant;
    const std::string space = Identifiers(Language::cxx).fresh(program.name + "_kernels");
    std::string code;
    std::string entries;
    for (const Routine& routine : routines) {
        const Names texts = CxxRoutine(program, choice, routine, space).texts();
        code += continued(texts[0], Language::cxx);
        entries += continued(texts[1], Language::cxx);
    }
    return filled(cxx_file_text,
                  {{"includes", variant.access == Access::gtfn ? gtfn_includes() : ""},
                   {"helpers", helpers_for(code, variant.is_simd())},
                   {"space", space},
                   {"real", cxx_name_of(choice.types().wp)},
                   {"layout", as_comment(layout_of(choice), Language::cxx) + "\n"},
                   {"neighbours", !variant.has_strides() ? "only for strides"
                                  : variant.arrangement != Arrangement::kfirst
                                      ? "the first point's, in the order of the header's tables"
                                      : "of each point of the first vertex, in the order of the header's tables"},
                   {"routines", code},
                   {"entries", entries}})
        .substr(variant.access == Access::gtfn ? 0 : 1);
}

} // namespace torusbench::codegen
