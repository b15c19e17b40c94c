#include "base/index.hpp"
#include "base/limits.hpp"
#include "language/program.hpp"

#include <charconv>
#include <cmath>
#include <fstream>
#include <map>
#include <utility>

namespace torusbench::language {
namespace {

struct Token {
    enum class Kind { name, number, symbol, end_of_line, end_of_text };

    Kind kind = Kind::end_of_text;
    std::string_view text; ///< a symbol is a comparison, or any other single byte
    Position at;

    /// Whether it is this symbol, or this word in any letter case.
    [[nodiscard]] bool is(std::string_view spelled) const { return same_name(text, spelled); }
    [[nodiscard]] bool is_name() const { return kind == Kind::name; }
    [[nodiscard]] bool ends_line() const { return kind == Kind::end_of_line || kind == Kind::end_of_text; }
    /// For a message.
    [[nodiscard]] std::string described() const;
};

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view digits = "0123456789";
constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

bool has(std::string_view letters, char letter) { return letters.find(letter) != std::string_view::npos; }

std::pair<Token::Kind, std::size_t> kind_and_length(std::string_view text) {
    if (text.empty()) return {Token::Kind::end_of_text, 0};
    if (has("\r\n", text.front())) return {Token::Kind::end_of_line, text.starts_with("\r\n") ? 2 : 1};
    if (has(digits, text.front()) || text.front() == '.') {
        double value = 0;
        const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
        if (end != text.data()) return {Token::Kind::number, end - text.data()};
    }
    if (has(name_letters, text.front()))
        return {Token::Kind::name, text.substr(0, text.find_first_not_of(name_letters)).size()};
    return {Token::Kind::symbol, has("<>=!", text.front()) && text.substr(1).starts_with('=') ? 2 : 1};
}

/// Whether the rest of a line that begins with this token has an assignment.
bool starts_statement(const Token& first, std::string_view rest) {
    while (first.is_name() && !rest.empty() && !has("#\r\n", rest.front())) {
        const std::size_t length = kind_and_length(rest).second;
        if (rest.substr(0, length) == "=") return true;
        rest.remove_prefix(length);
    }
    return false;
}

std::string Token::described() const {
    if (kind == Kind::end_of_line) return "the end of the line";
    if (kind == Kind::end_of_text) return "the end of the file";
    const auto first = static_cast<unsigned char>(text.front());
    if (first < ' ' || first > '~')
        return fmt::format("byte {:#04x}. Save the file as UTF-8, with only ASCII outside the comments", first);
    constexpr std::size_t enough = 40;
    return fmt::format("'{}{}'", text.substr(0, enough), text.size() > enough ? "..." : "");
}

/// Drops comments, blank lines, and the line ends within parentheses and before a leading operator. The last token is
/// the end of the text.
std::vector<Token> scan(std::string_view text) {
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    std::vector<Token> tokens;
    Position at;
    Index open = 0;
    for (bool is_over = false; !is_over;) {
        std::size_t blank = text.substr(0, text.find_first_not_of(" \t")).size();
        at.column += static_cast<Index>(blank);
        if (text.substr(blank).starts_with('#')) blank = text.substr(0, text.find_first_of("\r\n")).size();
        text.remove_prefix(blank);
        const auto [kind, length] = kind_and_length(text);
        const Token token{kind, text.substr(0, length), at};
        text.remove_prefix(length);
        at = kind == Token::Kind::end_of_line ? Position{at.line + 1, 1}
                                              : Position{at.line, at.column + static_cast<Index>(length)};
        is_over = kind == Token::Kind::end_of_text;

        const bool starts_line = tokens.empty() || tokens.back().ends_line();
        if (kind == Token::Kind::end_of_line && starts_line) continue;
        // After a parenthesis that was never closed, the line's end is kept for the error.
        const bool continues = open > 0 ? !is_over && !starts_statement(token, text)
                                        : kind == Token::Kind::symbol && has("+-*/", token.text.front());
        if (!tokens.empty() && starts_line && continues) tokens.pop_back();
        if (starts_line && !continues) open = 0;
        open += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        tokens.push_back(token);
    }
    return tokens;
}

const mesh::Connectivity* connectivity_named(const Token& token) {
    const auto* const found =
        std::ranges::find_if(mesh::connectivities, [&](const mesh::Connectivity* any) { return token.is(any->name); });
    return found == mesh::connectivities.end() ? nullptr : *found;
}

std::optional<Location> location_named(const Token& token) {
    for (const Location location : locations)
        if (token.is(name_of(location))) return location;
    return std::nullopt;
}

Names connectivity_names() {
    Names names;
    for (const mesh::Connectivity* connectivity : mesh::connectivities) names.emplace_back(connectivity->name);
    return names;
}

/// The tokens, and the names that statements and formulas share.
class Reader {
protected:
    Reader(std::string_view text, const std::string& file) : tokens_(scan(text)) {
        program_.file = file;
        for (std::size_t n = 0; n + 1 < tokens_.size(); ++n)
            if ((n == 0 || tokens_[n - 1].ends_line()) && (tokens_[n].is("input") || tokens_[n].is("output")) &&
                tokens_[n + 1].is_name())
                program_.is_on_mesh = true;
    }

