#include "language/program.hpp"

#include "base/index.hpp"
#include "base/limits.hpp"

#include <bitset>
#include <cctype>
#include <cmath>

namespace torusbench::language {
namespace {

// clang-format off
constexpr auto all_operators = std::to_array<Operator>({
    {Op::logical_or, "or", 1, "|"}, {Op::logical_and, "and", 2, "&"}, {Op::logical_not, "not", 3, "is_false"},
    {Op::less, "<", 4, "<"}, {Op::less_equal, "<=", 4, "<="}, {Op::greater, ">", 4, ">"},
    {Op::greater_equal, ">=", 4, ">="}, {Op::equal, "==", 4, "=="}, {Op::unequal, "!=", 4, "!="},
    {Op::add, "+", 5, "+"}, {Op::subtract, "-", 5, "-"}, {Op::multiply, "*", 6, "*"}, {Op::divide, "/", 6, "/"},
    {Op::negate, "-", 7, "-"}, {Op::power, "^", 8, "power"},
    {Op::sqrt, "sqrt", 0, "square_root"}, {Op::abs, "abs", 0, "absolute"}, {Op::exp, "exp", 0, "exponential"},
    {Op::log, "log", 0, "logarithm"}, {Op::min, "min", 0, "minimum"}, {Op::max, "max", 0, "maximum"},
    {Op::sin, "sin", 0, "sine"}, {Op::cos, "cos", 0, "cosine"}, {Op::tan, "tan", 0, "tangent"},
    {Op::asin, "asin", 0, "arcsine"}, {Op::acos, "acos", 0, "arccosine"}, {Op::atan, "atan", 0, "arctangent"},
    {Op::sinh, "sinh", 0, "hyperbolic_sine"}, {Op::cosh, "cosh", 0, "hyperbolic_cosine"},
    {Op::tanh, "tanh", 0, "hyperbolic_tangent"}, {Op::floor, "floor", 0, "rounded_down"},
    {Op::where, "where", 0, "where"}, {Op::only_where, "where", 0, ""},
    {Op::sum, "sum", 0, ""}, {Op::least, "min", 0, ""}, {Op::greatest, "max", 0, ""}});
// clang-format on

const char* points_at(Location location) {
    return location == Location::vertex ? "vertices" : location == Location::edge ? "edges" : "cells";
}

class Analysis {
public:
    Analysis(Program& program, const std::vector<std::size_t>& statements)
        : program_(program), variables_(program.variables), statements_(statements) {}

    void run() {
        find_groups();
        for (Group& group : program_.groups) {
            find_shapes(group);
            check_scan(group);
        }
        if (!program_.is_on_mesh) return;
        if (program_.stages.empty()) return begin_stages();
        for (const std::size_t variable : statements_) check_stage(variable);
    }

private:
    using Set = std::bitset<limits::stencil_statements>;

    void find_groups() {
        const std::size_t count = statements_.size();
        std::vector<Set> needs(count);
        for (std::size_t n = 0; n < count; ++n)
            for (const Node& node : variables_[statements_[n]].formula)
                if (node.reads() && variables_[node.read.variable].is_computed())
                    needs[n].set(std::ranges::find(statements_, node.read.variable) - statements_.begin());
        for (std::size_t via = 0; via < count; ++via)
            for (Set& own : needs)
                if (own[via]) own |= needs[via];

        Set placed;
        const std::function<void(std::size_t)> place = [&](std::size_t n) {
            Group group;
            for (std::size_t other = 0; other < count; ++other)
                if (other == n || (needs[n][other] && needs[other][n])) {
                    placed.set(other);
                    group.variables.push_back(statements_[other]);
                }
            for (std::size_t other = 0; other < count; ++other)
                if (needs[n][other] && !placed[other]) place(other);
            program_.groups.push_back(std::move(group));
        };
        for (std::size_t n = 0; n < count; ++n)
            if (!placed[n]) place(n);
    }

    [[nodiscard]] Shape joined(Position at, Shape a, const Shape& b) const {
        if (a.location && b.location && a.location != b.location)
            throw program_.error_at(at, fmt::format("a value on {} meets one on {}. Read one of them through a "
                                                    "connectivity",
                                                    points_at(*a.location), points_at(*b.location)));
        if (a.slots != nullptr && b.slots != nullptr && a.slots != b.slots)
            throw program_.error_at(at, fmt::format("the slots of {} meet those of {}. Sum over one of them first",
                                                    a.slots->name, b.slots->name));
        return {a.location ? a.location : b.location, a.slots != nullptr ? a.slots : b.slots, a.level || b.level,
                std::min(a.kind, b.kind), a.is_static && b.is_static};
    }

