#include "base/limits.hpp"
#include "fuzz_target.hpp"
#include "language/program.hpp"
#include "support/catch.hpp"
#include "support/random_programs.hpp"

namespace torusbench::testing {
namespace {

using namespace language;

std::string reprinted(const std::string& text) { return join(parse(text, "s.txt").lines, "\n"); }

std::string error_in(const std::string& text) {
    return error_of([&] { parse(text, "s.txt"); });
}

std::string repeated(const std::string& text, Index times) { return join(Names(times, text), ""); }

} // namespace

TEST_CASE("random texts parse, and damaged ones give a program or an error with its place") {
    Dice dice(2);
    const std::string letters = std::string(" \n\r#()[],=+-*/^<:.e19uk\xff") + '\0';
    for (int n = 0; n < 600; ++n) {
        std::string text = n % 2 == 0 ? RandomStencil(dice, 20).make() : RandomProgram(dice).make();
        CAPTURE(text);
        REQUIRE(reprinted(reprinted(text)) == reprinted(text));
        text.replace(dice.roll(0, std::ssize(text)), dice.roll(0, 2), dice.roll(0, 2),
                     letters[dice.roll(0, std::ssize(letters) - 1)]);
        CAPTURE(text);
        REQUIRE_NOTHROW(LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(text.data()), text.size()));
    }
}

TEST_CASE("operators bind as in C") {
    CHECK(reprinted("r=((1-2)-(3-u[0,0,0]))/(4*5)*(-(-6))+(7*8)") ==
          "r = (1 - 2 - (3 - u[0,0,0])) / (4 * 5) * - -6 + 7 * 8");
    CHECK(reprinted("param a = 8 - 4 - 2 * -3 / 2 / 3\nparam b = -a * (.5 + 1e-1 + 2.)\nr = u[+1,-2,03]") ==
          "param a = 5\nparam b = -13\nr = u[1,-2,3]");
    CHECK(reprinted("param a = -2^2 + 2^3^2 + 4^-0.5 + where(not 1 > 2 and 0 > 1 or 1 + 1 == 2, max(1, 2), 0)\nr = "
                    "(-u[0,0,0])^a") == "param a = 510.5\nr = (-u[0,0,0]) ^ a");
}

TEST_CASE("a Cartesian stencil may use the words of a mesh program as names") {
    const std::string text = "param not = 2\nlet = not - where[0,0,0] * input[1,0,0]\nor = k[0,0,0]";
    CHECK(reprinted(text) == text);
}

TEST_CASE("a stencil means the same however an editor saves it") {
    const std::string plain = "param c = 2\nr = c * u[0,0,0] - u[1,0,0]";
    for (const char* text : {"\xEF\xBB\xBFparam c = 2\r\n\r\nr = c * u[0,0,0] - u[1,0,0]\r\n",
                             "# gr\xC3\xBC\xC3\x9F \\\rPARAM\tc=2 # two\rr = c * u [ 0, 0, 0 ] - u[1,0,0]  ",
                             "param c = 2\nr = c\n  * u[0,0,0] # here\n\n  # and there\n  - u[1,0,0]\n\n#"})
        CHECK(reprinted(text) == plain);
}

TEST_CASE("an error names the file, the line, the column and what was expected") {
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {"", "1:1: expected 'param', 'let' or an output's name, but found the end of the file"},
             {"\r\n\r\nr = a[0,0,0] +* 2", "3:15: expected a number, a name, '-' or '(', but found '*'"},
             {"r = (a[0,0,0] # open\ns = 1", "1:15: expected an operator or ')', but found the end of the line"},
             {"r = a[0,0,0]\n + 2 3", "2:6: expected an operator or the end of the line, but found '3'"},
             {"r = a[0,0]", "1:10: expected ',' and the offset in z, but found ']'"},
             {"r = a[0,0.5,0]", "1:9: expected a whole number from -64 to 64"},
             {"r = a[0,-65,0]", "1:10: expected a whole number from -64 to 64"},
             {"r = 1e999 * a[0,0,0]", "1:5: expected a number that a double can hold"},
             {"param alpha = 1\nr = alhpa", "2:5: expected a param from above or a field with offsets"},
             {"param c = 1 / 0", "1:11: expected a finite value"},
             {"param c = a[0,0,0]", "1:11: expected a number or a param from above"},
             {"param c = 1\nr = c[0,0,0]", "2:5: expected an input, but line 1 makes 'c' a param"},
             {"r = r[1,0,0]", "1:5: expected an input, but line 1 makes 'r' an output"},
             {"r = a[0,0,0]\na = 1", "2:1: expected a new name, but line 1 makes 'a' an input"},
             {"r = a[0,0,0] + A[0,0,0]", "1:16: expected 'a' as in line 1"},
             {"\nr = 1", "2:1: expected the stencil to read a field"},
             {"r = a[0,0,0]; rm x", "1:13: expected an operator or the end of the line, but found ';'"},
             {"\xFF\xFEr",
              "1:1: expected 'param', 'let' or an output's name, but found byte 0xff. Save the file as UTF-8"}}) {
        CAPTURE(text);
        CHECK_THAT(error_in(text), mentions("s.txt:" + message));
    }
}

TEST_CASE("text is taken up to each limit, and refused past it") {
    const auto check = [](Index most, const char* message, const std::function<std::string(Index)>& text_with) {
        CAPTURE(message);
        CHECK(reprinted(reprinted(text_with(most))) == reprinted(text_with(most)));
        CHECK_THAT(error_in(text_with(most + 1)), mentions(message));
    };
    const std::string read = "u[0,0,0]";
    check(256, "1:259: expected at most 256 levels",
          [&](Index n) { return "r=" + repeated("(", n) + read + repeated(")", n); });
    check(256, "at most 256 levels", [&](Index n) { return "r=" + repeated("-", n) + read; });
    check(128, "at most 128 letters", [&](Index n) { return repeated("r", n) + "=" + read; });
    check(limits::stencil_nodes / 2 - 1, "values and operations",
          [&](Index n) { return "r=" + read + repeated("+1", n); });
    check(1 << 20, "limit of 1.0 MiB", [&](Index n) { return "r=" + read + std::string(n - 10, '\n'); });
    check(255, "at most 256 fields", [&](Index n) {
        std::string text;
        while (n-- > 0) text += fmt::format("r{} = {}\n", n, read);
        return text;
    });
}

} // namespace torusbench::testing
