#include "base/index.hpp"
#include "base/limits.hpp"
#include "codegen/writing.hpp"

#include <cctype>
#include <cmath>
#include <limits>

// A kernel file in Fortran, with the plain loops and ICON's names.
namespace torusbench::codegen {
namespace {

using language::Op;
using language::Term;

constexpr auto fortran_file_text = R"(MODULE $module
IMPLICIT NONE
PRIVATE
PUBLIC :: wp, vp, i2, i8, $public

INTEGER, PARAMETER :: sp = SELECTED_REAL_KIND(6, 37), dp = SELECTED_REAL_KIND(12, 307), wp = $wp, vp = $vp
INTEGER, PARAMETER :: i2 = SELECTED_INT_KIND(4), i8 = SELECTED_INT_KIND(18)

CONTAINS
$routines
END MODULE $module

! The rest is for bench_mpi.

MODULE torusbench_entries
USE, INTRINSIC :: iso_c_binding
USE $module
IMPLICIT NONE

TYPE, BIND(C) :: t_given
TYPE(c_ptr) :: arrays
INTEGER(c_long) :: levels, sizes(3), nproma
END TYPE t_given

CONTAINS
$entries
END MODULE torusbench_entries
)";

constexpr auto fortran_routine_text = R"(
SUBROUTINE $name($arguments)
INTEGER, INTENT(in) :: $sizes, nranges
! $meaning
INTEGER, INTENT(in) :: ranges($width,nranges)
$declarations
INTEGER :: $counters
$locals
$loops
END SUBROUTINE $name
)";

constexpr auto fortran_entry_text = R"(
FUNCTION $symbol(given, ranges, nranges) BIND(C) RESULT(status)
TYPE(t_given), INTENT(in) :: given
INTEGER(c_long), VALUE :: nranges
INTEGER(c_int), INTENT(in) :: ranges($width,nranges)
INTEGER(c_int) :: status
INTEGER :: $sizes
TYPE(c_ptr), POINTER :: arrays(:)
$pointers
$values
CALL c_f_pointer(given%arrays, arrays, [$count])
$associations
$call
status = 0
END FUNCTION $symbol
)";

constexpr auto blocks_text =
    R"(! The caller starts the threads. A parallel region in here would hide from the compiler that no arrays overlap.
!$OMP DO SCHEDULE(STATIC)
DO jr = 1, nranges
jb = ranges(1,jr)
i_startidx = ranges(2,jr)
i_endidx = ranges(3,jr)
$loops
END DO
!$OMP END DO
!$ACC WAIT(1))";

std::string indented_by_keywords(const std::string& text) {
    std::string result;
    std::size_t depth = 0;
    for (const std::string& line : split(text, '\n')) {
        const auto starts_with = [&](std::string_view start) { return line.starts_with(start); };
        if (starts_with("END ")) --depth;
        if (!line.empty() || !result.ends_with("\n\n"))
            result += std::string(line.empty() ? 0 : 2 * (depth - (line == "CONTAINS" ? 1 : 0)), ' ') + line + "\n";
        if (std::ranges::any_of(std::array{"MODULE ", "SUBROUTINE ", "FUNCTION ", "TYPE, ", "DO "}, starts_with))
            ++depth;
    }
    return result.substr(0, result.size() - 1);
}

std::string upper_case(std::string_view text) {
    std::string upper(text);
    for (char& letter : upper) letter = static_cast<char>(std::toupper(letter));
    return upper;
}

std::string and_offset(const std::string& text, Index offset) {
    return offset == 0 ? text : fmt::format("{}{:+}", text, offset);
}

/// The names and subscripts of one routine's arrays.
class FortranArrays {
public:
    FortranArrays(const MeshProgram& own_program, const KernelChoice& own_choice, const Routine& routine,
                  bool is_strided)
        : program(own_program), choice(own_choice), kernel(routine.loops.front()),
          location(own_program.schedule.nests[routine.nest].location), strided(is_strided),
          point(fmt::format("j{:.1}", name_of(location))) {
        for (const Argument& argument : kernel.arguments) name(argument); // so that they get their names first
    }

    [[nodiscard]] bool is(Arrangement arrangement) const { return choice.variant->arrangement == arrangement; }
    [[nodiscard]] const language::Variable& variable(std::size_t n) const { return program.program.variables[n]; }