    [[nodiscard]] const Token& next(std::size_t ahead = 0) const {
        return tokens_[std::min(taken_ + ahead, tokens_.size() - 1)];
    }

    Token take() {
        const Token token = next();
        const Token& before = tokens_[taken_ > 0 ? taken_ - 1 : 0];
        if (!token.ends_line()) {
            std::string& line =
                taken_ == 0 || before.ends_line() ? program_.lines.emplace_back() : program_.lines.back();
            if (!line.empty() && before.text.end() != token.text.begin()) line += ' ';
            line += token.text;
        }
        taken_ = std::min(taken_ + 1, tokens_.size() - 1);
        return token;
    }

    bool take(std::string_view spelled) {
        if (!next().is(spelled)) return false;
        take();
        return true;
    }

    [[nodiscard]] Error error_at(const Token& token, const std::string& message) const {
        return program_.error_at(token.at, message);
    }

    [[nodiscard]] Error expected(const std::string& what, const Names& near = {}) const {
        return error_at(next(), fmt::format("expected {}, but found {}{}", what, next().described(), advice(near)));
    }

    /// Mostly for habits from Fortran.
    [[nodiscard]] std::string advice(const Names& near) const {
        const Token& before = tokens_[taken_ > 0 ? taken_ - 1 : 0];
        if (next().is("*") && before.is("*")) return ". A power is x^2";
        if (next().is("!")) return ". A comment starts with #";
        if (next().is("&") || (next().ends_line() && before.text.size() == 1 && has("+-*/", before.text.front())))
            return ". To continue a line, start the next one with the operator";
        if (next().is_name() && before.kind == Token::Kind::number && before.text.end() == next().text.begin())
            return ". A number has no kind, and its exponent is written as in 1e-3";
        return next().is_name() ? hint(next().text, near) : "";
    }

    void require(std::string_view spelled, const std::string& what) {
        if (!take(spelled)) throw expected(what);
    }

    void check_limit(const Token& at, Index count, Index most, const char* what) const {
        if (count > most) throw error_at(at, fmt::format("expected at most {} {}", most, what));
    }

    /// Cartesian stencils keep only `param` for themselves.
    [[nodiscard]] bool is_reserved(const Token& token) const {
        const auto is = [&](const char* word) { return token.is(word); };
        return is("param") ||
               (program_.is_on_mesh &&
                (connectivity_named(token) != nullptr ||
                 std::ranges::any_of(std::array{"k", "levels", "and", "or", "not", "true", "false"}, is)));
    }

    Token name(const std::string& what) {
        if (!next().is_name() || is_reserved(next())) throw expected(what);
        check_limit(next(), std::ssize(next().text), limits::stencil_name, "letters in a name");
        return take();
    }

    double number() {
        double value = 0;
        if (next().kind != Token::Kind::number ||
            std::from_chars(next().text.data(), std::to_address(next().text.end()), value).ec != std::errc{})
            throw expected("a number that a double can hold");
        take();
        return value;
    }