    [[nodiscard]] Shape shape_of_read(const Node& node) const {
        Shape shape = variables_[node.read.variable].shape;
        shape.level = shape.level || (program_.is_on_mesh && node.read.levels_on() != 0);
        const mesh::Connectivity* through = node.read.through;
        if (through == nullptr) return shape;
        const std::string what = program_.label(node.read.variable);
        if (is_final_ && shape.slots != nullptr)
            throw program_.error_at(node.at, fmt::format("{} has the slots of {}, so {} cannot gather it. Sum over "
                                                         "them first",
                                                         what, shape.slots->name, through->name));
        if ((is_final_ || shape.location) && shape.location != through->to)
            throw program_.error_at(node.at, fmt::format("{} leads to {}, but {} is on {}", through->name,
                                                         points_at(through->to), what,
                                                         shape.location ? points_at(*shape.location) : "no points"));
        shape.location = through->from;
        shape.slots = through;
        return shape;
    }

    void require_kind(const Node& node, const Shape& operand, bool is_condition) const {
        if (!is_final_ || (operand.kind == Kind::boolean) == is_condition) return;
        throw program_.error_at(node.at, is_condition ? "expected a condition, such as x > 0, but found a number"
                                                      : "expected a number, but found a condition. Use where(c, 1, 0)");
    }

    [[nodiscard]] Shape shape_over_slots(Node& node, Shape shape) const {
        if (node.op != Op::slot) require_kind(node, shape, false);
        node.read.through = std::exchange(shape.slots, nullptr);
        if (!is_final_) return shape;
        if (node.read.through == nullptr)
            throw program_.error_at(node.at, "expected a value with slots, such as x[C2E], but this one has none");
        if (node.op == Op::slot && node.number >= node.read.through->slots)
            throw program_.error_at(node.at,
                                    fmt::format("{} has the slots 0 to {}, and no slot {}", node.read.through->name,
                                                node.read.through->slots - 1, node.number));
        return shape;
    }

    [[nodiscard]] Shape shape_at_level(const Node& node, const Shape& level) const {
        const Variable& read = variables_[node.read.variable];
        if (read.role != Role::input || !read.shape.is_field() || !read.shape.level)
            throw program_.error_at(node.at, "only an input with a location and levels, and without slots, can be read "
                                             "at a computed level");
        if (is_final_ && level.kind != Kind::integer)
            throw program_.error_at(node.at, "expected a connectivity, a slot, or a level that is a whole number");
        Shape shape = joined(node.at, shape_of_read(node), level);
        shape.kind = read.shape.kind;
        return shape;
    }

    [[nodiscard]] Shape shape_of(Node& node, std::span<const Shape> operands) const {
        switch (node.op) {
        case Op::number:
        case Op::param:
            return {.kind = node.number == std::floor(node.number) && std::abs(node.number) <= limits::whole_number
                                ? Kind::integer
                                : Kind::real};
        case Op::read: return shape_of_read(node);
        case Op::level: return {.level = true};
        case Op::levels: return {};
        case Op::id: return {.location = locations.at(node.read.variable), .is_static = false};
        case Op::has: return {.location = node.read.through->from, .kind = Kind::boolean};
        case Op::read_at_level: return shape_at_level(node, operands[0]);
        case Op::slot:
        case Op::sum:
        case Op::least:
        case Op::greatest: return shape_over_slots(node, operands[0]);
        default: break;
        }
        if (node.op == Op::where) node.number = operands[0].is_static ? 1 : 0;
        if (node.op == Op::only_where && is_final_ && !operands[0].is_static)
            throw program_.error_at(node.at,
                                    "expected a third value, or a condition on only k, levels, params and has");
        Shape shape{.kind = Kind::boolean};
        for (std::size_t n = 0; n < operands.size(); ++n) {
            const bool selects = node.op >= Op::only_where && (n == 0 || operands[1].kind == Kind::boolean);
            require_kind(node, operands[n], is_logical(node.op) || selects);
            shape = joined(node.at, shape, operands[n]);
        }
        if (is_comparison(node.op)) shape.kind = Kind::boolean;
        if (is_elementary(node.op) || node.op == Op::divide || node.op == Op::power) shape.kind = Kind::real;
        if (node.op == Op::floor) shape.kind = Kind::integer;
        return shape;
    }