    /// Tables are called after the members of ICON's patch.
    std::string name(const Argument& argument) {
        const mesh::Connectivity* table = argument.gather.connectivity;
        if (!argument.is_table() || choice.variant->access == Access::compressed)
            return identifiers.later(program.program, argument);
        const std::string stem = table == &mesh::e2c2e                                    ? "quad"
                                 : table->from == table->to && table->variable != nullptr ? "neighbor"
                                 : table->variable != nullptr || table == &mesh::e2c2v    ? name_of(table->to)
                                                                                          : lower_case(table->name);
        return identifiers.later(program.program, argument,
                                 stem + (argument.kind == Argument::Kind::block ? "_blk" : "_idx"));
    }

    [[nodiscard]] language::Kind kind_of(const Argument& argument) const {
        using language::Kind;
        if (argument.kind > Argument::Kind::constant)
            return argument.kind == Argument::Kind::has  ? Kind::boolean
                   : argument.kind == Argument::Kind::id ? Kind::real
                                                         : Kind::integer;
        return variable(argument.variable).is_short ? variable(argument.variable).shape.kind : Kind::real;
    }

    [[nodiscard]] std::string type_of(const Argument& argument) const {
        const ValueType type = argument.type(program.program, choice);
        if (kind_of(argument) == language::Kind::real)
            return argument.kind <= Argument::Kind::constant && variable(argument.variable).is_vp ? "REAL(vp)"
                                                                                                  : "REAL(wp)";
        if (kind_of(argument) == language::Kind::boolean) return "LOGICAL";
        return type == ValueType::int64 ? "INTEGER(i8)" : type == ValueType::uint16 ? "INTEGER(i2)" : "INTEGER";
    }

    [[nodiscard]] std::string size_of(Location own) const {
        return is(Arrangement::nproma)   ? fmt::format("nblks_{:.1}", name_of(own))
               : own == Location::vertex ? "nverts"
                                         : fmt::format("n{}s", name_of(own));
    }

    /// In the order of memory. `row` is a level or a slot, and may be empty.
    [[nodiscard]] Names subscripts(const std::string& index, const std::string& row, const std::string& block) const {
        Names all =
            is(Arrangement::kfirst) ? Names{row, index} : Names{index, row, is(Arrangement::nproma) ? block : ""};
        std::erase(all, "");
        return all;
    }

    [[nodiscard]] Names extents_of(const Argument& argument) const {
        const auto on = [&](Location own, const std::string& rows) {
            return subscripts(is(Arrangement::nproma) ? "nproma" : size_of(own), rows, size_of(own));
        };
        if (argument.kind <= Argument::Kind::constant) {
            const language::Shape& shape = variable(argument.variable).shape;
            if (!shape.location) return shape.level ? Names{"nlev"} : Names{};
            return on(*shape.location, shape.level              ? "nlev"
                                       : shape.slots != nullptr ? std::to_string(shape.slots->slots)
                                                                : "");
        }
        if (argument.kind == Argument::Kind::id || argument.type(program.program, choice) == ValueType::uint16)
            return on(location, "");
        const std::string slots = std::to_string(argument.gather.connectivity->slots);
        if (argument.kind == Argument::Kind::patterns) return {slots, fmt::format("MIN({}, 65536)", size_of(location))};
        return argument.is_table() && is(Arrangement::nproma) ? Names{"nproma", size_of(location), slots}
                                                              : on(location, slots);
    }

    [[nodiscard]] int all_neighbours() const {
        int count = 0;
        for (const Gather& gather : kernel.gathers) count += gather.connectivity->slots;
        return count;
    }

    /// Of the point itself, or of a neighbour.
    std::string element(const Argument& argument, const std::string& row, const mesh::Connectivity* through = nullptr,
                        int slot = 0) {
        const auto looked_up = [&](Argument::Kind kind) {
            const std::string number = std::to_string(slot + 1);
            return fmt::format(
                "{}({})", name({.kind = kind, .gather = {through}}),
                join(is(Arrangement::nproma) ? Names{point, "jb", number} : subscripts(point, number, ""), ","));
        };
        Names at = subscripts(point, row, "jb");
        if (through != nullptr && is(Arrangement::nproma))
            at = subscripts(looked_up(Argument::Kind::index), row, looked_up(Argument::Kind::block));
        else if (through != nullptr && choice.variant->access == Access::compressed)
            at = subscripts(fmt::format("{0}+{1}({2},1+IAND(INT({3}({0})),65535))", point,
                                        name({.kind = Argument::Kind::patterns, .gather = {through}}), slot + 1,
                                        name({.kind = Argument::Kind::table, .gather = {through}})),
                            row, "");
        else if (through != nullptr)
            at = subscripts(strided ? by_strides(*through, slot) : looked_up(Argument::Kind::table), row, "");
        return fmt::format("{}({})", name(argument), join(at, ","));
    }

