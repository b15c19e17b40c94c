#include "base/process.hpp"
#include "program.hpp"
#include "support/catch.hpp"

#include <filesystem>

namespace torusbench::testing {
namespace {

constexpr auto kernel_program =
    "input x : edge level\ninput c : cell C2E\nparam dt = 0.3\noutput y = dt * sum(c * x[C2E])\n";

struct OwnKernels : Program {
    OwnKernels() { write_file(folder / "own.stencil", kernel_program); }

    /// Gives the file's text.
    std::string emit(const std::string& file, const std::string& options) const {
        const Outcome outcome = run(common + options + " --emit " + file + " --output emit.jsonl --overwrite");
        INFO(outcome.err);
        REQUIRE(outcome.code == 0);
        return contents_of(folder / file);
    }

    static std::string replaced(std::string text, const std::string& old, const std::string& by) {
        const std::size_t at = text.find(old);
        INFO(old);
        REQUIRE(at != std::string::npos);
        return text.replace(at, old.size(), by);
    }

    [[nodiscard]] Outcome outcome_of(const std::string& file, const std::string& text, const std::string& options = "",
                                     const Names& wrapper = {}) const {
        write_file(folder / file, text);
        return run(common + "--kernel " + file + " --output result.jsonl --overwrite" + (options.empty() ? "" : " ") +
                       options,
                   1, wrapper);
    }

