#pragma once

#include "base/text.hpp"
#include "mesh/connectivity.hpp"
#include "support/dice.hpp"

#include <fmt/format.h>

#include <functional>

namespace torusbench::testing {

/// Writes texts whose names would collide with C++ or with the generated code, if they could. Whatever the inputs, no
/// formula overflows or divides by 0.
class RandomText {
protected:
    explicit RandomText(Dice& dice) : dice_(dice) {}

    bool one_in(Index n) { return dice_.roll(1, n) == 1; }

    template <class Items>
    auto any_of(const Items& items) {
        return items[dice_.roll(0, std::ssize(items) - 1)];
    }

    std::string new_name() {
        const Names awkward{"int",
                            "i",
                            "x",
                            "y_stride",
                            "load",
                            "Real",
                            "NULL",
                            "_Pragma",
                            "linux",
                            "in_i",
                            "at_0_0_0_i",
                            "e1",
                            "f0",
                            "p",
                            "sum",
                            "let",
                            "jk",
                            "nlev",
                            "merge",
                            "wp",
                            "ranges",
                            "run",
                            std::string(70, 'n')};
        const Index n = names_++ + first_name_;
        return awkward[n % std::ssize(awkward)] + (names_ > std::ssize(awkward) ? fmt::format("_{}", names_) : "");
    }

    std::string number() { return any_of(Names{"1", "2", "0.1", "(1/3)", "1e-3", "2.5", "scale"}); }

    std::string condition(const std::function<std::string()>& operand) {
        const auto compared = [&] {
            const std::string left = operand();
            const std::string sign = any_of(Names{"<", "<=", ">", ">=", "==", "!="});
            return fmt::format("{} {} {}", left, sign, operand());
        };
        const std::string first = compared();
        const std::string joint = any_of(Names{"", "", "and", "or", "and not"});
        return joint.empty() ? first : fmt::format("{} {} {}", first, joint, compared());
    }

    /// One operation on what `operand` writes.
    std::string operation(const std::function<std::string()>& operand) {
        const std::string form = any_of(Names{
            "(# + #)", "(# - #)", "(# + #)", "# * #", "# * #", "# / (1 + abs(#))", "-#", "sqrt(abs(#))", "exp(-abs(#))",
            "log(2 + abs(#))", "min(#, #)", "max(#, #)", "min(abs(#), 9)^2", "(1 + abs(#))^-0.5", "where(?, #, #)",
            any_of(Names{"sin(#)", "cos(#)", "tan(tanh(#))", "asin(sin(#) / 2)", "acos(cos(#) / 2)", "sinh(atan(#))",
                         "cosh(tanh(#))", "floor(#)"})});
        std::string text;
        for (const char letter : form)
            text += letter == '#' ? operand() : letter == '?' ? condition(operand) : std::string(1, letter);
        return text;
    }

    Dice& dice_;
    std::string text_ = "param scale = -0.75\n";

private:
    Index first_name_ = dice_.roll(0, 22);
    Index names_ = 0;
};

class RandomStencil : RandomText {
public:
    RandomStencil(Dice& dice, Index reach) : RandomText(dice), reach_(reach) {}

    std::string make() && {
        for (Index n = dice_.roll(1, 3); n > 0; --n) fields_.push_back(new_name());
        for (Index lets = dice_.roll(0, 2), n = lets + dice_.roll(1, 2); n > 0; --n, --lets) {
            const std::string name = new_name();
            const std::string value = formula(dice_.roll(0, lets > 0 ? 2 : 3));
            text_ += fmt::format("{}{} = {} + {}\n", lets > 0 ? "let " : "", name, value, read());
            if (lets > 0) fields_.push_back(name);
        }
        return text_;
    }

private:
    std::string read() {
        std::array<Index, 3> offset{};
        for (Index& own : offset) own = one_in(2) ? 0 : dice_.roll(-reach_, reach_);
        return fmt::format("{}[{},{},{}]", any_of(fields_), offset[0], offset[1], offset[2]);
    }

    std::string formula(Index depth) {
        if (depth == 0) return one_in(4) ? number() : read();
        return operation([&] { return formula(dice_.roll(0, depth - 1)); });
    }

    Index reach_;
    Names fields_;
};

class RandomProgram : RandomText {
public:
    explicit RandomProgram(Dice& dice) : RandomText(dice) {}

