#include "codegen/writing.hpp"

#include "base/index.hpp"

#include <cctype>
#include <sstream>

namespace torusbench::codegen {
namespace {

constexpr std::size_t line_width = 120;

bool is_of_a_name(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

bool is_cxx_word(const std::string& name) {
    static const Names words = split(
        "alignas alignof and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl "
        "concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default "
        "delete do double dynamic_cast else enum explicit export extern float for friend goto if inline int linux long "
        "mutable namespace new noexcept not_eq nullptr operator or_eq private protected public register "
        "reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template "
        "this thread_local throw try typedef typeid typename typeof union unix unsigned using virtual void volatile "
        "wchar_t while xor xor_eq",
        ' ');
    return contains(words, name);
}

/// Before an operator or after a comma, within as few parentheses as leaves the line a third full.
std::size_t break_in(const std::string& line, std::size_t width) {
    const std::size_t indent = line.find_first_not_of(' ');
    std::pair<Index, std::size_t> best{0, 0};
    Index depth = 0;
    for (std::size_t n = indent + 10; n < width && n + 1 < line.size(); ++n) {
        depth += line[n - 1] == '(' || line[n - 1] == '[' ? 1 : line[n - 1] == ')' || line[n - 1] == ']' ? -1 : 0;
        if (line[n] != ' ' && line[n - 1] != ',' && line[n - 1] != '(') continue;
        const auto precedes = [&](std::string_view signs) { return signs.find(line[n + 1]) != std::string_view::npos; };
        const Index place = line[n] != ' '                         ? -20
                            : line[n - 1] == ',' || precedes("+-") ? 1
                            : precedes("*/&|.")                    ? 0
                                                                   : -3;
        const Index score = 10'000 - 2 * depth + place - (3 * n < width ? 1000 : 0);
        best = std::max(best, {score, n});
    }
    return best.second;
}

} // namespace

std::string filled(std::string_view text, const Fillings& fillings) {
    std::string result;
    for (std::size_t word = text.find('$'); word != std::string_view::npos; word = text.find('$')) {
        const std::size_t end = std::min(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", word + 1), text.size());
        const std::string name(text.substr(word + 1, end - word - 1));
        result += std::string(text.substr(0, word)) + (name.empty() ? "$" : fillings.at(name));
        text.remove_prefix(end);
    }
    return result + std::string(text);
}

std::string indented_by_braces(const std::string& text) {
    std::istringstream lines(text);
    std::string result;
    Index depth = 0;
    for (std::string line; std::getline(lines, line);) {
        if (line.empty() && depth > 0) continue;
        result += std::string(4 * (depth - (line.starts_with('}') ? 1 : 0)), ' ') + line + "\n";
        depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
    }
    return result;
}

std::string continued(const std::string& text, Language language) {
    const bool is_fortran = language == Language::fortran;
    std::istringstream lines(text);
    std::string result;
    for (std::string line; std::getline(lines, line); result += line + "\n") {
        const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
        const std::string start = line.substr(indent, 5);
        const std::string lead = start.starts_with("!$") ? start + "   " : is_fortran ? "  & " : "    ";
        while (line.size() > line_width) {
            const std::size_t at = break_in(line, line_width - 2);
            if (at == 0) break;
            result += line.substr(0, at) + (is_fortran ? " &\n" : "\n");
            line = std::string(indent, ' ').append(lead).append(line, line.find_first_not_of(' ', at));
        }
    }
    return result;
}

std::string as_comment(const Names& lines, Language language) {
    std::string text;
    for (const std::string& line : lines)
        text += fmt::format("{}{}{}\n", language == Language::fortran ? "!" : "//", line.empty() ? "" : " ", line);
    return text;
}

std::size_t find_word(std::string_view text, std::string_view name, std::size_t from) {
    for (std::size_t at = text.find(name, from); at != std::string_view::npos; at = text.find(name, at + 1))
        if (const std::size_t end = at + name.size();
            (at == 0 || !is_of_a_name(text[at - 1])) && (end == text.size() || !is_of_a_name(text[end])))
            return at;
    return std::string_view::npos;
}

std::string Identifiers::fresh(const std::string& wish) {
    constexpr std::size_t longest_in_fortran = 63;
    const bool is_fortran = language_ == Language::fortran;
    // C++ keeps names with _ in front or twice for itself, and those in capitals may be macros.
    std::string stem;
    for (const char letter : wish)
        if (const char own = is_of_a_name(letter) ? letter : '_'; own != '_' || (!stem.empty() && stem.back() != '_'))
            stem += own;
    if (stem.ends_with('_')) stem.pop_back();
    if (stem.empty() || std::isdigit(stem.front()) != 0) stem.insert(0, "x");
    if (!is_fortran && stem.size() > 2 && std::ranges::none_of(stem, ::islower)) stem = lower_case(stem);
    for (int n = 1;; ++n) {
        const std::string suffix = n == 1 ? "" : fmt::format("_{}", n);
        std::string name = stem.substr(0, is_fortran ? longest_in_fortran - suffix.size() : stem.size()) + suffix;
        if ((is_fortran || !is_cxx_word(name)) && taken_.insert(is_fortran ? lower_case(name) : name).second)
            return name;
    }
}

std::string Identifiers::later(const std::string& wish, const std::string& thing) {
    add_once(wishes_, {wish, thing});
    return fmt::format("`{}`", std::ranges::find(wishes_, std::pair(wish, thing)) - wishes_.begin());
}

std::string Identifiers::later(const language::Program& program, const Argument& argument, const std::string& wish) {
    const std::string label = label_of(program, argument);
    const std::string usual =
        (argument.kind <= Argument::Kind::constant ? label : lower_case(label)) + (argument.is_gathered ? "_around"
                                                                                   : argument.gather.ring > 0 ? "_ring"
                                                                                                              : "");
    return later(wish.empty() ? usual : wish, fmt::format("{} {} {}", label, argument.variable, argument.gather.ring));
}

Names Identifiers::resolved(Names texts) {
    const bool is_fortran = language_ == Language::fortran;
    for (const std::string& line : split(join(texts, "\n"), '\n')) {
        std::string code = line.substr(0, line.find(is_fortran ? "!" : "//"));
        std::ranges::replace_if(code, std::not_fn(is_of_a_name), ' ');
        for (const std::string& word : split(code, ' ')) taken_.insert(is_fortran ? lower_case(word) : word);
    }
    Names names;
    for (const auto& [wish, thing] : wishes_) names.push_back(fresh(wish));
    for (std::string& text : texts) {
        std::istringstream parts(std::exchange(text, {}));
        bool is_placeholder = false;
        for (std::string part; std::getline(parts, part, '`'); is_placeholder = !is_placeholder)
            text += is_placeholder ? names.at(std::stoul(part)) : part;
    }
    return texts;
}

} // namespace torusbench::codegen
