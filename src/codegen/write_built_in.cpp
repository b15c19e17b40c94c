#include "codegen/kernel.hpp"

#include <fstream>
#include <set>
#include <sstream>

// write_built_in FOLDER PIECES: the build runs this, to write all kernels that the built-in programs can ask for.
namespace torusbench::codegen {
namespace {

std::vector<KernelChoice> choices_for(const MeshProgram& program, const MeshVariant& variant) {
    std::vector<KernelChoice> choices;
    const bool has_table_studies =
        program.has_studies && variant.access == Access::table && variant.traversal == Traversal::plain;
    for (const Precision precision : {Precision::all_double, Precision::mixed, Precision::all_single})
        for (const auto& [gaps, has_lattice_slots] : {std::pair{mesh::Gaps::none, true},
                                                      {mesh::Gaps::none, false},
                                                      {mesh::Gaps::at_pentagons, false},
                                                      {mesh::Gaps::at_boundary, false}})
            for (unsigned switches = 0; switches < (has_table_studies && precision == Precision::all_double ? 8 : 2);
                 ++switches)
                if ((gaps == mesh::Gaps::none || !variant.needs_lattice()) &&
                    (precision == Precision::all_double || !variant.is_study()))
                    choices.push_back({&variant,
                                       precision,
                                       gaps,
                                       has_lattice_slots,
                                       (switches & 1U) != 0,
                                       (switches & 2U) != 0,
                                       (switches & 4U) != 0,
                                       {},
                                       !has_lattice_slots});
    // All kernels of a substep would take longer to build than all else. So it gets the usual ones, and ICON's loops,
    // which co-runners need. The others are compiled when a run asks for them.
    if (program.is_substep && variant.arrangement != Arrangement::nproma)
        std::erase_if(choices, [&](const KernelChoice& choice) {
            return variant.is_on_gpu() || choice.precision != Precision::all_double ||
                   (!choice.has_lattice_slots && choice.gaps != mesh::Gaps::at_pentagons);
        });
    return choices;
}

/// One that is unchanged is left alone, so that it is not compiled again.
void write_file(const std::string& path, const std::string& text) {
    std::ostringstream old;
    old << std::ifstream(path).rdbuf();
    if (old.str() != text && !(std::ofstream(path) << text << std::flush)) throw failure("cannot write {}", path);
}

std::string file_with(const std::string& name, const std::string& includes, const std::vector<std::string>& sources) {
    std::string kernels;
    std::string entries;
    for (const std::string& source : sources) {
        kernels += fmt::format("namespace k{:x} {{\n{}}}\n\n", digest_of(source), source);
        entries += fmt::format("    {{0x{0:x}U, k{0:x}::kernel}},\n", digest_of(source));
    }
    return fmt::format(
        "#include \"codegen/built_in.hpp\"\n{}\nnamespace torusbench::kernel {{\nnamespace {{\n\n{}}}\n\n"
        "extern const BuiltIn {}[] = {{\n{}    {{}}}};\n\n}}\n",
        includes, kernels, name, entries);
}

void write_all(const std::string& folder, std::size_t pieces) {
    std::set<std::string> on_cpu;
    std::set<std::string> on_gpu;
    std::set<std::string> with_gtfn;
    for (const BuiltInText& file : built_in_programs()) {
        const MeshProgram program = built_in_program(file);
        for (const MeshVariant& variant : mesh_variants) {
            auto& sources = variant.is_on_gpu() ? on_gpu : variant.access == Access::gtfn ? with_gtfn : on_cpu;
            for (const KernelChoice& choice :
                 program.suits(variant) ? choices_for(program, variant) : std::vector<KernelChoice>{})
                for (const std::vector<Kernel>& of_nest : kernels_of(program, choice))
                    for (const Kernel& kernel : of_nest)
                        for (const std::string& source : kernel.sources)
                            if (!source.empty()) sources.insert(source);
        }
    }

    // By their digests, so that a changed kernel changes one piece or two.
    std::vector<Names> by_piece(pieces);
    for (const std::string& source : on_cpu) by_piece[digest_of(source) % pieces].push_back(source);
    Names names;
    for (const Names& sources : by_piece) {
        const std::string& name = names.emplace_back(fmt::format("on_cpu_{}", names.size()));
        write_file(fmt::format("{}/{}.cpp", folder, name),
                   file_with(name, "#include \"codegen/prelude/vectors.hpp\"\n", sources));
    }
    write_file(folder + "/on_cpu.inc", fmt::format("extern const BuiltIn {}[];\nconst BuiltIn* const on_cpu[]{{{}}};\n",
                                                   join(names, "[], "), join(names)));
    write_file(folder + "/on_gpu.cu",
               file_with("on_gpu", "#include \"codegen/prelude/gpu.hpp\"\n", {on_gpu.begin(), on_gpu.end()}));
    const std::string includes = "#include \"codegen/prelude/functions.hpp\"\n" + gtfn_includes();
    write_file(folder + "/with_gtfn.cpp", file_with("with_gtfn", includes, {with_gtfn.begin(), with_gtfn.end()}));
}

} // namespace
} // namespace torusbench::codegen

int main(int argc, char** argv) try {
    const torusbench::Names arguments(argv, argv + argc);
    torusbench::codegen::write_all(arguments.at(1), std::stoul(arguments.at(2)));
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