    const MeshProgram& program;
    const KernelChoice& choice;
    const Kernel& kernel;
    Location location;
    bool strided;
    std::string point; ///< the loop's index
    Identifiers identifiers{Language::fortran};
    std::map<std::string, std::string> neighbours; ///< for strides: variables, and their values

private:
    std::string by_strides(const mesh::Connectivity& through, int slot) {
        int place = 3 + slot;
        for (std::size_t n = 0; kernel.gathers[n].connectivity != &through; ++n)
            place += kernel.gathers[n].connectivity->slots;
        const std::string own = fmt::format("{}_{}", lower_case(through.name), slot + 1);
        if (is(Arrangement::ifirst)) {
            neighbours["to_" + own] = fmt::format("ranges({},jr) - ranges(1,jr)", place);
            return point + "+to_" + own;
        }
        const int kinds = kinds_of(location);
        neighbours["j_" + own] =
            fmt::format("ranges({0} + {1} * MOD({2} - ranges(1,jr), {3}),jr) + {4} * (({2} - ranges(1,jr)) / {3})",
                        place, all_neighbours(), point, kinds, kinds_of(through.to));
        return "j_" + own;
    }
};

/// The statements of one loop. A formula has only numbers, but Fortran has logicals and integers too.
class FortranBody {
public:
    using Kind = language::Kind;

    FortranBody(FortranArrays& arrays, const language::Formula& formula, std::size_t loop)
        : arrays_(arrays), terms_(formula.terms), texts_(terms_.size()) {
        find_levels(formula);
        std::vector<int> uses(terms_.size());
        for (const int n : formula.computed)
            for (const int operand : terms_[n].used().first(is_square(terms_[n]) ? 1 : terms_[n].used().size()))
                ++uses[operand];
        for (const auto& store : formula.stores) ++uses[store.term];
        for (const int n : formula.computed) {
            Text& text = texts_[n] = written_out(terms_[n]);
            const auto named = formula.names.find(n);
            const bool is_stored = contains(formula.stores, n, &language::Formula::Store::term);
            const bool has_name =
                named != formula.names.end() && !is_stored && (terms_[n].on_field || !terms_[n].used().empty());
            const bool is_shared = uses[n] > 1 && !terms_[n].used().empty() && text.kind != Kind::integer;
            if (!has_name && !is_shared && text.code.size() < 600) continue;
            std::string wish = "z_value";
            if (named != formula.names.end())
                wish =
                    arrays.variable(named->second.first).name +
                    (named->second.second < 0 ? "" : fmt::format("_{}", named->second.second + 1)) +
                    (contains(arrays.kernel.arguments, Argument{Argument::Kind::field, named->second.first}) ? "_here"
                                                                                                             : "");
            const std::string name = arrays.identifiers.later(wish, fmt::format("local {} {}", loop, n));
            statements += fmt::format("{} = {}\n", name, text.code);
            locals[text.kind].push_back(name);
            text = {name, text.kind};
        }
        for (const auto& [variable, term] : formula.stores) {
            const Argument array{Argument::Kind::field, variable};
            statements +=
                fmt::format("{} = {}\n", arrays.element(array, arrays.variable(variable).shape.level ? "jk" : ""),
                            as(arrays.kind_of(array), term).code);
        }
    }

    std::string statements;
    std::map<Kind, Names> locals;
    Range spared; ///< how many levels at the top and at the bottom have no values

private:
    enum Binding { of_or, of_and, of_not, of_comparison, of_sum, of_product, of_power, tightest };

    struct Text {
        std::string code;
        Kind kind = Kind::real;
        int binding = tightest;

        [[nodiscard]] std::string within(int outer) const { return binding < outer ? "(" + code + ")" : code; }
    };

