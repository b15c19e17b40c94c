#include "stencil/scanner.hpp"

#include <charconv>
#include <utility>

namespace torusbench::stencil {
namespace {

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
    return {Token::Kind::symbol, 1};
}

std::string describe(const Token& token) {
    if (token.kind == Token::Kind::end_of_line) return "the end of the line";
    if (token.kind == Token::Kind::end_of_text) return "the end of the file";
    const auto first = static_cast<unsigned char>(token.text.front());
    if (first < ' ' || first > '~')
        return fmt::format("byte {:#04x}. Save the file as UTF-8, with only ASCII outside the comments", first);
    constexpr std::size_t enough = 40;
    return fmt::format("'{}{}'", token.text.substr(0, enough), token.text.size() > enough ? "..." : "");
}

} // namespace

Scanner::Scanner(std::string_view text, std::string file)
    : rest_(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0)), file_(std::move(file)) {
    do after_next_ = scan();
    while (after_next_.kind == Token::Kind::end_of_line);
    take();
}

Token Scanner::scan() {
    std::size_t blank = rest_.substr(0, rest_.find_first_not_of(" \t")).size();
    const Index column = column_ + static_cast<Index>(blank);
    if (rest_.substr(blank).starts_with('#')) blank = rest_.substr(0, rest_.find_first_of("\r\n")).size();
    rest_.remove_prefix(blank);

    const auto [kind, length] = kind_and_length(rest_);
    const Token token{kind, rest_.substr(0, length), line_, column};
    rest_.remove_prefix(length);
    line_ += kind == Token::Kind::end_of_line ? 1 : 0;
    column_ = kind == Token::Kind::end_of_line ? 1 : column + static_cast<Index>(length);
    return token;
}

Token Scanner::take() {
    const Token taken = std::exchange(next_, std::exchange(after_next_, scan()));
    if (next_.kind != Token::Kind::end_of_line) return taken;
    while (after_next_.kind == Token::Kind::end_of_line) after_next_ = scan();
    if (after_next_.is_operator()) next_ = std::exchange(after_next_, scan());
    return taken;
}

bool Scanner::take(char symbol) {
    if (!next_.is(symbol)) return false;
    take();
    return true;
}

Error Scanner::error_at(const Token& token, const std::string& message) const {
    return bad_input("{}:{}:{}: {}", file_, token.line, token.column, message);
}

Error Scanner::expected(const std::string& what) const {
    return error_at(next_, fmt::format("expected {}, but found {}", what, describe(next_)));
}

} // namespace torusbench::stencil