    /// Field files know no letter case, so that two names must differ in more.
    [[nodiscard]] std::optional<std::size_t> find(const Token& token) const {
        const auto found = symbols_.find(lower_case(token.text));
        if (found == symbols_.end()) return std::nullopt;
        const Variable& known = program_.variables[found->second];
        if (known.name != token.text)
            throw error_at(token, fmt::format("expected '{}' as in line {}, since names may not differ in letter case "
                                              "alone",
                                              known.name, known.at.line));
        return found->second;
    }

    [[nodiscard]] Error misused(const Token& token, std::size_t variable, const std::string& wanted) const {
        const Names roles{"a param", "an input", "an intermediate", "an output"};
        const Variable& known = program_.variables[variable];
        return error_at(token, fmt::format("expected {}, but line {} makes '{}' {}", wanted, known.at.line, token.text,
                                           roles[static_cast<std::size_t>(known.role)]));
    }

    std::size_t add_variable(const Token& token, Variable variable) {
        if (variable.role == Role::param) check_limit(token, ++params_, limits::stencil_nodes, "params");
        if (variable.is_computed()) check_limit(token, ++formulas_, limits::stencil_statements, "formulas");
        if (variable.role == Role::input || variable.role == Role::output)
            check_limit(token, ++fields_, limits::halo_fields, "fields");
        variable.at = token.at;
        if (!variable.name.empty()) symbols_[lower_case(variable.name)] = program_.variables.size();
        program_.variables.push_back(std::move(variable));
        return program_.variables.size() - 1;
    }

    [[nodiscard]] bool is_awaited(std::size_t variable) const {
        return program_.variables[variable].is_computed() && program_.variables[variable].formula.empty();
    }

    [[nodiscard]] std::size_t stage() const { return program_.stages.empty() ? 0 : program_.stages.size() - 1; }

    Program program_;
    std::vector<std::size_t> statements_; ///< the computed variables, as they are set
    std::size_t exchanges_ = 0;

private:
    std::vector<Token> tokens_;
    std::size_t taken_ = 0;
    std::map<std::string, std::size_t> symbols_; ///< by their names in lower case
    Index params_ = 0;
    Index formulas_ = 0;
    Index fields_ = 0;
};

class FormulaReader : protected Reader {
protected:
    using Reader::Reader;

    /// What a formula may have beside numbers and params.
    enum class May { nothing, levels, all };

    Expression formula(May may) {
        is_constant_ = may != May::all;
        has_levels_ = may != May::nothing && program_.is_on_mesh;
        expression_.clear();
        binary(1, 0);
        return expression_;
    }

private:
    void add(const Token& at, Node node) {
        if (!is_constant_) check_limit(at, ++nodes_, limits::stencil_nodes, "values and operations in all");
        node.at = at.at;
        expression_.push_back(node);
    }

    [[nodiscard]] const Operator* infix_operator() const {
        const auto found = std::ranges::find_if(operators(), [&](const Operator& any) {
            return any.binding > 0 && operands_of(any.op) == 2 && next().is(any.name);
        });
        return found == operators().end() ? nullptr : &*found;
    }

    /// All that binds at least so tightly.
    void binary(int binding, Index depth) {
        check_limit(next(), depth, limits::stencil_depth, "levels of nesting");
        const Token first = next();
        const bool negates = first.is("not") && !next(1).is("[") && !find(first);
        if (first.is("-") || (negates && binding <= operator_of(Op::logical_not).binding)) {
            check_limit(take(), depth + 1, limits::stencil_depth, "levels of nesting");
            binary(operator_of(negates ? Op::logical_not : Op::negate).binding, depth + 1);
            add(first, {negates ? Op::logical_not : Op::negate});
        } else {
            operand(depth);
        }
        for (const Operator* found = nullptr; (found = infix_operator()) != nullptr && found->binding >= binding;) {
            const Token sign = take();
            // Powers group from the right.
            binary(found->binding + (found->op == Op::power ? 0 : 1), depth + (found->op == Op::power ? 1 : 0));
            add(sign, {found->op});
        }
    }