    static bool is_square(const Term& term) { return term.op == Op::multiply && term.operands[0] == term.operands[1]; }

    void find_levels(const language::Formula& formula) {
        const auto combined = [](Range a, Range b, bool needs_both) {
            return needs_both ? Range{std::max(a.begin, b.begin), std::max(a.end, b.end)}
                              : Range{std::min(a.begin, b.begin), std::min(a.end, b.end)};
        };
        std::vector<Range> lacking(terms_.size());
        for (const int n : formula.computed) {
            const Term& term = terms_[n];
            const Index by = term.op == Op::read && term.read.through == nullptr ? term.read.levels_on() : 0;
            lacking[n] = {std::max<Index>(-by, 0), std::max<Index>(by, 0)};
            const auto [a, b, c] = term.operands;
            if (term.op == Op::where && !terms_[a].on_field && !terms_[a].on_input)
                lacking[n] = combined(lacking[b], lacking[c], false);
            else
                for (const int operand : term.used()) lacking[n] = combined(lacking[n], lacking[operand], true);
        }
        spared = lacking[formula.stores.front().term];
        for (const auto& store : formula.stores) spared = combined(spared, lacking[store.term], false);
    }

    [[nodiscard]] bool is_whole(int n) const {
        const double number = terms_[n].number;
        return terms_[n].op == Op::number ? number == std::floor(number) && std::abs(number) <= limits::whole_number
                                          : texts_[n].kind == Kind::integer;
    }

    [[nodiscard]] Text literal(Kind kind, double number) const {
        if (kind == Kind::boolean) return {number != 0 ? ".TRUE." : ".FALSE.", kind};
        const double most = arrays_.choice.types().wp == ValueType::float32 ? std::numeric_limits<float>::max()
                                                                            : std::numeric_limits<double>::max();
        const std::string size = kind == Kind::integer
                                     ? fmt::format("{:.0f}", std::min<double>(limits::whole_number, std::abs(number)))
                                 : std::abs(number) < most ? fmt::format("{:#}_wp", std::abs(number))
                                                           : "HUGE(1.0_wp)";
        return number < 0 ? Text{"-" + size, kind, of_sum} : Text{size, kind};
    }

    [[nodiscard]] Text as(Kind kind, int n) const {
        const Text& text = texts_[n];
        if (terms_[n].op == Op::number) return literal(kind, terms_[n].number);
        if (text.kind == kind) return text;
        if (kind == Kind::boolean) return {text.code + " /= 0", kind, of_comparison};
        if (text.kind == Kind::boolean)
            return {fmt::format("MERGE({}, {}, {})", literal(kind, 1).code, literal(kind, 0).code, text.code), kind};
        return {fmt::format(fmt::runtime(kind == Kind::real ? "REAL({}, wp)" : "INT({})"), text.code), kind};
    }

    /// The nearest level that exists, from 1.
    [[nodiscard]] std::string level_of(const Term& load) const {
        const Index by = load.read.levels_on();
        if (load.op == Op::read) {
            const std::string level = and_offset("jk", by);
            return -by > spared.begin ? "MAX(" + level + ",1)" : by > spared.end ? "MIN(" + level + ",nlev)" : level;
        }
        const int n = load.operands[0];
        const Term& sum = terms_[n];
        std::string level = as(Kind::integer, n).code + "+1";
        if (texts_[n].kind == Kind::real) level = fmt::format("INT(MIN({}, REAL(nlev, wp)))+1", texts_[n].code);
        if (texts_[n].kind == Kind::integer && sum.op == Op::add && terms_[sum.operands[0]].op == Op::level)
            level = and_offset("jk", static_cast<Index>(terms_[sum.operands[0]].number)) + "+" +
                    as(Kind::integer, sum.operands[1]).within(of_product);
        return fmt::format("MIN(MAX({},1),nlev)", level);
    }