    /// Gives whether it has grown.
    bool find_shape(Variable& variable, const Shape& stated) {
        Shape shape = fold<Shape>(variable.formula, [&](Node& node, std::span<const Shape> operands) {
            return node.shape = shape_of(node, operands);
        });
        const Kind kind = shape.kind;
        shape = joined(variable.at, stated, shape);
        shape.kind = kind;
        variable.is_short = stated.kind != Kind::real || kind == Kind::boolean;
        if (is_final_ && stated.kind != Kind::real && stated.kind != kind)
            throw program_.error_at(variable.at, stated.kind == Kind::boolean ? "expected the formula to be a condition"
                                                                              : "expected a formula of whole numbers");
        return std::exchange(variable.shape, shape) != shape;
    }

    void find_shapes(const Group& group) {
        std::vector<Shape> stated;
        for (const std::size_t variable : group.variables)
            stated.push_back(std::exchange(variables_[variable].shape, {.kind = Kind::boolean}));
        const auto pass = [&] {
            bool has_grown = false;
            for (std::size_t n = 0; n < stated.size(); ++n)
                has_grown = find_shape(variables_[group.variables[n]], stated[n]) || has_grown;
            return has_grown;
        };
        // In a scan, shapes go round until none grows.
        is_final_ = false;
        for (std::size_t round = 0; round <= 8 * stated.size() && pass();) ++round;
        is_final_ = true;
        pass();
        for (const std::size_t variable : group.variables) check_use(variables_[variable]);
    }

    void check_use(const Variable& variable) const {
        const auto fail = [&](const std::string& message) { throw program_.error_at(variable.at, message); };
        const bool is_output = variable.role == Role::output;
        if (!program_.is_on_mesh) {
            if (is_output && variable.shape.kind == Kind::boolean) fail("an output is a number. Use where(c, 1, 0)");
            return;
        }
        if (!is_output && !variable.is_exchanged()) return;
        const char* what = is_output ? "an output" : "what is exchanged";
        if (variable.shape.slots != nullptr)
            fail(fmt::format("{} has no slots, but '{}' has those of {}. Take one, as in [0], or their sum()", what,
                             variable.name, variable.shape.slots->name));
        if (!variable.shape.location)
            fail(fmt::format("{0} needs a location, but '{1}' has none. State it, as in {1} : cell = ...", what,
                             variable.name));
    }

    void check_scan(Group& group) const {
        for (const std::size_t variable : group.variables)
            for (const Node& node : variables_[variable].formula) {
                if (!node.reads() || !contains(group.variables, node.read.variable)) continue;
                const auto fail = [&](const char* why) {
                    throw program_.error_at(node.at, fmt::format("{} depends on itself, which makes a scan, {}",
                                                                 program_.label(node.read.variable), why));
                };
                if (node.read.through != nullptr) fail("and a scan stays within its column");
                if (node.read.levels_on() == 0) continue;
                if (!variables_[node.read.variable].shape.is_field()) fail("so it needs a location, and no slots");
                const int sweep = node.read.levels_on() < 0 ? 1 : -1;
                if (std::exchange(group.sweep, sweep) == -sweep) fail("and a scan goes either down or up");
            }
    }

    /// One begins wherever a computed value is gathered.
    void begin_stages() {
        std::size_t stage = 0;
        for (const Group& group : program_.groups) {
            const auto gathers_from_this_stage = [&](const Node& node) {
                return node.reads() && node.read.through != nullptr && variables_[node.read.variable].is_computed() &&
                       variables_[node.read.variable].stage == stage;
            };
            if (std::ranges::any_of(group.variables, [&](std::size_t variable) {
                    return std::ranges::any_of(variables_[variable].formula, gathers_from_this_stage);
                }))
                ++stage;
            for (const std::size_t variable : group.variables) variables_[variable].stage = stage;
        }
    }