    void operand(Index depth) {
        const Token first = next();
        const std::size_t start = expression_.size();
        if (first.is("(")) {
            check_limit(take(), depth + 1, limits::stencil_depth, "levels of nesting");
            binary(1, depth + 1);
            require(")", "an operator or ')'");
        } else if (first.kind == Token::Kind::number) {
            add(first, {Op::number, number()});
        } else if (first.is_name() && next(1).is("(")) {
            call(depth + 1);
        } else if (has_levels_ && (first.is("k") || first.is("levels"))) {
            add(take(), {first.is("k") ? Op::level : Op::levels});
        } else if (program_.is_on_mesh && (first.is("true") || first.is("false"))) {
            take();
            for (const Op op : {Op::number, Op::number, first.is("true") ? Op::equal : Op::unequal}) add(first, {op});
        } else {
            named(name("a number, a name, '-' or '('"));
        }
        while (program_.is_on_mesh && !is_constant_ && next().is("[")) subscript(start, depth + 1);
        if (const Node& last = expression_.back();
            last.reads() && is_awaited(last.read.variable) && (last.op != Op::read || last.read.levels_on() == 0))
            throw error_at(first, fmt::format("'{0}' is not set above, so it can only be read on another level, as in "
                                              "{0}[k-1]{1}",
                                              first.text, hint(first.text, known_names())));
    }

    [[nodiscard]] Names known_names() const {
        Names names = connectivity_names();
        for (std::size_t n = 0; n < program_.variables.size(); ++n)
            if (!is_awaited(n)) names.push_back(program_.variables[n].name);
        return names;
    }

    void call(Index depth) {
        const bool has_grid = program_.is_on_mesh && !is_constant_;
        Names functions = has_grid ? Names{"has", "id"} : Names{};
        for (const Operator& any : operators())
            if (any.binding == 0 && (has_grid || !any.in_cxx.empty())) functions.emplace_back(any.name);
        if (!contains(functions, lower_case(next().text))) throw expected("a function", functions);
        const Token function = take();
        take();
        if (function.is("has") || function.is("id")) return call_on_grid(function);
        std::size_t count = 0;
        do {
            binary(1, depth);
            ++count;
        } while (take(","));
        require(")", "an operator, ',' or ')'");
        Names counts;
        for (const Operator& any : operators()) {
            if (any.binding != 0 || !function.is(any.name) || (!has_grid && any.in_cxx.empty())) continue;
            if (operands_of(any.op) == count) return add(function, {any.op});
            counts.insert(counts.begin(), std::to_string(operands_of(any.op)));
        }
        throw error_at(function,
                       fmt::format("{} takes {}, not {}", function.text,
                                   join(counts, " or ") + (counts == Names{"1"} ? " value" : " values"), count));
    }

    void call_on_grid(const Token& function) {
        const auto location = location_named(next());
        if (function.is("id") && !location) throw expected("cell, edge or vertex");
        const mesh::Connectivity* through = connectivity_named(next());
        if (function.is("has") && through == nullptr) throw expected("a connectivity", connectivity_names());
        take();
        require(")", "')'");
        add(function,
            {location ? Op::id : Op::has, 0, {location ? static_cast<std::size_t>(*location) : 0, {}, through}});
    }

    void named(const Token& token) {
        auto variable = find(token);
        const Role role = variable ? program_.variables[*variable].role : Role::input;
        if (variable && role == Role::param && (program_.is_on_mesh || !next().is("[")))
            return add(token, {Op::param, program_.variables[*variable].formula.front().number, {*variable}});
        if (is_constant_)
            throw error_at(token, fmt::format("expected a number or a param from above, not '{}'", token.text));
        if (program_.is_on_mesh)
            return add(token, {Op::read, 0, {variable ? *variable : add_variable(token, {std::string(token.text)})}});

        if (variable && (role == Role::param || role == Role::output || is_awaited(*variable)))
            throw misused(token, *variable, "an input");
        if (role == Role::intermediate && !next().is("[")) return add(token, {Op::read, 0, {*variable}});
        if (!variable && !next().is("[")) {
            Names params;
            for (const std::size_t param : program_.with_role(Role::param))
                params.push_back(program_.variables[param].name);
            throw error_at(token, fmt::format("expected a param from above or a field with offsets, such as "
                                              "{0}[0,0,0], but found '{0}'{1}",
                                              token.text, hint(token.text, params)));
        }
        if (!variable)
            variable = add_variable(
                token, {std::string(token.text), Role::input, {}, {.kind = Kind::real, .is_static = false}});
        Read read{*variable};
        for (const auto axis : axes) {
            const char* before = axis == 0 ? "[" : ",";
            require(before, fmt::format("'{}' and the offset in {}", before, axis_names[axis]));
            read.offset[axis] = offset();
        }
        require("]", "']'");
        add(token, {Op::read, 0, read});
    }