    [[nodiscard]] Text leaf(const Term& term) const {
        if (term.op == Op::number) return literal(Kind::real, term.number);
        if (term.op == Op::levels) return {"nlev", Kind::integer};
        if (term.op == Op::level) return {and_offset("jk", static_cast<Index>(term.number) - 1), Kind::integer, of_sum};
        const Argument array = argument_of(arrays_.program, arrays_.choice, term).value();
        const bool is_named = array.kind <= Argument::Kind::constant;
        const language::Shape shape = is_named ? arrays_.variable(array.variable).shape
                                               : language::Shape{arrays_.location, array.gather.connectivity};
        const std::string row = shape.level              ? level_of(term)
                                : shape.slots != nullptr ? std::to_string(term.slot + 1)
                                                         : "";
        const std::string code = shape.location
                                     ? arrays_.element(array, row, is_named ? term.read.through : nullptr, term.slot)
                                     : arrays_.name(array) + (row.empty() ? "" : "(" + row + ")");
        const Kind kind = arrays_.kind_of(array);
        const bool is_narrow =
            kind == Kind::real && array.type(arrays_.program.program, arrays_.choice) != arrays_.choice.types().wp;
        return {is_narrow ? "REAL(" + code + ", wp)" : code, kind};
    }

    /// In which its values meet. Products are real, since they could overflow.
    [[nodiscard]] Kind kind_among(Op op, std::span<const int> values) const {
        const auto is = [&](Kind kind) { return [&, kind](int n) { return texts_[n].kind == kind; }; };
        if (is_logical(op) || (op == Op::where && std::ranges::any_of(values, is(Kind::boolean)))) return Kind::boolean;
        const bool stays_whole =
            is_comparison(op) ||
            contains(std::array{Op::add, Op::subtract, Op::negate, Op::abs, Op::min, Op::max, Op::where}, op);
        return stays_whole && std::ranges::any_of(values, is(Kind::integer)) &&
                       std::ranges::all_of(values, [&](int n) { return is_whole(n); })
                   ? Kind::integer
                   : Kind::real;
    }

    [[nodiscard]] Text written_out(const Term& term) const {
        const Op op = term.op;
        if (term.used().empty() || op == Op::read_at_level) return leaf(term);
        const auto values = term.used().subspan(op == Op::where ? 1 : 0);
        const Kind kind = kind_among(op, values);
        Text a = as(kind, values.front());
        Text b = as(kind, values.back());
        if (is_comparison(op) && kind == Kind::integer && terms_[values[0]].op == Op::level &&
            terms_[values[1]].op == Op::number) {
            a = {"jk"};
            b = literal(kind, terms_[values[1]].number - terms_[values[0]].number + 1);
        }
        const auto infix = [&](std::string_view sign, int binding) {
            return Text{fmt::format("{} {} {}", a.within(binding), sign, b.within(binding + 1)),
                        is_comparison(op) ? Kind::boolean : kind, binding};
        };
        const std::string_view sign = operator_of(op).name;
        if (is_square(term)) return {a.within(tightest) + "**2", kind, of_power};
        if (is_comparison(op)) return infix(op == Op::unequal ? "/=" : sign, of_comparison);
        if (is_arithmetic(op)) return infix(sign, op <= Op::subtract ? of_sum : of_product);
        switch (op) {
        case Op::where:
            return {fmt::format("MERGE({}, {}, {})", a.code, b.code, as(Kind::boolean, term.operands[0]).code), kind};
        case Op::negate: return {"-" + a.within(of_power), kind, of_sum};
        case Op::power: return {a.within(tightest) + "**" + b.within(tightest), kind, of_power};
        case Op::logical_not: return {".NOT. " + a.within(of_comparison), kind, of_not};
        case Op::logical_and: return infix(".AND.", of_and);
        case Op::logical_or: return infix(".OR.", of_or);
        case Op::floor: return {"REAL(FLOOR(" + a.code + ", i8), wp)"};
        default:
            return {fmt::format("{}({})", upper_case(sign), values.size() == 1 ? a.code : a.code + ", " + b.code),
                    kind};
        }
    }

    FortranArrays& arrays_;
    const std::vector<Term>& terms_;
    std::vector<Text> texts_;
};

class FortranRoutine {
public:
    FortranRoutine(const MeshProgram& program, const KernelChoice& choice, const Routine& routine, Entry entry)
        : arrays_(program, choice, routine, entry == Entry::strides), routine_(routine),
          loops_(program.schedule.nests[routine.nest].loops), entry_(entry) {}

