#pragma once

#include "base/box.hpp"
#include "base/error.hpp"
#include "base/field.hpp"
#include "base/text.hpp"
#include "mesh/connectivity.hpp"

#include <functional>
#include <optional>
#include <span>

// The tree of a mesh program or a Cartesian stencil. docs/programs.md describes the language.
namespace torusbench::language {

/// By the number of operands.
enum class Op {
    number,
    param,
    read,
    level,
    levels,
    id,
    has,
    order, ///< only in a formula: the kernel's slot for one of the grid's

    read_at_level, ///< at the level that its operand computes
    slot,
    sum,
    least,
    greatest,
    negate,
    logical_not,
    sqrt,
    abs,
    exp,
    log,
    sin,
    cos,
    tan,
    asin,
    acos,
    atan,
    sinh,
    cosh,
    tanh,
    floor,

    add,
    subtract,
    multiply,
    divide,
    power,
    min,
    max,
    less,
    less_equal,
    greater,
    greater_equal,
    equal,
    unequal,
    logical_and,
    logical_or,
    only_where, ///< `where` without a third operand

    where
};

constexpr std::size_t operands_of(Op op) {
    return op < Op::read_at_level ? 0 : op < Op::add ? 1 : op < Op::where ? 2 : 3;
}
constexpr bool is_arithmetic(Op op) { return op >= Op::add && op <= Op::divide; }
/// Of one number, from the mathematical library.
constexpr bool is_elementary(Op op) { return op == Op::sqrt || (op >= Op::exp && op <= Op::tanh); }
constexpr bool is_comparison(Op op) { return op >= Op::less && op <= Op::unequal; }
constexpr bool is_logical(Op op) { return op == Op::logical_not || op == Op::logical_and || op == Op::logical_or; }

/// How an operation is written.
struct Operator {
    Op op;
    std::string_view name;
    int binding;             ///< higher binds tighter; 0 for a function
    std::string_view in_cxx; ///< a function if it starts with a letter
};

std::span<const Operator> operators();
const Operator& operator_of(Op op);

/// An operation on plain numbers, with 1 for true. It takes no slots or levels.
double apply(Op op, double a, double b = 0, double c = 0);

struct Position {
    Index line = 1;
    Index column = 1;
};

/// Each may stand for the one before it, but a condition for none.
enum class Kind { real, integer, boolean };

struct Shape {
    std::optional<Location> location = {};
    const mesh::Connectivity* slots = nullptr;
    bool level = false;
    Kind kind = Kind::integer;
    bool is_static = true; ///< it rests only on k, levels, params and has

    [[nodiscard]] int slot_count() const { return slots == nullptr ? 1 : slots->slots; }
    /// Whether it can be stored.
    [[nodiscard]] bool is_field() const { return location && slots == nullptr; }
    bool operator==(const Shape&) const = default;
};

/// A variable as seen from the point that is computed.
struct Read {
    std::size_t variable = 0;
    Triple offset = {}; ///< in a mesh program, levels go along z
    const mesh::Connectivity* through = nullptr;

    [[nodiscard]] Index levels_on() const { return offset[2]; }
    [[nodiscard]] auto key() const {
        return std::tuple(variable, offset, through == nullptr ? 0 : 1 + mesh::position_of(*through));
    }
    bool operator==(const Read&) const = default;
    bool operator<(const Read& other) const { return key() < other.key(); }
};

struct Node {
    Op op = Op::number;
    double number = 0; ///< also a param's value, a slot, and 1 for a `where` whose condition is static
    Read read = {};    ///< also a param's variable, and the connectivity of `has` or of a reduction
    Position at = {};
    Shape shape = {};

    [[nodiscard]] bool reads() const { return op == Op::read || op == Op::read_at_level; }
};

/// A tree with each node after its operands, so that a long sum needs no deep recursion.
using Expression = std::vector<Node>;

/// Works from the leaves up. `visit(node, operands)` gives a node's value.
template <class Value, class Nodes, class Visit>
Value fold(Nodes& expression, Visit visit) {
    std::vector<Value> stack;
    for (auto& node : expression) {
        const std::size_t below = stack.size() - operands_of(node.op);
        Value value = visit(node, std::span(stack).subspan(below));
        stack.resize(below);
        stack.push_back(std::move(value));
    }
    return std::move(stack.back());
}

/// Of an expression that has only numbers, params, `k` and `levels`.
double value_on_level(const Expression& expression, Index level, Index levels);

enum class Role { param, input, intermediate, output };

struct Variable {
    std::string name; ///< empty for a part of a formula that is read at other points
    Role role = Role::intermediate;
    Position at = {};
    Shape shape = {};
    bool is_vp = false;
    bool is_short = false;   ///< a condition, or a whole number by the text's word. It takes 4 bytes, as in Fortran
    Expression formula = {}; ///< a param's is its value

    // An input's seeded values. Their range may differ from level to level.
    Expression low = {{Op::number, 0.5}};
    Expression high = {{Op::number, 1.5}};
    bool is_sign = false;
    bool is_constant = false; ///< though it has levels

    std::size_t stage = 0;
    std::size_t exchange = 0;                 ///< the number of the statement that exchanges it, from 1
    std::optional<std::size_t> replaces = {}; ///< the variable that had its name in an earlier stage

    [[nodiscard]] bool is_computed() const { return role == Role::intermediate || role == Role::output; }
    [[nodiscard]] bool is_exchanged() const { return exchange > 0; }
    /// Whether it is an input that a model computes anew in each step.
    [[nodiscard]] bool is_state() const { return !is_computed() && shape.is_field() && shape.level && !is_constant; }
    [[nodiscard]] ValueType type(const RealTypes& types) const {
        return is_short ? types.whole : is_vp ? types.vp : types.wp;
    }
};

/// One variable, or those that read each other on other levels.
struct Group {
    std::vector<std::size_t> variables;
    int sweep = 0; ///< of a scan: 1 from level 0 down, and -1 up
};

/// Its names differ from each other in more than letter case.
struct Program {
    std::string file;
    bool is_on_mesh = false;
    std::vector<Variable> variables;
    std::vector<Group> groups; ///< of the computed variables, each after those that it reads
    Names stages;              ///< empty where the text names none
    Names lines;               ///< the statements, without comments; they parse to the same program

    [[nodiscard]] std::vector<std::size_t> with_role(Role role) const;
    /// By variable, for one of its values: the + - * / and ^ in its text, for each slot, without those that are the
    /// same for all points, or for all levels of the outputs. It is 0 unless an output needs it.
    [[nodiscard]] std::vector<Index> flops() const;
    /// "'x'", or where a variable without a name stands.
    [[nodiscard]] std::string label(std::size_t variable) const;
    /// "FILE:LINE:COLUMN: message".
    [[nodiscard]] Error error_at(Position at, const std::string& message) const;
};

/// Errors start with `file`, the line and the column.
Program parse(std::string_view text, const std::string& file);
/// The contents of a user's file. `others` are the names that need none, for the error.
std::string text_of(const std::string& path, const Names& others);

/// The last step of parsing. From the variables in the order of their statements, it finds shapes, groups and stages.
void analyse(Program& program, const std::vector<std::size_t>& statements);

/// With only the parentheses that the tree needs, in this language or in C++.
std::string infix(const Expression& expression, const std::function<std::string(const Node&)>& leaf_text, bool in_cxx);
/// The lines of a Cartesian stencil, spelled in one way however the text has them.
Names print_stencil(const Program& program);

} // namespace torusbench::language