    Index offset() {
        const bool negative = take("-");
        if (!negative) take("+");
        Index size = 0;
        const auto [end, error] = std::from_chars(next().text.data(), std::to_address(next().text.end()), size);
        if (error != std::errc{} || end != next().text.end() || size > limits::halo_depth)
            throw expected(fmt::format("a whole number from -{0} to {0}", limits::halo_depth));
        take();
        return negative ? -size : size;
    }

    /// The read that the operand from `start` on is. If it is none that `suits`, it becomes a variable of its own.
    template <class Suits>
    Read& as_read(std::size_t start, const Token& at, Suits suits) {
        if (expression_.back().op == Op::read && suits(expression_.back().read)) return expression_.back().read;
        Variable part{.name = "", .shape = {.kind = Kind::real}, .stage = stage()};
        part.formula.assign(expression_.begin() + static_cast<Index>(start), expression_.end());
        expression_.resize(start);
        add(at, {Op::read, 0, {statements_.emplace_back(add_variable(at, std::move(part)))}});
        return expression_.back().read;
    }

    struct Line {
        double at_0;
        double slope;
    };

    /// If a subscript is linear in k, with only numbers and params. So x[k+1], x[1+k] and x[k+n] mean the same.
    static std::optional<Line> line_in_k(const Expression& index) {
        return fold<std::optional<Line>>(index, [](const Node& node, auto of) -> std::optional<Line> {
            if (node.op == Op::level) return Line{0, 1};
            if (node.op == Op::number || node.op == Op::param) return Line{node.number, 0};
            if (node.op != Op::negate && (!is_arithmetic(node.op) || !of.back())) return std::nullopt;
            if (!of[0]) return std::nullopt;
            const auto [a, b] = std::pair(*of[0], *of.back());
            if ((node.op == Op::divide && b.slope != 0) || (node.op == Op::multiply && a.slope * b.slope != 0))
                return std::nullopt;
            const double at_0 = apply(node.op, a.at_0, b.at_0);
            return Line{at_0, apply(node.op, a.at_0 + a.slope, b.at_0 + b.slope) - at_0};
        });
    }

    void subscript(std::size_t start, Index depth) {
        const Token bracket = take();
        const auto on_this_level = [](const Read& read) { return read.levels_on() == 0; };
        if (const mesh::Connectivity* through = connectivity_named(next())) {
            take();
            as_read(start, bracket, [](const Read& read) { return read.through == nullptr; }).through = through;
        } else if (next().is_name() && next(1).is("]") && !is_reserved(next()) && !find(next())) {
            throw expected("a connectivity, a slot or a level", known_names());
        } else {
            const Token first = next();
            const Index nodes = nodes_;
            Expression operand = std::exchange(expression_, {});
            binary(1, depth);
            const Expression index = std::exchange(expression_, std::move(operand));
            const auto line = line_in_k(index);
            if (!line || (line->slope != 0 && line->slope != 1)) {
                const Read read = as_read(start, bracket, on_this_level);
                expression_.pop_back();
                expression_.insert(expression_.end(), index.begin(), index.end());
                add(bracket, {Op::read_at_level, 0, read});
            } else if (const Index least = line->slope == 0 ? 0 : -limits::halo_depth;
                       line->at_0 != std::floor(line->at_0) || line->at_0 < least || line->at_0 > limits::halo_depth) {
                throw error_at(first, fmt::format("expected {} that is a whole number from {} to {}",
                                                  least == 0 ? "a slot" : "an offset", least, limits::halo_depth));
            } else {
                nodes_ = nodes;
                if (line->slope == 0)
                    add(bracket, {Op::slot, line->at_0});
                else if (line->at_0 != 0)
                    as_read(start, bracket, on_this_level).offset[2] = static_cast<Index>(line->at_0);
            }
        }
        require("]", "']'");
    }

    Expression expression_;
    bool is_constant_ = false;
    bool has_levels_ = false;
    Index nodes_ = 0;
};

class Parser : FormulaReader {
public:
    Parser(std::string_view text, const std::string& file) : FormulaReader(text, file) {}