    /// The subroutine, and the function that bench_mpi calls.
    Names texts(const std::string& module) {
        const bool has_blocks = arrays_.is(Arrangement::nproma);
        counters_ = has_blocks ? Names{"jr", "jb", "i_startidx", "i_endidx", arrays_.point, "jk"}
                               : Names{"jr", arrays_.point, "jk"};
        Names loops;
        for (std::size_t n = 0; n < loops_.size(); ++n) loops.push_back(loop(n));
        Fillings fillings = declarations();
        for (const auto& [kind, names] : locals_) {
            fillings["locals"] += fmt::format(
                "{} :: {}\n", std::array{"REAL(wp)", "INTEGER", "LOGICAL"}.at(static_cast<std::size_t>(kind)),
                join(names));
        }
        const int kinds = arrays_.is(Arrangement::kfirst) ? kinds_of(arrays_.location) : 1;
        fillings.insert(
            {{"name", routine_.name},
             {"symbol", symbol_of(routine_.nest, entry_)},
             {"counters", join(counters_)},
             {"locals", ""},
             {"width", std::to_string(has_blocks ? 3 : 2 + (arrays_.strided ? kinds * arrays_.all_neighbours() : 0))},
             {"meaning",
              has_blocks         ? "A block, and its first and last index, as get_indices gives them in ICON."
              : !arrays_.strided ? "The first and the last of some consecutive points."
              : kinds == 1
                  ? "The first and the last point of a row, and the first one's neighbours."
                  : fmt::format("The first and the last point of a row, and the neighbours of its first {}.", kinds)},
             {"loops",
              has_blocks ? filled(blocks_text, {{"loops", "\n" + join(loops, "\n\n")}}) : join(loops, "\n\n")}});
        return arrays_.identifiers.resolved({filled(fortran_routine_text, fillings),
                                             filled(fortran_entry_text, fillings), module + " torusbench_entries wp"});
    }

private:
    Fillings declarations() {
        Names sizes = arrays_.is(Arrangement::nproma) ? Names{"nproma", "nlev"} : Names{"nlev"};
        Fillings fillings{{"values", sizes.size() == 1 ? "nlev = INT(given%levels)\n"
                                                       : "nproma = INT(given%nproma)\nnlev = INT(given%levels)\n"},
                          {"count", std::to_string(arrays_.kernel.arguments.size())}};
        Names names;
        std::array<Names, 2> by_use; // read, and written
        for (const Argument& argument : arrays_.kernel.arguments) {
            if (argument.is_table() && arrays_.strided) continue;
            const std::string name = names.emplace_back(arrays_.name(argument));
            const std::string type = arrays_.type_of(argument);
            const Names extents = arrays_.extents_of(argument);
            const bool is_written =
                argument.kind == Argument::Kind::field &&
                std::ranges::any_of(loops_, [&](const auto& any) { return contains(any.stores, argument.variable); });
            const auto unless_scalar = [&](const char* pattern, const Names& words, const char* separator) {
                return extents.empty() ? "" : fmt::format(fmt::runtime(pattern), join(words, separator));
            };
            if (!extents.empty()) by_use[is_written ? 1 : 0].push_back(name);
            fillings["declarations"] += fmt::format("{}, INTENT({}) :: {}{}\n", type, is_written ? "inout" : "in", name,
                                                    unless_scalar("({})", extents, ","));
            fillings["pointers"] += fmt::format("{}, POINTER{} :: {}{}\n", type, extents.empty() ? "" : ", CONTIGUOUS",
                                                name, unless_scalar("({})", Names(extents.size(), ":"), ","));
            fillings["associations"] +=
                fmt::format("CALL c_f_pointer(arrays({}), {}{})\n", arrays_.kernel.position_of(argument) + 1, name,
                            unless_scalar(", [{}]", extents, ", "));
        }
        for (const Location location : locations) {
            const std::string size = arrays_.size_of(location);
            if (find_word(fillings["declarations"], size) == std::string::npos) continue;
            sizes.push_back(size);
            fillings["values"] += fmt::format("{} = INT(given%sizes({}){})\n", size, static_cast<int>(location) + 1,
                                              arrays_.is(Arrangement::nproma) ? " / nproma" : "");
        }
        fillings["sizes"] = join(sizes);
        fillings["arguments"] = fmt::format("{}, nranges, ranges, {}", join(sizes), join(names));
        fillings["call"] =
            fmt::format("CALL {}({}, INT(nranges), ranges, {})", routine_.name, join(sizes), join(names));
        if (arrays_.is(Arrangement::nproma))
            fillings["call"] = fmt::format(
                "!$ACC DATA {}COPY({})\n!$OMP PARALLEL\n{}\n!$OMP END PARALLEL\n!$ACC END DATA",
                by_use[0].empty() ? "" : "COPYIN(" + join(by_use[0]) + ") ", join(by_use[1]), fillings["call"]);
        return fillings;
    }

