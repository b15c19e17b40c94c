#pragma once

#include "stencil/tree.hpp"
#include "support/dice.hpp"

#include <array>

namespace torusbench::testing {

/// Makes trees whose names would collide with C++ or with the generated code, if they could.
class RandomStencil {
public:
    /// Unless `divides_freely`, it divides only by what cannot come near 0.
    RandomStencil(Dice& dice, Index reach, bool divides_freely)
        : dice_(dice), reach_(reach), divides_freely_(divides_freely) {}

    stencil::Tree make() {
        tree_ = {};
        names_ = {"int", "i", "x", "y_stride", "load", "Real", "NULL", "_Pragma", "linux", "in_i", "at_0_0_0_i", "e1"};
        for (Index n = dice_.roll(0, 2); n > 0; --n)
            tree_.params.push_back({new_name(), dice_.roll(0, 1) == 0 ? -number() : number()});
        for (Index n = dice_.roll(1, 3); n > 0; --n) {
            value_.clear();
            grow(dice_.roll(0, 4));
            if (tree_.inputs.empty()) value_.insert(value_.end(), {read(), {Kind::add}});
            tree_.outputs.push_back({new_name(), value_});
        }
        return tree_;
    }

private:
    using Kind = stencil::Node::Kind;

    std::string new_name() {
        std::swap(names_.back(), names_[dice_.roll(0, std::ssize(names_) - 1)]);
        std::string name = names_.back();
        names_.pop_back();
        return name;
    }

    double number() { return std::array{1.0, 2.0, 0.1, 1.0 / 3, 1e-3, 12.5}[dice_.roll(0, 5)]; }

    stencil::Node read() {
        const auto input = static_cast<std::size_t>(dice_.roll(0, std::min<Index>(std::ssize(tree_.inputs), 2)));
        if (input == tree_.inputs.size()) tree_.inputs.push_back(new_name());
        Triple offset;
        for (Index& own : offset) own = dice_.roll(0, 1) * dice_.roll(-reach_, reach_);
        return {.kind = Kind::read, .read = {input, offset}};
    }

    stencil::Node leaf() {
        const Index roll = dice_.roll(0, 4);
        if (roll == 0) return {.kind = Kind::number, .number = number()};
        if (roll > 1 || tree_.params.empty()) return read();
        return {.kind = Kind::param, .param = static_cast<std::size_t>(dice_.roll(0, std::ssize(tree_.params) - 1))};
    }

    void grow(Index depth) {
        if (depth == 0) return value_.push_back(leaf());
        const auto kind =
            static_cast<Kind>(dice_.roll(static_cast<Index>(Kind::negate), static_cast<Index>(Kind::divide)));
        grow(depth - 1);
        if (kind != Kind::negate) grow(kind == Kind::divide && !divides_freely_ ? 0 : dice_.roll(0, depth - 1));
        value_.push_back({kind});
    }

    Dice& dice_;
    Index reach_;
    bool divides_freely_;
    Names names_;
    stencil::Tree tree_;
    stencil::Expression value_;
};

} // namespace torusbench::testing