    void check_stage(std::size_t variable) const {
        const std::size_t stage = variables_[variable].stage;
        for (const Node& node : variables_[variable].formula) {
            if (!node.reads() || !variables_[node.read.variable].is_computed()) continue;
            const std::string what = program_.label(node.read.variable);
            const std::size_t other = variables_[node.read.variable].stage;
            if (other > stage) throw program_.error_at(node.at, what + " is only set in a later stage");
            if (const Shape& read = variables_[node.read.variable].shape;
                other < stage && read.slots != nullptr && read.level)
                throw program_.error_at(node.at, fmt::format("{} has slots, so it is not stored for a later stage. Set "
                                                             "it in this stage, or store its slots one by one",
                                                             what));
            if (other == stage && node.read.through != nullptr)
                throw program_.error_at(node.at, fmt::format("stage {} is one loop, so it cannot gather {}, which it "
                                                             "computes itself. Set that in an earlier stage",
                                                             program_.stages[stage], what));
        }
    }

    Program& program_;
    std::vector<Variable>& variables_;
    const std::vector<std::size_t>& statements_;
    bool is_final_ = false; ///< before that, the shapes of a scan may still lack something
};

constexpr int tightest = 9;

struct Printed {
    std::string text;
    int binding = tightest;

    [[nodiscard]] std::string within(int outer) && { return binding < outer ? "(" + text + ")" : std::move(text); }
};

Printed call(std::string_view function, std::span<Printed> operands) {
    Names arguments;
    for (Printed& operand : operands) arguments.push_back(std::move(operand.text));
    return {fmt::format("{}({})", function, join(arguments))};
}

} // namespace

std::span<const Operator> operators() { return all_operators; }

const Operator& operator_of(Op op) { return *std::ranges::find(all_operators, op, &Operator::op); }

double apply(Op op, double a, double b, double c) {
    switch (op) {
    case Op::negate: return -a;
    case Op::logical_not: return a == 0 ? 1 : 0;
    case Op::sqrt: return std::sqrt(a);
    case Op::abs: return std::abs(a);
    case Op::exp: return std::exp(a);
    case Op::log: return std::log(a);
    case Op::sin: return std::sin(a);
    case Op::cos: return std::cos(a);
    case Op::tan: return std::tan(a);
    case Op::asin: return std::asin(a);
    case Op::acos: return std::acos(a);
    case Op::atan: return std::atan(a);
    case Op::sinh: return std::sinh(a);
    case Op::cosh: return std::cosh(a);
    case Op::tanh: return std::tanh(a);
    case Op::floor: return std::floor(a);
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::power: return std::pow(a, b);
    case Op::min: return std::min(a, b);
    case Op::max: return std::max(a, b);
    case Op::less: return a < b ? 1 : 0;
    case Op::less_equal: return a <= b ? 1 : 0;
    case Op::greater: return a > b ? 1 : 0;
    case Op::greater_equal: return a >= b ? 1 : 0;
    case Op::equal: return a == b ? 1 : 0;
    case Op::unequal: return a != b ? 1 : 0;
    case Op::logical_and: return a != 0 && b != 0 ? 1 : 0;
    case Op::logical_or: return a != 0 || b != 0 ? 1 : 0;
    case Op::only_where: return b;
    case Op::where: return a != 0 ? b : c;
    default: throw failure("this operation needs a grid");
    }
}

double value_on_level(const Expression& expression, Index level, Index levels) {
    return fold<double>(expression, [&](const Node& node, std::span<const double> of) {
        if (node.op == Op::level || node.op == Op::levels)
            return static_cast<double>(node.op == Op::level ? level : levels);
        return of.empty() ? node.number : apply(node.op, of.front(), of[of.size() / 2], of.back());
    });
}

std::vector<std::size_t> Program::with_role(Role role) const {
    std::vector<std::size_t> chosen;
    for (std::size_t n = 0; n < variables.size(); ++n)
        if (variables[n].role == role) chosen.push_back(n);
    std::ranges::stable_sort(chosen, {}, [&](std::size_t n) { return variables[n].at.line; });
    return chosen;
}

std::vector<Index> Program::flops() const {
    struct Part {
        std::optional<double> constant;
        Index flops = 0;
        std::vector<std::size_t> reads;
    };
    std::vector<Index> counts(variables.size());
    std::vector<bool> is_needed(variables.size());
    std::vector<bool> without_levels(variables.size()); // an output that has none needs it
    for (const std::size_t output : with_role(Role::output)) {
        is_needed[output] = true;
        without_levels[output] = !variables[output].shape.level;
    }
    for (auto group = groups.rbegin(); group != groups.rend(); ++group) {
        if (std::ranges::none_of(group->variables, [&](std::size_t n) { return is_needed[n]; })) continue;
        for (const std::size_t n : group->variables) {
            const Part whole = fold<Part>(variables[n].formula, [&](const Node& node, std::span<Part> of) {
                if (node.op == Op::where && of[0].constant) return std::move(of[*of[0].constant != 0 ? 1 : 2]);
                Part part = of.empty() ? Part{} : std::move(of[0]);
                if (node.op == Op::number || node.op == Op::param) part.constant = node.number;
                const bool is_constant =
                    node.op >= Op::negate && part.constant && of.back().constant && node.op != Op::where;
                if (!of.empty())
                    part.constant =
                        is_constant ? std::optional(apply(node.op, *part.constant, *of.back().constant)) : std::nullopt;
                for (const Part& operand : of.subspan(of.empty() ? 0 : 1)) {
                    part.flops += operand.flops;
                    part.reads.insert(part.reads.end(), operand.reads.begin(), operand.reads.end());
                }
                if (node.reads()) part.reads.push_back(node.read.variable);
                if (is_on_mesh ? !node.shape.location || (!node.shape.level && !without_levels[n])
                               : node.shape.is_static)
                    return part;
                if (is_arithmetic(node.op) || node.op == Op::power) part.flops += node.shape.slot_count();
                if (node.op == Op::sum) part.flops += node.read.through->slots - 1;
                return part;
            });
            counts[n] = whole.flops;
            for (const std::size_t read : whole.reads) {
                is_needed[read] = true;
                without_levels[read] = without_levels[read] || without_levels[n];
            }
        }
    }
    return counts;
}

std::string Program::label(std::size_t variable) const {
    const Variable& own = variables[variable];
    return own.name.empty() ? fmt::format("the value in line {}", own.at.line) : "'" + own.name + "'";
}

Error Program::error_at(Position at, const std::string& message) const {
    return bad_input("{}:{}:{}: {}", file, at.line, at.column, message);
}

void analyse(Program& program, const std::vector<std::size_t>& statements) { Analysis(program, statements).run(); }

std::string infix(const Expression& expression, const std::function<std::string(const Node&)>& leaf_text, bool in_cxx) {
    const auto visit = [&](const Node& node, std::span<Printed> operands) -> Printed {
        if (operands.empty()) return {leaf_text(node)};
        const auto& [op, name, binding, cxx] = operator_of(node.op);
        // A literal exponent lets the compiler multiply.
        if (const Node& last = (&node)[-1]; in_cxx && op == Op::power && last.op <= Op::param &&
                                            last.shape.kind == Kind::integer && std::abs(last.number) <= 64)
            return call(fmt::format("whole_power<{}>", static_cast<int>(last.number)), operands.first(1));
        if (in_cxx ? std::isalpha(cxx.front()) != 0 : binding == 0) return call(in_cxx ? cxx : name, operands);
        if (operands.size() == 1) {
            const std::string operand = std::move(operands[0]).within(binding);
            // C++ would read -- as one operator.
            return {fmt::format("{}{}{}", name, op != Op::negate || operand.starts_with('-') ? " " : "", operand),
                    binding};
        }
        // a + (b + c) rounds otherwise than a + b + c. In C++, & and | bind otherwise than here.
        const int tighter = in_cxx && is_logical(op) ? tightest : binding + 1;
        std::string text =
            std::move(operands[0]).within(is_arithmetic(op) || (is_logical(op) && !in_cxx) ? binding : tighter);
        text += fmt::format(" {} {}", in_cxx ? cxx : name, std::move(operands[1]).within(tighter));
        return {std::move(text), binding};
    };
    return fold<Printed>(expression, visit).text;
}

Names print_stencil(const Program& program) {
    const auto leaf_text = [&](const Node& node) {
        if (node.op == Op::number) return fmt::format("{}", node.number);
        const std::string& name = program.variables[node.read.variable].name;
        const auto [x, y, z] = node.read.offset;
        return node.op == Op::param ? name : fmt::format("{}[{},{},{}]", name, x, y, z);
    };
    Names lines;
    for (const Variable& param : program.variables)
        if (param.role == Role::param)
            lines.push_back(fmt::format("param {} = {}", param.name, param.formula.front().number));
    for (const Group& group : program.groups) {
        const Variable& variable = program.variables[group.variables.front()];
        lines.push_back(fmt::format("{}{} = {}", variable.role == Role::output ? "" : "let ", variable.name,
                                    infix(variable.formula, leaf_text, false)));
    }
    return lines;
}

} // namespace torusbench::language