    std::string loop(std::size_t n) {
        const language::Loop& own = loops_[n];
        arrays_.neighbours.clear();
        const FortranBody body(arrays_, routine_.loops[n].formula, n);
        Names locals;
        for (const auto& [kind, names] : body.locals)
            for (const std::string& name : names) locals_[kind].push_back(locals.emplace_back(name));
        std::string neighbours;
        for (const auto& [name, value] : arrays_.neighbours) {
            neighbours += fmt::format("{} = {}\n", name, value);
            add_once(counters_, name);
        }

        const std::string top = std::to_string(1 + body.spared.begin);
        const std::string bottom = and_offset("nlev", -body.spared.end);
        const auto over_levels = [&](const std::string& inside, const std::string& directive = "") {
            if (!own.has_levels) return inside;
            return fmt::format("{}DO jk = {}\n{}END DO\n", directive,
                               own.sweep < 0 ? bottom + ", " + top + ", -1" : top + ", " + bottom, inside);
        };
        const auto over_points = [&](const std::string& inside, const std::string& directive = "") {
            return fmt::format("{}DO {} = {}\n{}END DO\n", directive, arrays_.point,
                               arrays_.is(Arrangement::nproma) ? "i_startidx, i_endidx" : "ranges(1,jr), ranges(2,jr)",
                               inside);
        };
        const auto over_ranges = [](const std::string& inside) { return "DO jr = 1, nranges\n" + inside + "END DO\n"; };
        if (arrays_.is(Arrangement::ifirst)) return over_levels(over_ranges(neighbours + over_points(body.statements)));
        if (arrays_.is(Arrangement::kfirst)) return over_ranges(over_points(neighbours + over_levels(body.statements)));

        // ICON exchanges only the loops that use tables.
        const bool exchanges = arrays_.choice.loop_exchange && !routine_.loops[n].formula.gathers.empty();
        const std::string privates = locals.empty() ? "" : " PRIVATE(" + join(locals) + ")";
        std::string text;
        if (own.sweep == 0)
            text = fmt::format("!$ACC LOOP GANG VECTOR{}{}\n{}", own.has_levels ? " COLLAPSE(2)" : "", privates,
                               exchanges ? over_points(over_levels(body.statements))
                                         : over_levels(over_points(body.statements)));
        else if (exchanges)
            text = over_points(over_levels(body.statements, "!$ACC LOOP SEQ\n"),
                               "!$ACC LOOP GANG VECTOR" + privates + "\n");
        else
            text = over_levels(over_points(body.statements, "!$ACC LOOP GANG(STATIC: 1) VECTOR" + privates + "\n"),
                               "!$ACC LOOP SEQ\n");
        return "!$ACC PARALLEL DEFAULT(PRESENT) ASYNC(1)\n" + text + "!$ACC END PARALLEL";
    }

    FortranArrays arrays_;
    const Routine& routine_;
    const std::vector<language::Loop>& loops_;
    Entry entry_;
    Names counters_;
    std::map<language::Kind, Names> locals_;
};

} // namespace

std::string fortran_routines(const MeshProgram& program, const KernelChoice& choice,
                             const std::vector<Routine>& routines) {
    const RealTypes types = choice.types();
    Fillings fillings{{"module", Identifiers(Language::fortran).fresh("mo_" + program.name)},
                      {"wp", types.wp == ValueType::float32 ? "sp" : "dp"},
                      {"vp", types.vp == ValueType::float32 ? "sp" : "dp"}};
    for (const Routine& routine : routines) {
        const Entry entry = has_entry(choice, routine.loops.front(), Entry::strides) ? Entry::strides : Entry::tables;
        const Names texts = FortranRoutine(program, choice, routine, entry).texts(fillings["module"]);
        fillings["routines"] += texts[0];
        fillings["entries"] += texts[1];
    }
    fillings["public"] = join(names_of(routines));
    return continued(indented_by_keywords(filled(fortran_file_text, fillings)), Language::fortran);
}

} // namespace torusbench::codegen
