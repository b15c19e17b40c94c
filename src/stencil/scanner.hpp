#pragma once

#include "core/error.hpp"
#include "core/index.hpp"

#include <string>
#include <string_view>

namespace torusbench::stencil {

struct Token {
    enum class Kind { name, number, symbol, end_of_line, end_of_text };

    Kind kind = Kind::end_of_text;
    std::string_view text; ///< a symbol is any other single byte
    Index line = 1;
    Index column = 1;

    [[nodiscard]] bool is(char symbol) const { return kind == Kind::symbol && text.front() == symbol; }
    [[nodiscard]] bool is_operator() const { return is('+') || is('-') || is('*') || is('/'); }
};

/// Cuts a stencil's text into tokens. It drops comments, blank lines, and the line end before a leading operator.
class Scanner {
public:
    Scanner(std::string_view text, std::string file);

    [[nodiscard]] const Token& next() const { return next_; }
    Token take();

    /// Takes the next token if it is this symbol.
    bool take(char symbol);

    /// "FILE:LINE:COLUMN: message".
    [[nodiscard]] Error error_at(const Token& token, const std::string& message) const;
    /// The error that the next token is not what was expected.
    [[nodiscard]] Error expected(const std::string& what) const;

private:
    Token scan();

    std::string_view rest_;
    std::string file_;
    Index line_ = 1;
    Index column_ = 1;
    Token next_;
    Token after_next_;
};

} // namespace torusbench::stencil