    std::string common = "--workload own.stencil --tile 8x9 --levels 5 --samples 2 --cache warm ";
};

} // namespace

TEST_CASE_METHOD(OwnKernels, "a kernel is timed beside its origin, with the settings that it was emitted with",
                 "[.kernels]") {
    emit("icon.f90", "--variant unstructured-nproma --set loop_exchange=0 --set nproma=8 --precision mixed");
    emit("tuned.cpp", "--variant hybrid-kfirst-simd --precision mixed");
    const auto all =
        measure("--workload own.stencil --grid sphere:R2B1 --levels 3 --kernel icon.f90 --kernel tuned.cpp", 2);
    REQUIRE(all.size() == 4);
    for (const int n : {0, 1}) {
        const nlohmann::json& own = all[2 + n];
        CHECK(own.at("variant") == (n == 0 ? "icon" : "tuned"));
        CHECK(own.at("baseline") == all[n].at("variant"));
        CHECK(own.at("parameters") == all[n].at("parameters"));
        CHECK(own.at("precision") == "mixed");
        CHECK(number(own.at("speedup").at("loaded").at("ratio")) > 0);
    }
    CHECK(all[0].at("parameters").at("nproma") == 8);
    CHECK(all[0].at("parameters").at("loop_exchange") == 0);
    CHECK(measure("--workload own.stencil --tile 8x8 --kernel icon.f90 --variant icon").size() == 1);
    CHECK_THAT(run(common + "--kernel icon.f90 --variant icon --precision double").err,
               mentions("written for --precision mixed"));
    CHECK_FALSE(std::filesystem::exists(folder / "mo_own.mod"));
}

TEST_CASE_METHOD(OwnKernels, "a kernel must match the program's signature, and not its text", "[.kernels]") {
    const std::string text = emit("mine.f90", "--variant unstructured-kfirst");
    const auto with_program = [&](const std::string& old, const std::string& by) {
        write_file(folder / "own.stencil", replaced(kernel_program, old, by));
        return outcome_of("mine.f90", text);
    };
    CHECK(with_program("0.3", "7").code == 0);
    CHECK(with_program("output y = dt * sum(c * x[C2E])", "t = x[C2E] * dt\noutput y = sum(t * c)").code == 0);
    const Outcome wrong = with_program("dt * sum", "dt + sum");
    CHECK(wrong.code == 3);
    CHECK_THAT(wrong.err, mentions("mine fails verification") && mentions("y at cell"));
    const Outcome other = with_program("edge level", "edge");
    CHECK(other.code == 2);
    CHECK_THAT(
        other.err,
        mentions("mine.f90:15: the kernel takes 'x: input edge level double', but in own that is 'input edge double'"));
    CHECK_THAT(with_program("output y =", "output z =").err, mentions("has no y"));
    CHECK_THAT(with_program("output y =", "output e = x\noutput y =").err,
               mentions("but own has routine 1: edge, routine 2: cell"));
}

TEST_CASE_METHOD(OwnKernels, "a kernel that writes where it must not is caught, and one that crashes is named",
                 "[.kernels]") {
    const std::string text = emit("mine.cpp", "--variant unstructured-ifirst");
    write_file(folder / "result.jsonl", "earlier");
    for (const auto& [statement, message] : std::vector<std::pair<std::string, std::string>>{
             {"const_cast<double*>(arguments.x)[3] = 7;", "'mine.cpp' changes x, which it may only read"},
             {"const_cast<int*>(arguments.c2e)[0] += 1;", "changes C2E,"},
             {"arguments.y[arguments.sizes[2] - 1] = 0;", "writes y at a point that it is not given"},
             {"arguments.y[-1] = 0;", "before the start of y"},
             {"arguments.y[arguments.sizes[2] * arguments.levels] = 0;", "writes past the end of y"},
             {"*(volatile int*)nullptr = 1;", "the kernel 'mine.cpp' crashed with SIGSEGV"},
             {"for (;;) *(volatile char*)__builtin_alloca(4096) = 1;", "crashed with SIGSEGV"},
             {"throw 1;", "crashed with SIGABRT"},
             {"__builtin_exit(0);", "'mine.cpp' ended the program"}}) {
        const Outcome outcome = outcome_of("mine.cpp", replaced(text, "    return 0;", statement + "\nreturn 0;"), "",
                                           {"env", "CXXFLAGS=-O1 -std=c++17"});
        CAPTURE(statement, outcome.err);
        CHECK(outcome.code == 3);
        CHECK(occurrences(outcome.err, message) == 1);
        CHECK(contents_of(folder / "result.jsonl") == "earlier");
    }
    const std::string loop = "    for (Index step = 0;";
    const Outcome lazy =
        outcome_of("mine.cpp", replaced(text, loop, "static int calls = 0;\nif (++calls > 8) return 0;\n" + loop));
    CHECK(lazy.code == 3);
    CHECK_THAT(lazy.err, mentions("after its samples, mine fails verification"));
}

TEST_CASE_METHOD(OwnKernels, "a kernel file may be saved in any way, and what is wrong with it is one message",
                 "[.kernels]") {
    const std::string text = emit("mine.f90", "--variant unstructured-nproma");
    std::string saved = "\xEF\xBB\xBF";
    for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    CHECK(outcome_of("Mine.F90", saved).code == 0);
    CHECK(cases().back().at("variant") == "Mine");

    const auto line = std::ranges::count(text, '\n') + 1;
    for (const auto& [file, own, message] : std::vector<std::array<std::string, 3>>{
             {"mine.f90", text + "this is no Fortran\n", fmt::format("mine.f90:{}:", line)},
             {"mine.f90", replaced(text, "status = 0", "CALL finish_timer()\nstatus = 0"),
              "undefined symbol: finish_timer"},
             {"mine.f90", "END\n", "has no header"},
             {"mine.f90", replaced(text, "kernel 1", "kernel 2"), "mine.f90:10: this bench_mpi reads only"},
             {"mine.f90", replaced(text, "variant: unstructured-nproma", "variant: nproma"),
              "mine.f90:12: unknown variant"},
             {"mine.f90", replaced(text, "loop_exchange=1", "loop_exchange=2"), "in the header of 'mine.f90'"},
             {"mine.f90", replaced(text, "BIND(C) RESULT", "RESULT"), "lacks the function torusbench_1"},
             {"mine.txt", text, "must end in .cpp or .f90"},
             {"structured-kfirst.f90", text, "a second variant called structured-kfirst"}}) {
        const Outcome outcome = outcome_of(file, own);
        CAPTURE(message, outcome.err);
        CHECK(outcome.code == 2);
        CHECK(occurrences(outcome.err, message) == 1);
    }
    CHECK_THAT(outcome_of("mine.f90", text, "", {"env", "FC=no-such-fortran"}).err, mentions("install gfortran"));
    CHECK_THAT(outcome_of("mine.f90", text, "--threads 2", {"env", "FFLAGS=-O1"}).err, mentions("needs OpenMP"));
    CHECK_THAT(outcome_of("mine.f90", text, "--csv mine.f90").err, mentions("named twice"));
    CHECK_THAT(run("--kernel mine.f90").err, mentions("Name that program's file with --workload"));
    CHECK_THAT(run(common + "--kernel absent.cpp").err, mentions("cannot read kernel file 'absent.cpp'"));
    CHECK_THAT(run(common + "--emit all.cpp").err, mentions("Name one --variant"));
    CHECK_THAT(run(common + "--variant structured-kfirst-simd --emit tuned.f90").err, mentions("exists only in C++"));
}

TEST_CASE_METHOD(OwnKernels, "a kernel gets the user's flags, can be tuned, and is not resumed after an edit",
                 "[.kernels]") {
    const std::string text = emit("mine.cpp", "--variant unstructured-nproma") + "static_assert(ANSWER == 42);\n";
    const Names flags{"env", "CXXFLAGS=-O1 -std=c++17 -DANSWER=42 -Wall -Wextra -Werror"};
    REQUIRE(outcome_of("mine.cpp", text, "", flags).code == 0);
    CHECK_THAT(cases().back().at("details").at("compiler").get<std::string>(),
               mentions("-DANSWER=42") && !mentions("-O3"));
    std::string warnings;
    for (int n = 0; n < 40; ++n) warnings += fmt::format("static int unused_{};\n#warning of no account\n", n);
    CHECK_THAT(outcome_of("late.cpp", text + warnings + "#error the real one\n", "",
                          {"env", "CXXFLAGS=-std=c++17 -DANSWER=42"})
                   .err,
               mentions("the real one"));
    const std::string again = common + "--kernel mine.cpp --output result.jsonl --resume";
    CHECK(run(again, 1, flags).code == 0);
    write_file(folder / "mine.cpp", text + "// edited\n");
    CHECK_THAT(run(again, 1, flags).err, mentions("'mine.cpp' has changed"));

    REQUIRE(run("tune --workload own.stencil --tile 8x8 --kernel mine.cpp --variant mine --budget 3 --save best.toml "
                "--output t.jsonl",
                1, flags)
                .code == 0);
    CHECK(measure("--config best.toml", 1, flags).at(0).at("variant") == "mine");
}

TEST_CASE_METHOD(OwnKernels, "ICON's style is right with OpenACC on the host, for scans too", "[.kernels]") {
    common = replaced(common, "own.stencil", GENERATE("w-solve", "diffusion"));
    const std::string text = emit("acc.f90", "--variant unstructured-nproma");
    CHECK_THAT(text, mentions("!$ACC LOOP GANG"));
    CHECK(outcome_of("acc.f90", text, "", {"env", "FFLAGS=-O1 -fopenacc -fcheck=bounds"}).code == 0);
}

TEST_CASE_METHOD(Program, "the example of an edited kernel runs", "[.kernels]") {
    CHECK(measure("--tile 8x9 --kernel " LAUNCH_FOLDER "/../examples/nabla4_by_hand.f90", 2).at(1).at("baseline") ==
          "unstructured-nproma");
}

} // namespace torusbench::testing