    std::string make() && {
        const bool has_marks = one_in(3);
        if (one_in(4)) add_condition();
        for (Index n = dice_.roll(1, 4); n > 0; --n) {
            const Place place{any_of(locations), nullptr, !one_in(6)};
            const std::string name = new_name();
            const std::string first = one_in(3) ? linear(place) : formula(place, dice_.roll(1, 3));
            std::string value = first + " + " + field(place);
            if (place.level && one_in(4))
                value = fmt::format(fmt::runtime(one_in(2) ? "{0} + where(k == 0, 0, 2 * {1}[k-1] - 1.5 * {1}[k-1])"
                                                           : "{0} - where(k >= levels - 2, 1, {1}[k+2] / 3)"),
                                    value, name);
            text_ += fmt::format("{}{} : {}{}{} = {}\n", n == 1 || one_in(3) ? "output " : "", name,
                                 name_of(place.location), place.level ? " level" : "", one_in(3) ? " vp" : "", value);
            if (has_marks && one_in(2)) text_ += "exchange " + name + "\n";
            fields_.emplace_back(name, place);
        }
        return inputs_ + text_;
    }

private:
    struct Place {
        Location location;
        const Connectivity* slots;
        bool level;
    };

    std::string input(const std::string& dimensions) {
        const std::string name = new_name();
        inputs_ += fmt::format("input {}{}{}\n", name, dimensions.empty() ? "" : " : ", dimensions);
        return name;
    }

    /// Mostly the latest one that fits, so that statements rest on each other.
    std::string field(const Place& place) {
        for (auto own = fields_.rbegin(); own != fields_.rend(); ++own)
            if (own->second.location == place.location && (place.level || !own->second.level) && !one_in(4))
                return own->first;
        const bool level = place.level && !one_in(5);
        const std::string dimensions =
            fmt::format("{}{}{} from -1 to 1", name_of(place.location), level ? " level" : "", one_in(3) ? " vp" : "");
        return fields_.emplace_back(input(dimensions), Place{place.location, nullptr, level}).first;
    }

    const Connectivity* connectivity_from(Location location) {
        for (;;)
            if (const Connectivity* any = any_of(connectivities); any->from == location) return any;
    }

    std::string gathered(const Place& place) {
        return field({place.slots->to, nullptr, place.level}) + "[" + place.slots->name + "]";
    }

    /// Which is stored, and read through a table.
    void add_condition() {
        const Connectivity* slots = any_of(connectivities);
        const std::string whole = input(std::string(name_of(slots->to)) + " level integer");
        const std::string name = new_name();
        const std::string count = new_name();
        text_ +=
            fmt::format("output {0} = {1} > 0 or false\noutput {2} : integer = sum(where({0}[{3}], {1}[{3}], -2))\n",
                        name, whole, count, slots->name);
        fields_.emplace_back(count, Place{slots->from, nullptr, true});
    }

    /// Set-up may fold it.
    std::string linear(Place place) {
        place.slots = connectivity_from(place.location);
        const std::string weights = input(place.slots->name);
        const std::string values = gathered(place);
        if (one_in(2)) return fmt::format("sum({} * {})", weights, values);
        return fmt::format("where(has({0}), ({1} * {2})[{3}] - {1}[0] * {2}[1], 0)", place.slots->name, weights, values,
                           dice_.roll(0, place.slots->slots - 1));
    }

    std::string leaf(const Place& place) {
        const std::string location = name_of(place.location);
        const Index roll = dice_.roll(0, place.level ? 13 : 8);
        if (roll < 4 && place.slots != nullptr) return gathered(place);
        if (roll == 4 && place.slots != nullptr)
            return input(place.slots->name + std::string(place.level && one_in(3) ? " level" : ""));
        if (roll == 5) return one_in(2) ? number() : input("");
        if (roll == 6)
            return one_in(2) ? "where(" + input(location + " boolean") + ", 1, 2)" : "id(" + location + ") / 1000";
        if (roll == 9) return one_in(2) ? "k / levels" : input("level") + "[k+1]";
        if (roll == 10) return field(place) + any_of(Names{"[k-1]", "[k+2]"});
        if (roll == 11) return "where(k > 0, " + field(place) + any_of(Names{"[k-1], 1)", "[k-1], 1)", ")"});
        if (roll != 12) return field(place);
        const std::string read =
            input(std::string(name_of(place.slots != nullptr ? place.slots->to : place.location)) + " level");
        return fmt::format("{}{}[k + {}]", read, place.slots != nullptr ? fmt::format("[{}]", place.slots->name) : "",
                           input(location + " level integer from -2 to 2"));
    }

    std::string formula(const Place& place, Index depth) {
        if (depth == 0) return leaf(place);
        if (place.slots != nullptr || !one_in(3))
            return operation([&] { return formula(place, dice_.roll(0, depth - 1)); });
        const Place around{place.location, connectivity_from(place.location), place.level};
        const std::string first = gathered(around);
        const std::string value = fmt::format("({} {} {})", first, one_in(2) ? '*' : '+', formula(around, depth - 1));
        const std::string slot = fmt::format("{}[{}]", value, dice_.roll(0, around.slots->slots - 1));
        return any_of(Names{"sum" + value, "sum" + value, "min" + value, "max" + value, slot,
                            fmt::format("where(has({}), {}, 0.5)", around.slots->name, slot)});
    }

    std::string inputs_;
    std::vector<std::pair<std::string, Place>> fields_;
};

} // namespace torusbench::testing
