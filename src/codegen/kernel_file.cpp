#include "codegen/kernel_file.hpp"

#include "base/case.hpp"
#include "base/index.hpp"
#include "codegen/writing.hpp"

namespace torusbench::codegen {
namespace {

Routine routine_of(const MeshProgram& program, std::size_t nest, const KernelChoice& choice) {
    const std::vector<language::Loop>& loops = program.schedule.nests[nest].loops;
    language::FormulaChoice how{choice.gaps,
                                choice.has_lattice_slots ? language::SlotOrder::of_grid : language::SlotOrder::fixed,
                                choice.precision, choice.variant->is_simd(), true};
    std::vector<Gather> gathers;
    for (const language::Loop& loop : loops)
        for (const language::Read& load : loop.loads)
            if (load.through != nullptr) {
                add_once(gathers, gather_of(program, choice, load));
                add_once(how.sorted, load.through);
            }

    Routine routine{nest, "", {}};
    std::vector<Argument> arguments;
    for (const Gather& gather : gathers) std::ranges::copy(tables_of(choice, gather), std::back_inserter(arguments));
    for (const language::Loop& loop : loops) {
        Kernel& kernel = routine.loops.emplace_back();
        const language::Formula packed = formula_of(program.program, loop, how);
        const language::Formula whole = packed.worked_out(packed.stores);
        kernel.formula = choice.packs() ? packed : whole;
        kernel.gathers = gathers;
        for (const int n : whole.computed)
            if (const auto argument = argument_of(program, choice, whole.terms[n])) add_once(arguments, *argument);
        for (const std::size_t stored : loop.stores) add_once(arguments, {Argument::Kind::field, stored});
        for (const Argument& array : arrays_of_presets(packed, routine.loops.size() - 1))
            if (choice.packs() && array.rows > 0) arguments.push_back(array);
    }
    // The tables keep their order, which is that of a run's neighbours.
    std::ranges::stable_sort(arguments, {}, [&](const Argument& any) {
        const bool is_named = any.kind <= Argument::Kind::constant;
        return std::tuple(!is_named, is_named ? program.program.variables[any.variable].at.line : 0,
                          is_named ? any.variable : 0, is_named ? any.slot : 0);
    });
    for (Kernel& kernel : routine.loops) kernel.arguments = arguments;
    return routine;
}

Names introduction(const MeshProgram& program, const KernelChoice& choice) {
    const MeshVariant& variant = *choice.variant;
    Names lines{
        fmt::format("{} as {}: {}.", plain_name(program.name), variant.name, variant.summary),
        "Edit it as you like, and measure it with bench_mpi --kernel.", "",
        "Call the routines in order. Each computes all levels of the points that it is given, and must write nothing",
        "else. It needs the halos of what it reads at neighbours."};
    if (choice.gaps != mesh::Gaps::none)
        lines.emplace_back(
            "In the place of a missing neighbour, a table names a point of zeros, whose coefficients are 0 too.");
    if (variant.sorts_slots())
        lines.insert(
            lines.end(),
            {"Strides fix the order of the slots. Inputs that have slots come in that order, and an array 'order' has",
             "for each of the grid's slots its place among these, from 0."});
    if (variant.is_fused)
        lines.emplace_back(
            "The routines take turns, a row of the grid at a time. The intermediates are rings of a few rows.");
    lines.insert(
        lines.end(),
        {"", "The header lists the arrays that bench_mpi passes to the functions at the end of this file.", ""});
    return lines;
}

} // namespace

std::string kernel_file(const MeshProgram& program, const KernelHeader& header) {
    const KernelChoice choice = header.choice();
    const bool has_strides_in_blocks =
        header.variant->arrangement == Arrangement::nproma && header.variant->has_strides();
    if (header.language == Language::fortran && (choice.packs() || has_strides_in_blocks))
        throw bad_input("{}{} exists only in C++. Emit a .cpp file, or another variant with plain loops",
                        header.variant->name, choice.has_e2ecv ? " with e2ecv=table" : "");
    const auto& nests = program.schedule.nests;
    Identifiers identifiers(header.language);
    std::vector<Routine> routines;
    std::vector<Kernel> signatures;
    for (std::size_t nest = 0; nest < nests.size(); ++nest) {
        Routine& routine = routines.emplace_back(routine_of(program, nest, choice));
        const bool shares_stage = std::ranges::count(nests, nests[nest].stage, &language::Nest::stage) > 1;
        routine.name = identifiers.fresh(fmt::format("compute_{:.40}_{}", program.schedule.stages[nests[nest].stage],
                                                     shares_stage ? name_of(nests[nest].location) : ""));
        signatures.push_back(routine.loops.front());
    }
    return as_comment(introduction(program, choice), header.language) +
           as_comment(header_lines(header, program, signatures), header.language) + "\n" +
           (header.language == Language::fortran ? fortran_routines : cxx_routines)(program, choice, routines);
}

} // namespace torusbench::codegen
