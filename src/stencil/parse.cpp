#include "core/limits.hpp"
#include "stencil/scanner.hpp"
#include "stencil/text.hpp"

#include <charconv>
#include <cmath>
#include <map>
#include <memory>
#include <optional>

namespace torusbench::stencil {
namespace {

using Kind = Node::Kind;

class Parser {
public:
    Parser(std::string_view text, const std::string& file) : scanner_(text, file) {}

    Tree parse() {
        while (next().kind != Token::Kind::end_of_text || tree_.outputs.empty()) statement();
        if (tree_.inputs.empty())
            throw scanner_.error_at(first_output_, "expected the stencil to read a field, as in u[0,0,0]");
        return tree_;
    }

private:
    enum class Role { param, input, output };

    struct Symbol {
        Role role;
        std::size_t position;
        Token first;
    };

    [[nodiscard]] const Token& next() const { return scanner_.next(); }

    void require(char symbol, const std::string& what) {
        if (!scanner_.take(symbol)) throw scanner_.expected(what);
    }

    void check_limit(const Token& at, Index count, Index most, const char* what) const {
        if (count > most) throw scanner_.error_at(at, fmt::format("expected at most {} {}", most, what));
    }

    Token name(const std::string& what) {
        if (next().kind != Token::Kind::name || same_name(next().text, "param")) throw scanner_.expected(what);
        check_limit(next(), std::ssize(next().text), limits::stencil_name, "letters in a name");
        return scanner_.take();
    }

    /// Field files know no letter case, so that two names must differ in more.
    [[nodiscard]] std::optional<Symbol> find(const Token& token) const {
        const auto found = symbols_.find(lower_case(token.text));
        if (found == symbols_.end()) return std::nullopt;
        const Token& first = found->second.first;
        if (first.text != token.text)
            throw scanner_.error_at(token, fmt::format("expected '{}' as in line {}, since names may not differ in "
                                                       "letter case alone",
                                                       first.text, first.line));
        return found->second;
    }

    [[nodiscard]] Error misused(const Token& token, const Symbol& symbol, const std::string& expected) const {
        const Names roles{"a param", "an input", "an output"};
        return scanner_.error_at(token,
                                 fmt::format("expected {}, but line {} makes '{}' {}", expected, symbol.first.line,
                                             token.text, roles[static_cast<std::size_t>(symbol.role)]));
    }

    void declare(const Token& token, Role role, std::size_t position) {
        if (const auto symbol = find(token)) throw misused(token, *symbol, "a new name");
        symbols_.emplace(lower_case(token.text), Symbol{role, position, token});
        if (role != Role::param) check_limit(token, ++fields_, limits::halo_fields, "fields");
    }

    void statement() {
        in_param_ = next().kind == Token::Kind::name && same_name(next().text, "param");
        if (in_param_) scanner_.take();
        const Token target = name(in_param_ ? "the param's name" : "'param' or an output's name");
        if (!in_param_) declare(target, Role::output, tree_.outputs.size());
        require('=', "'='");
        expression_.clear();
        sum(0);
        if (next().kind != Token::Kind::end_of_line && next().kind != Token::Kind::end_of_text)
            throw scanner_.expected("an operator or the end of the line");
        scanner_.take();
        if (in_param_) return add_param(target);
        if (tree_.outputs.empty()) first_output_ = target;
        tree_.outputs.push_back({std::string(target.text), expression_});
    }

    void add_param(const Token& target) {
        const double value = fold(
            expression_, [&](const Node& node) { return tree_.constant(node); }, [](double& own) { own = -own; },
            [](Kind kind, double& left, double right) {
                with_operator(kind, [&](auto apply) { left = apply(left, right); });
            });
        if (!std::isfinite(value))
            throw scanner_.error_at(target, fmt::format("expected a finite value, not {}", value));
        declare(target, Role::param, tree_.params.size());
        check_limit(target, std::ssize(tree_.params) + 1, limits::stencil_nodes, "params");
        tree_.params.push_back({std::string(target.text), value});
    }

