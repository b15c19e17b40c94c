#include "codegen/kernel.hpp"
#include "language/interpreter.hpp"
#include "support/catch.hpp"
#include "support/grids.hpp"

#include <numeric>

namespace torusbench::testing {
namespace {

constexpr auto declarations = "input x : cell level\ninput e : edge level\ninput c : cell C2E\n";

codegen::MeshProgram program_with(const std::string& lines) { return {"own", declarations + lines, "p"}; }

/// The first output by level and point, with "-" for no value. The grid is the two cells 012 and 213, and an input is
/// 10 times its row plus its point.
std::string on_two_cells(const std::string& lines, Index levels = 1) {
    const language::Program program = program_with(lines).program;
    const Grid grid = tables_of_triangles({{0, 1, 2}, {2, 1, 3}});
    const auto input = [](std::size_t, Index row, std::span<const Index> ids) {
        std::vector<double> values;
        for (const Index id : ids) values.push_back(static_cast<double>(10 * row + id));
        return values;
    };
    const std::size_t output = program.with_role(language::Role::output).front();
    std::vector<Index> ids;
    while (std::ssize(ids) < grid.count(program.variables[output].shape.location.value()))
        ids.push_back(std::ssize(ids));
    Names rows(levels);
    interpret(program, {&output, 1}, ids, {levels, std::bind_front(&Grid::neighbours, &grid), input}, {1e-15},
              [&](std::size_t, Index level, const language::Row& row) {
                  Names values;
                  for (std::size_t n = 0; n < ids.size(); ++n)
                      values.push_back(
                          !row.lacks.empty() && row.lacks[n] != 0 ? "-" : fmt::format("{:g}", row.values[n].value));
                  rows[level] = join(values, " ");
              });
    return join(rows, "; ");
}

/// Each loop by what it stores, with a mark for its sweep.
std::string loops_of(const std::string& lines) {
    const codegen::MeshProgram own = program_with(lines);
    Names stages(own.schedule.stages.size());
    for (const language::Nest& nest : own.schedule.nests)
        for (const language::Loop& loop : nest.loops) {
            for (const std::size_t stored : loop.stores) stages[nest.stage] += own.program.variables[stored].name;
            stages[nest.stage] += loop.sweep > 0 ? "v " : loop.sweep < 0 ? "^ " : " ";
        }
    return join(stages, "| ");
}

language::Formula first_formula(const codegen::MeshProgram& own, const language::FormulaChoice& choice) {
    return formula_of(own.program, own.schedule.nests.front().loops.front(), choice);
}

} // namespace

TEST_CASE("the interpreter gives what is worked out on paper") {
    // The cells have the edges 0 1 2 and 1 3 4, so only edge 1 has two cells.
    CHECK(on_two_cells("output y = sum(c * e[C2E])") == "50 118");
    CHECK(on_two_cells("output y = max(e[C2E]) - min(e[C2E]) + c[2] + id(cell)") == "22 25");
    CHECK(on_two_cells("output y = sum(x[E2C] + 1)") == "1 3 1 2 2");
    CHECK(on_two_cells("output y = x[E2C][1]") == "- 1 - - -");
    CHECK(on_two_cells("output y = where(has(E2C), x[E2C][1], -1)") == "-1 1 -1 -1 -1");
    CHECK(on_two_cells("output y = where(e < 9, 7, x[E2C][1])") == "- 7 - - -");
    CHECK(on_two_cells("a = x[E2C][1]\noutput y = sum(a[C2E])") == "- -");
    CHECK(on_two_cells("output y = x[k+1] + k / levels", 2) == "10 11; - -");
    CHECK(on_two_cells("output y = x + where(k == 0, 0, y[k-1])", 3) == "0 1; 10 12; 30 33");
    CHECK(on_two_cells("a = where(k == levels - 1, 0, y[k+1])\noutput y = x + a", 3) == "30 33; 30 32; 20 21");
    for (const std::string level : {"k + n", "1 + k", "2 * (k + n) - k - 1"})
        CHECK(on_two_cells("param n = 1\noutput y = x[" + level + "]", 2) == "10 11; - -");
    CHECK(on_two_cells("param n = 1\noutput y = c[n + 1]") == "20 21");
    CHECK(on_two_cells("output y = where(k > 0, x)", 2) == "- -; 10 11");
    CHECK(on_two_cells("output y = where(has(E2C) or false, e)") == "- 1 - - -");
    CHECK(on_two_cells("output y = floor(x / 2 - 0.2) + cos(x) + 4 * atan(x)") == "0 3.68189");
    CHECK(on_two_cells("output y = x[2 * k - 1]", 3) == "0 1; 10 11; 20 21");
}

TEST_CASE("a wrong program gets its place, and the dimensions that clash") {
    for (const auto& [lines, message] : std::vector<std::pair<std::string, std::string>>{
             {"output y = x + e", "4:14: a value on cells meets one on edges"},
             {"output y = sum(x[C2E])", "4:16: C2E leads to edges, but 'x' is on cells"},
             {"output y = sum(x[C2EC])",
              "4:18: expected a connectivity, a slot or a level, but found 'C2EC'; did you mean"},
             {"output y = sum(c * x[C2E2C])", "4:18: the slots of C2E meet those of C2E2C"},
             {"output y = sum(c[E2C])", "4:16: 'c' has the slots of C2E, so E2C cannot gather it"},
             {"output y = sum(x)", "4:12: expected a value with slots"},
             {"output y = c[3]", "4:13: C2E has the slots 0 to 2"},
             {"output y = c", "4:8: an output has no slots, but 'y' has those of C2E"},
             {"output y = k", "4:8: an output needs a location"},
             {"output y : edge = x", "4:8: a value on edges meets one on cells"},
             {"output y = y + x", "4:12: 'y' is not set above"},
             {"output y = z[k-1] + x", "4:12: 'z' is never set"},
             {"output y = y[k-1] + y[k+1] + x",
              "4:21: 'y' depends on itself, which makes a scan, and a scan goes either down or up"},
             {"output y = x + sum(y[k-1][C2E2C])",
              "4:20: 'y' depends on itself, which makes a scan, and a scan stays within its column"},
             {"output y = where(x, 1, 2)", "4:12: expected a condition"},
             {"output y = x * (x > 1)", "4:14: expected a number, but found a condition"},
             {"output y = x[k + x]", "4:13: expected a connectivity, a slot, or a level that is a whole number"},
             {"output y = sqr(x)", "4:12: expected a function, but found 'sqr'; did you mean 'sqrt'?"},
             {"output y = min(x, x, x)", "4:12: min takes 1 or 2 values, not 3"},
             {"stage one\na = 2 * x\noutput y = sum(a[E2C])", "6:16: stage one is one loop, so it cannot gather 'a'"},
             {"a = x\nstage one\noutput y = a", "5:7: the statements above are in no stage"},
             {"a = x\na = x\noutput y = a", "5:1: expected a new name, but line 4 makes 'a' an intermediate"},
             {"input z : cell E2C", "4:16: E2C does not go with cell"},
             {"input z : cells", "4:11: expected cell, edge, vertex, level, vp, integer, boolean, sign, constant or a "
                                 "connectivity, but found 'cells'; did you mean 'cell'?"},
             {"input z from 2 to 1", "4:9: expected a range from its lower end"},
             {"input k : level", "4:7: expected an input's name, but found 'k'"},
             {"exchange c", "4:10: 'c' is constant"},
             {"output y = sum(c * e[E2C])", "4:20: E2C leads to cells, but 'e' is on edges"},
             {"output y = x[k + 0.5]", "4:14: expected an offset that is a whole number from -64 to 64"},
             {"output y = c[-1]", "4:14: expected a slot that is a whole number"},
             {"stage a\ns = x[E2C]\nstage b\noutput y = sum(s)", "7:16: 's' has slots, so it is not stored"},
             {"stage a\nt = x\nstage b\nt = t[k-1]\noutput y = t", "7:5: 't' on another level could be its old"},
             {"stage 1", "4:7: expected the stage's name"},
             {"output y = x**2", "4:14: expected a number, a name, '-' or '(', but found '*'. A power is x^2"},
             {"output y = 0.5_wp * x", "4:15: expected an operator or the end of the line, but found '_wp'. A number"},
             {"output y = x +\n x", "4:15: expected a number, a name, '-' or '(', but found the end of the line. To"},
             {"a = x", "4:6: expected an output"},
             {"a = x[k+64]\noutput y = a[k+1]", "4:5: expected at most 64 levels"}}) {
        CAPTURE(lines);
        CHECK_THAT(error_of([&, text = lines] { program_with(text); }), mentions("p:" + message));
    }
}

TEST_CASE("a program past a limit is refused at once") {
    const auto chain = [](int count, const char* step) {
        std::string lines = "a0 = x\n";
        for (int n = 0; n < count; ++n) lines += fmt::format(fmt::runtime(step), n + 1, n);
        return lines + fmt::format("output y = a{}", count);
    };
    CHECK_NOTHROW(program_with(chain(1022, "a{} = a{} + 1\n")));
    CHECK_THAT(error_of([&] { program_with(chain(1023, "a{} = a{} + 1\n")); }), mentions("at most 1024 formulas"));
    CHECK_THAT(error_of([&] { program_with(chain(70, "a{} = sum(a{}[C2E2C])\n")); }), mentions("at most 64 vertices"));
    CHECK_THAT(error_of([&] { program_with(chain(900, "a{} = sum(a{} * x[C2E2C2E2C])\n")); }),
               mentions("at most 8192 values and operations in a loop"));
}

TEST_CASE("a program means the same in any letter case of its words, and over several lines") {
    const std::string text =
        "\xEF\xBB\xBFINPUT x : Cell Level\r\nOutput y = SUM(\r\n  x[c2e2c] # each\r\n)\r\n  + x[K+1]\r\n";
    CHECK(language::parse(text, "").lines == Names{"INPUT x : Cell Level", "Output y = SUM( x[c2e2c] ) + x[K+1]"});
}

TEST_CASE("flops are those that the outputs need, and bytes those of the slots that are read") {
    const auto flops = [](const std::string& lines) {
        const std::vector<Index> each = program_with(lines).program.flops();
        return std::accumulate(each.begin(), each.end(), Index{0});
    };
    CHECK(flops("t = sum(c * c)\noutput y = t") == 5);
    CHECK(flops("t = sum(c * c)\noutput y = t * x") == 1);
    CHECK(flops("param on = 0\nt = x * x * x\noutput y = where(on > 0, t + 1, 2 * x)") == 1);
    CHECK(program_with("output y = x * (c[0] + c[2])").schedule.slots_read.at(2) == std::set{0, 2});
}

TEST_CASE("only what a later loop reads is stored") {
    CHECK(loops_of("a = 2 * x\nunused = a * a\noutput y = a[k+1] - a") == "y ");
    CHECK(loops_of("a = 2 * x\nt = a[E2C]\nb = t[1] - t[0]\noutput y = sum(b[C2E])\noutput z = b") == "a | b | y z ");
    CHECK(loops_of("stage one\na = 2 * x\nt = 2 * c\nstage two\noutput y = sum(a * t)") == "a | y ");
    CHECK(loops_of("m = 1 / (2 + q[k-1])\nq = x * m\nr = q * m\noutput y = r + y[k+1]") == "qrv y^ ");
    CHECK(loops_of("q = x + q[k-1]\noutput y = q[k-1]\noutput z = q[k+1]") == "qyv z ");
}

TEST_CASE("a name that is set again keeps its array, unless its old value is still read") {
    CHECK(program_with("stage one\na = 2 * x\nstage two\nb = a + 1\nstage three\na = b\nstage four\noutput y = a")
              .schedule.reused.size() == 1);
    CHECK(
        program_with("stage one\na = 2 * x\nstage two\na = a + 1\nstage three\noutput y = a").schedule.reused.empty());
}

TEST_CASE("ICON's loop does not branch on its inputs") {
    const auto source = [](const std::string& lines) {
        const codegen::MeshProgram own = program_with(lines);
        return codegen::Kernel(own, own.schedule.nests.front().loops.front(), {codegen::mesh_variants.data()})
            .sources[0];
    };
    CHECK_THAT(source("output y = where(x > 1, x, 2)"), mentions("blend(") && !mentions("where("));
    CHECK_THAT(source("output y = where(k > 1, x, 2)"), !mentions("blend("));
    // On the levels it does, outside the loop over the points.
    CHECK_THAT(source("output y = where(k > 1, x, 2 / x)"), mentions("points();"));
}

TEST_CASE("a kernel gets masks, selects and folded weights only where it needs them") {
    using language::SlotOrder;
    const auto coefficients = [](const std::string& lines, const language::FormulaChoice& choice) {
        return first_formula(program_with(lines), choice).coefficients[0].size();
    };
    CHECK(coefficients("output y = sum(e[V2E])", {Gaps::at_boundary}) == 0);
    CHECK(coefficients("output y = max(e[V2E])", {Gaps::at_boundary}) == 6);
    CHECK(coefficients("output y = max(e[V2E])", {Gaps::none}) == 0);
    CHECK(coefficients("output y = x[E2C][0] * x[E2C][1]", {Gaps::none, SlotOrder::fixed}) == 0);
    CHECK(coefficients("output y = x[E2C][0] / x[E2C][1]", {Gaps::none, SlotOrder::fixed}) == 1);
    CHECK(first_formula(program_with("output y = x[E2C][0] / x[E2C][1]"), {Gaps::none, SlotOrder::any}).in_grid_order ==
          std::vector{&e2c});
    const auto selects = [](const std::string& formula) {
        const auto own = first_formula(program_with("output y = " + formula), {Gaps::none, SlotOrder::fixed});
        return std::ranges::count_if(
            own.computed, [&](int n) { return own.terms[n].op == language::Op::where && own.terms[n].on_field; });
    };
    CHECK(selects("x[E2C][0] / x[E2C][1]") == 2);
    CHECK(selects("(x[E2C][1] - x[E2C][0]) / (x[E2C][0] + x[E2C][1])") == 0);

    const auto nabla4 = built_in_program(
        *std::ranges::find(codegen::built_in_programs(), std::string("nabla4"), &codegen::BuiltInText::name));
    CHECK(first_formula(nabla4, {Gaps::at_boundary, SlotOrder::fixed}).coefficients[0].size() == 10);
    CHECK(first_formula(nabla4, {Gaps::at_boundary, SlotOrder::fixed, Precision::all_double, true})
              .coefficients[0]
              .size() == 9);
}

} // namespace torusbench::testing