    Program parse() && {
        while (next().kind != Token::Kind::end_of_text ||
               !contains(program_.variables, Role::output, &Variable::role)) {
            statement();
            if (!next().ends_line()) throw expected("an operator or the end of the line");
            take();
        }
        for (std::size_t n = 0; n < program_.variables.size(); ++n)
            if (is_awaited(n)) throw program_.error_at(program_.variables[n].at, program_.label(n) + " is never set");
        if (!program_.is_on_mesh && program_.with_role(Role::input).empty())
            throw program_.error_at(program_.variables[program_.with_role(Role::output).front()].at,
                                    "expected the stencil to read a field, as in u[0,0,0]");
        analyse(program_, statements_);
        if (!program_.is_on_mesh) program_.lines = print_stencil(program_);
        return std::move(program_);
    }

private:
    /// A word is only a keyword before a name, so that a variable may be called so too.
    bool take_keyword(const char* word) { return next(1).is_name() && take(word); }

    void statement() {
        if (take("param")) return param();
        if (!program_.is_on_mesh) {
            const bool is_let = take_keyword("let");
            return assignment(name("'param', 'let' or an output's name"), is_let ? Role::intermediate : Role::output);
        }
        if (take_keyword("input")) return inputs();
        if (!next(1).is("=") && !next(1).is(":") && take("stage")) return begin_stage();
        if (take_keyword("exchange")) return exchange();
        const bool is_output = take_keyword("output");
        if (next().kind == Token::Kind::end_of_text) throw expected("an output, as in output y = x");
        assignment(name("a name of your own, or 'input', 'output', 'param', 'stage' or 'exchange'"),
                   is_output ? Role::output : Role::intermediate);
    }

    /// One that may rest on the level is checked on a usual one.
    std::pair<Expression, double> constant(May may) {
        const Token first = next();
        const Expression expression = formula(may);
        const double value = value_on_level(expression, 40, 80);
        if (!std::isfinite(value)) throw error_at(first, fmt::format("expected a finite value, not {}", value));
        return {expression, value};
    }

    void require_new(const Token& token) const {
        if (const auto known = find(token)) throw misused(token, *known, "a new name");
    }

    void param() {
        const Token target = name("the param's name");
        require("=", "'='");
        const double value = constant(May::nothing).second;
        require_new(target);
        add_variable(target, {.name = std::string(target.text), .role = Role::param, .formula = {{Op::number, value}}});
    }

    /// What follows a colon.
    void dimensions(Variable& variable) {
        Names words{"cell", "edge", "vertex", "level", "vp", "integer", "boolean"};
        if (variable.role == Role::input) words.insert(words.end(), {"sign", "constant"});
        Shape& shape = variable.shape;
        do {
            const Token word = next();
            const mesh::Connectivity* slots = connectivity_named(word);
            if (slots == nullptr && !contains(words, lower_case(word.text))) {
                const std::string what = join(words) + " or a connectivity";
                std::ranges::copy(connectivity_names(), std::back_inserter(words));
                throw expected(what, words);
            }
            take();
            const auto location = slots != nullptr ? slots->from : location_named(word);
            if (location && shape.location && location != shape.location)
                throw error_at(word, fmt::format("{} does not go with {}, since a value has one location", word.text,
                                                 name_of(*shape.location)));
            if (slots != nullptr && shape.slots != nullptr)
                throw error_at(word, fmt::format("a value has one kind of slots, and not both {} and {}",
                                                 shape.slots->name, slots->name));
            if (location) shape.location = location;
            if (slots != nullptr) shape.slots = slots;
            if (word.is("integer") || word.is("boolean"))
                shape.kind = word.is("integer") ? Kind::integer : Kind::boolean;
            variable.is_short = shape.kind != Kind::real;
            shape.level = shape.level || word.is("level");
            variable.is_vp = variable.is_vp || word.is("vp");
            variable.is_sign = variable.is_sign || word.is("sign");
            variable.is_constant = variable.is_constant || word.is("constant");
        } while (next().is_name() && !next().is("from"));
    }