    void add(const Token& at, const Node& node) {
        if (!in_param_) check_limit(at, ++nodes_, limits::stencil_nodes, "values and operations in all");
        expression_.push_back(node);
    }

    void sum(Index depth) {
        product(depth);
        while (next().is('+') || next().is('-')) {
            const Token sign = scanner_.take();
            product(depth);
            add(sign, {sign.is('+') ? Kind::add : Kind::subtract});
        }
    }

    void product(Index depth) {
        factor(depth);
        while (next().is('*') || next().is('/')) {
            const Token sign = scanner_.take();
            factor(depth);
            add(sign, {sign.is('*') ? Kind::multiply : Kind::divide});
        }
    }

    void factor(Index depth) {
        const Token first = next();
        if (first.is('-') || first.is('(')) check_limit(first, depth + 1, limits::stencil_depth, "levels of nesting");
        if (scanner_.take('-')) {
            factor(depth + 1);
            add(first, {Kind::negate});
        } else if (scanner_.take('(')) {
            sum(depth + 1);
            require(')', "an operator or ')'");
        } else if (first.kind == Token::Kind::number) {
            add(first, {.kind = Kind::number, .number = number()});
        } else {
            add(first, named(name("a number, a name, '-' or '('")));
        }
    }

    double number() {
        double value = 0;
        if (std::from_chars(next().text.data(), std::to_address(next().text.end()), value).ec != std::errc{})
            throw scanner_.expected("a number that a double can hold");
        scanner_.take();
        return value;
    }

    Node named(const Token& token) {
        const auto symbol = find(token);
        const bool has_offsets = next().is('[');
        if (symbol && symbol->role == Role::param && !has_offsets)
            return {.kind = Kind::param, .param = symbol->position};
        if (in_param_)
            throw scanner_.error_at(token,
                                    fmt::format("expected a number or a param from above, not '{}'", token.text));
        if (symbol && symbol->role != Role::input) throw misused(token, *symbol, "an input");
        if (!has_offsets && !symbol)
            throw scanner_.error_at(token, fmt::format("expected a param from above or a field with offsets, such as "
                                                       "{0}[0,0,0], but found '{0}'{1}",
                                                       token.text, hint(token.text, names_of(tree_.params))));
        Read read{symbol ? symbol->position : tree_.inputs.size()};
        if (!symbol) {
            declare(token, Role::input, read.input);
            tree_.inputs.emplace_back(token.text);
        }
        for (const auto axis : axes) {
            const char before = axis == 0 ? '[' : ',';
            require(before, fmt::format("'{}' and the offset in {}", before, axis_names[axis]));
            read.offset[axis] = offset();
        }
        require(']', "']'");
        return {.kind = Kind::read, .read = read};
    }

    Index offset() {
        const bool negative = scanner_.take('-');
        if (!negative) scanner_.take('+');
        Index size = 0;
        const auto [end, error] = std::from_chars(next().text.data(), std::to_address(next().text.end()), size);
        if (error != std::errc{} || end != next().text.end() || size > limits::halo_depth)
            throw scanner_.expected(fmt::format("a whole number from -{0} to {0}", limits::halo_depth));
        scanner_.take();
        return negative ? -size : size;
    }

    Scanner scanner_;
    Tree tree_;
    std::map<std::string, Symbol> symbols_; ///< by their names in lower case
    Expression expression_;
    Token first_output_;
    bool in_param_ = false;
    Index fields_ = 0;
    Index nodes_ = 0;
};

} // namespace

Tree parse(std::string_view text, const std::string& file) {
    if (std::ssize(text) > limits::stencil_text)
        throw bad_input("{} is past the limit of {} for a stencil", file, format_bytes(limits::stencil_text));
    return Parser(text, file).parse();
}

} // namespace torusbench::stencil
