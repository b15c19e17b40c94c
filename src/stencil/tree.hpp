#pragma once

#include "core/box.hpp"
#include "core/text.hpp"

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace torusbench::stencil {

/// An input at an offset from the point that is computed.
struct Read {
    std::size_t input = 0;
    Triple offset = {};

    bool operator==(const Read&) const = default;
    bool operator<(const Read& other) const { return std::pair(input, offset) < std::pair(other.input, other.offset); }
};

struct Node {
    enum class Kind { number, param, read, negate, add, subtract, multiply, divide };

    Kind kind = Kind::number;
    double number = 0; ///< never negative
    std::size_t param = 0;
    Read read = {};

    bool operator==(const Node&) const = default;
};

/// A tree with each node after its operands, so that a long sum needs no deep recursion.
using Expression = std::vector<Node>;

struct Param {
    std::string name;
    double value = 0;

    bool operator==(const Param&) const = default;
};

struct Assignment {
    std::string name;
    Expression value;

    bool operator==(const Assignment&) const = default;
};

/// A parsed stencil. Its names differ from each other in more than letter case.
struct Tree {
    std::vector<Param> params;
    Names inputs; ///< in the order of their first reads
    std::vector<Assignment> outputs;

    bool operator==(const Tree&) const = default;

    /// Of a node that is a number or a param.
    [[nodiscard]] double constant(const Node& node) const {
        return node.kind == Node::Kind::number ? node.number : params[node.param].value;
    }
};

/// Works from the leaves up: `leaf(node)` makes a value, `negate(value)` changes it, and `combine(kind, left, right)`
/// leaves its result in `left`.
template <class Leaf, class Negate, class Combine>
auto fold(const Expression& expression, Leaf leaf, Negate negate, Combine combine) {
    std::vector<decltype(leaf(Node{}))> stack;
    for (const Node& node : expression) {
        if (node.kind < Node::Kind::negate) {
            stack.push_back(leaf(node));
        } else if (node.kind == Node::Kind::negate) {
            negate(stack.back());
        } else {
            combine(node.kind, stack[stack.size() - 2], stack.back());
            stack.pop_back();
        }
    }
    return std::move(stack.back());
}

/// Calls `use` with the function object of a binary node.
template <class Use>
void with_operator(Node::Kind kind, Use use) {
    if (kind == Node::Kind::add) return use(std::plus{});
    if (kind == Node::Kind::subtract) return use(std::minus{});
    if (kind == Node::Kind::multiply) return use(std::multiplies{});
    use(std::divides{});
}

/// Each once, by input and offset.
std::vector<Read> reads_of(const Tree& tree);

/// How far the reads go in each axis: `begin` is 0 or less, and `end` is 1 more than the farthest.
Block reach_of(const std::vector<Read>& reads);

Index nodes_of(const Tree& tree);

/// For one point. Signs, and operations on constants alone, cost nothing.
Index flops_of(const Tree& tree);

/// The most operations that one value passes through.
Index height_of(const Expression& expression);

} // namespace torusbench::stencil
