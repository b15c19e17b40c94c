#include "codegen/kernel.hpp"

#include "base/index.hpp"
#include "base/limits.hpp"
#include "base/seeded.hpp"
#include "codegen/composition.hpp"

#include <sstream>

namespace torusbench::codegen {
namespace {

// CMake makes an entry of each file.
constexpr auto program_files = std::to_array<BuiltInText>({
#include "programs.inc"
});
constexpr auto stencil_files = std::to_array<BuiltInText>({
#include "cartesian.inc"
});
constexpr auto prelude_files = std::to_array<BuiltInText>({
#include "prelude.inc"
});

language::FormulaChoice formula_choice_for(const KernelChoice& choice) {
    using language::SlotOrder;
    const SlotOrder slots = choice.has_grid_slots()         ? SlotOrder::of_grid
                            : choice.variant->sorts_slots() ? SlotOrder::fixed
                                                            : SlotOrder::any;
    return {choice.gaps, slots, choice.precision, choice.variant->is_simd()};
}

} // namespace

MeshProgram::MeshProgram(std::string own_name, std::string_view text, const std::string& file)
    : name(std::move(own_name)), program(language::parse(text, file)) {
    if (!program.is_on_mesh)
        throw bad_input(
            "{0} declares no input or output, so it is a Cartesian stencil. Run it with --workload stencil --set "
            "stencil={0}",
            file);
    schedule = schedule_of(program);
    const auto fused = extents_of(program, schedule, language::Exchanging::only_inputs);
    const auto depths = mesh::depths_of(fused.regions);
    if (std::ranges::max(depths) > limits::halo_depth)
        throw program.error_at(program.variables[program.with_role(language::Role::output).back()].at,
                               fmt::format("expected the outputs to read at most {} vertices far, through all stages",
                                           limits::halo_depth));
    is_in_ring.resize(program.variables.size());
    nest_of.resize(program.variables.size());
    for (std::size_t nest = 0; nest < schedule.nests.size(); ++nest)
        for (const language::Loop& loop : schedule.nests[nest].loops)
            for (const std::size_t stored : loop.stores) {
                nest_of[stored] = nest;
                is_in_ring[stored] =
                    program.variables[stored].role != language::Role::output || depths[fused.of_nest[nest]] > 0;
            }
}

std::span<const BuiltInText> built_in_programs() { return program_files; }
std::span<const BuiltInText> built_in_stencils() { return stencil_files; }

MeshProgram built_in_program(const BuiltInText& file) {
    MeshProgram program(file.name, file.text, file.name);
    program.is_built_in = true;
    program.has_studies = program.name == "nabla4";
    program.is_substep = program.name == "dynamics";
    return program;
}

std::string prelude(std::string_view name) {
    std::istringstream lines(std::ranges::find(prelude_files, name, &BuiltInText::name)->text);
    std::string text;
    for (std::string line; std::getline(lines, line);)
        if (line != "#pragma once" && !line.starts_with("#include \"")) text += line + "\n";
    return text;
}

RealTypes KernelChoice::types() const {
    RealTypes all(precision);
    if (file) all.whole = ValueType::int32;
    return all;
}

ValueType Argument::type(const language::Program& program, const KernelChoice& choice) const {
    const RealTypes types = choice.types();
    if (kind <= Kind::constant) return program.variables[variable].type(types);
    if (kind == Kind::has || kind == Kind::order) return types.whole;
    if (kind == Kind::table && choice.variant->access == Access::compressed) return ValueType::uint16;
    if (kind >= Kind::table && kind <= Kind::e2ecv)
        return choice.has_long_indices ? ValueType::int64 : ValueType::int32;
    return slot == 1 ? ValueType::float32 : types.wp;
}

Gather gather_of(const MeshProgram& program, const KernelChoice& choice, const language::Read& read) {
    return {read.through,
            choice.variant->is_fused && program.is_in_ring[read.variable] ? program.nest_of[read.variable] + 1 : 0};
}

std::optional<Argument> argument_of(const MeshProgram& program, const KernelChoice& choice,
                                    const language::Term& term) {
    using enum Argument::Kind;
    using language::Op;
    const bool is_gathered = term.read.through != nullptr;
    if (term.op == Op::has || term.op == Op::order)
        return Argument{.kind = term.op == Op::has ? has : order, .gather = {term.read.through}};
    if (term.op == Op::id) return Argument{id};
    if (term.op != Op::param && term.op != Op::read && term.op != Op::read_at_level) return std::nullopt;
    if (!term.is_load() && !program.program.variables[term.read.variable].shape.is_field())
        return Argument{constant, term.read.variable};
    return Argument{field, term.read.variable, is_gathered ? 0 : term.slot, is_gathered && choice.variant->is_fused};
}

std::vector<Argument> tables_of(const KernelChoice& choice, const Gather& gather) {
    using enum Argument::Kind;
    const auto all = [&](std::initializer_list<Argument::Kind> kinds) {
        std::vector<Argument> tables;
        for (const Argument::Kind kind : kinds) tables.push_back({.kind = kind, .gather = gather});
        return tables;
    };
    if (choice.chases(*gather.connectivity)) {
        const auto [to_cells, onward] = mesh::chain_of(*gather.connectivity).value();
        std::vector<Argument> tables = choice.has_e2ecv ? all({e2ecv}) : all({});
        for (const mesh::Connectivity* own : {to_cells, onward}) add_once(tables, {.kind = table, .gather = {own}});
        // The cells do not say which end of an edge comes first.
        if (gather.connectivity == &mesh::e2c2v) tables.push_back({.kind = table, .gather = {&mesh::e2v}});
        return tables;
    }
    return choice.is_as_in_icon()                         ? all({index, block})
           : choice.variant->access == Access::compressed ? all({table, patterns})
           : choice.has_e2ecv                             ? all({table, e2ecv})
                                                          : all({table});
}

std::vector<Argument> arrays_of_presets(const language::Formula& formula, std::size_t loop) {
    const auto array = [&](Argument::Kind kind, int slot, const std::vector<int>& presets) {
        return Argument{.kind = kind, .variable = loop, .slot = slot, .presets = presets, .rows = std::ssize(presets)};
    };
    return {array(Argument::Kind::coefficients, 0, formula.coefficients[0]),
            array(Argument::Kind::coefficients, 1, formula.coefficients[1]),
            array(Argument::Kind::per_level, 0, formula.per_level)};
}

Kernel::Kernel(const MeshProgram& program, const language::Loop& loop, const KernelChoice& choice)
    : Kernel(program, loop, choice, formula_of(program.program, loop, formula_choice_for(choice))) {}

Kernel::Kernel(const MeshProgram& program, const language::Loop& loop, const KernelChoice& choice,
               language::Formula own_formula)
    : formula(std::move(own_formula)), stores(loop.stores) {
    for (const int n : formula.computed) {
        const language::Term& term = formula.terms[n];
        if (!term.is_load()) continue;
        add_once(arguments, argument_of(program, choice, term).value());
        if (term.read.through != nullptr) add_once(gathers, gather_of(program, choice, term.read));
    }
    for (const std::size_t stored : stores) add_once(arguments, {Argument::Kind::field, stored});
    for (const Gather& gather : gathers)
        for (const Argument& table : tables_of(choice, gather)) add_once(arguments, table);
    std::ranges::copy(arrays_of_presets(formula, 0), std::back_inserter(arguments));

    if (choice.has_tables() || gathers.empty()) sources[0] = traverse(program, loop, choice, *this, false);
    if (choice.variant->has_strides()) sources[1] = traverse(program, loop, choice, *this, !gathers.empty());
}

Kernels kernels_of(const MeshProgram& program, const KernelChoice& choice) {
    const auto& nests = program.schedule.nests;
    const std::vector<bool> is_composed =
        choice.tables == Tables::composed ? composable_nests(program, choice.gaps) : std::vector<bool>(nests.size());
    Kernels all(nests.size());
    for (std::size_t nest = 0; nest < nests.size(); ++nest) {
        if (is_composed[nest]) continue;
        for (const language::Loop& loop : nests[nest].loops) {
            const auto composition = composition_of(program, loop, choice.gaps, is_composed);
            all[nest].push_back(composition ? Kernel(program, loop, choice, composition->formula)
                                            : Kernel(program, loop, choice));
            all[nest].back().composition = composition;
        }
    }
    return all;
}

std::string gtfn_includes() {
    std::string includes;
    for (const char* header : {"fn/backend/naive", "fn/sid_neighbor_table", "fn/unstructured", "sid/simple_ptr_holder",
                               "sid/synthetic", "thread_pool/dummy"})
        includes += fmt::format("#include <gridtools/{}.hpp>\n", header);
    return includes;
}

std::string standalone(const std::string& source, const MeshVariant& variant) {
    return fmt::format(R"({}{}{}
namespace torusbench::kernel {{

{}
extern "C" int {}(const Arguments& arguments, const Run* runs, Index count) {{ return kernel(arguments, runs, count); }}

}} // namespace torusbench::kernel
)",
                       prelude("arguments"), prelude("functions"),
                       variant.is_on_gpu()              ? prelude("gpu")
                       : variant.is_simd()              ? prelude("vectors")
                       : variant.access == Access::gtfn ? gtfn_includes()
                                                        : "",
                       source, entry_name);
}

std::uint64_t digest_of(std::string_view source) { return Seeded(0).branch(source).bits(0); }

} // namespace torusbench::codegen