    void seeded_range(Variable& input) {
        if (input.is_sign || input.shape.kind != Kind::real) {
            input.low.front().number = input.shape.kind == Kind::boolean ? 0 : -1;
            input.high.front().number = 1;
        }
        const Token from = next();
        if (!take("from")) return;
        if (input.is_sign || input.shape.kind == Kind::boolean)
            throw error_at(from, "a sign or a condition has no range");
        const May may = input.shape.level ? May::levels : May::nothing;
        double low = 0;
        double high = 0;
        std::tie(input.low, low) = constant(may);
        require("to", "'to' and the range's end");
        std::tie(input.high, high) = constant(may);
        const auto is_whole = [](double end) {
            return end == std::floor(end) && std::abs(end) <= limits::whole_number;
        };
        if (low > high || !std::isfinite(high - low))
            throw error_at(from, "expected a range from its lower end to its upper one");
        if (input.shape.kind == Kind::integer && !(is_whole(low) && is_whole(high)))
            throw error_at(from, fmt::format("expected a range of whole numbers within {}", limits::whole_number));
    }

    void inputs() {
        std::vector<Token> names;
        do names.push_back(name("an input's name"));
        while (take(","));
        Variable input{.name = "", .role = Role::input, .shape = {.kind = Kind::real, .is_static = false}};
        if (take(":") && !next().is("from") && !next().ends_line()) dimensions(input);
        seeded_range(input);
        if (!next().ends_line()) throw expected("':' and its dimensions, 'from' or the end of the line");
        for (const Token& token : names) {
            require_new(token);
            input.name = token.text;
            add_variable(token, input);
        }
    }

    void begin_stage() {
        if (program_.stages.empty() && !statements_.empty())
            throw error_at(next(), "the statements above are in no stage. Name the first stage too");
        program_.stages.emplace_back(name("the stage's name").text);
    }

    void exchange() {
        const std::size_t number = ++exchanges_;
        do {
            const Token token = name("the name of a field");
            const auto known = find(token);
            if (!known || is_awaited(*known)) throw error_at(token, fmt::format("'{}' is not set above", token.text));
            Variable& field = program_.variables[*known];
            if (!field.is_computed() && !field.is_state())
                throw error_at(token, fmt::format("'{}' is constant, so it needs no exchange", token.text));
            field.exchange = number;
        } while (take(","));
    }

    void assignment(const Token& target, Role role) {
        Variable variable{
            .name = std::string(target.text), .role = role, .shape = {.kind = Kind::real}, .stage = stage()};
        std::optional<std::size_t> own = find(target);
        if (own && !is_awaited(*own)) {
            const Variable& known = program_.variables[*own];
            if (known.role != Role::intermediate || known.stage == stage()) throw misused(target, *own, "a new name");
            variable.replaces = std::exchange(own, std::nullopt);
        }
        // Until its formula is read, the name means a scan, or else the variable that it replaces.
        if (!own && !variable.replaces) own = add_variable(target, variable);
        if (program_.is_on_mesh && take(":")) dimensions(variable);
        require("=", "'='");
        variable.formula = formula(May::all);
        for (const Node& node : variable.formula)
            if (node.reads() && node.read.variable == variable.replaces && node.read.levels_on() != 0)
                throw program_.error_at(node.at, fmt::format("'{}' on another level could be its old value or its new "
                                                             "one. Give the new one another name",
                                                             variable.name));
        variable.at = target.at;
        if (own) program_.variables[*own] = variable;
        statements_.push_back(own ? *own : add_variable(target, variable));
    }
};

} // namespace

Program parse(std::string_view text, const std::string& file) {
    if (std::ssize(text) > limits::stencil_text)
        throw bad_input("{} is past the limit of {} for a stencil", file, format_bytes(limits::stencil_text));
    return Parser(text, file).parse();
}

std::string text_of(const std::string& path, const Names& others) {
    std::ifstream file(path, std::ios::binary);
    std::string text(limits::stencil_text + 1, '\0'); // one more, so that the parser sees it is too long
    if (!file || file.read(text.data(), std::ssize(text)).bad())
        throw bad_input("cannot read stencil file '{}': {}. Built in are {}{}", path, system_error_text(), join(others),
                        hint(path.substr(0, path.rfind('.')), others));
    text.resize(file.gcount());
    return text;
}

} // namespace torusbench::language
