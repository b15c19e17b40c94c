#include "core/process.hpp"
#include "stencil/compiler.hpp"
#include "stencil/library.hpp"
#include "stencil/text.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

#include <filesystem>
#include <regex>

namespace torusbench::testing {
namespace {

using namespace stencil;
namespace fs = std::filesystem;

Tree built_in(const char* name) { return parse(text_of(name), name); }

class Setting {
public:
    Setting(const char* name, const std::string& value) : name_(name), before_(environment(name)) {
        setenv(name, value.c_str(), 1);
    }
    Setting(const Setting&) = delete;
    Setting& operator=(const Setting&) = delete;
    ~Setting() { setenv(name_, before_.value_or("").c_str(), 1); }

private:
    const char* name_;
    std::optional<std::string> before_;
};

/// A cache of its own, and a compiler that counts the libraries it makes.
struct CountingCompiler {
    CountingCompiler() {
        write_file(folder / "cxx", "case \"$*\" in *-shared*) echo >>\"$0.log\" ;; esac\nexec " COMPILER " \"$@\"\n");
    }
    [[nodiscard]] std::size_t compilations() const { return contents_of(folder / "cxx.log").size(); }

    Scratch folder;
    Setting cache{"XDG_CACHE_HOME", folder / "cache"};
    Setting compiler{"CXX", "sh " + folder / "cxx"};
};

} // namespace

TEST_CASE("a register block loads each vector once, and knows which rows come from memory") {
    const RegisterBlock block = unrolled(built_in("laplacian"), {.unroll = {1, 2, 2}, .lanes = 4});
    std::size_t loads = 0;
    for (const auto& statement : block.statements) loads += statement.loads.size();
    CHECK(block.statements.size() == 4);
    CHECK(loads == 4 * 3 + 8); // three in each own row, and the eight rows around them
    // Planes 1 and 2 are new. In plane 1, the block before in y has read up to row 0.
    std::vector<Triple> rows;
    for (const Read& row : block.new_rows) rows.push_back(row.offset);
    std::ranges::sort(rows);
    CHECK(rows == std::vector<Triple>{{0, 0, 2}, {0, 1, 1}, {0, 1, 2}, {0, 2, 1}});
}

TEST_CASE("a cache block reuses planes, or only rows if the stencil lies in one") {
    CHECK(values_reused(built_in("laplacian"), {100, 10, 50}, {1, 1, 1}) == 102 * 12 * 3);
    CHECK(values_reused(built_in("divergence"), {100, 10, 50}, {1, 1, 2}) ==
          102 * 10 * 2 + 100 * 12 * 2 + 100 * 10 * 4);
    CHECK(values_reused(built_in("laplap"), {100, 10, 50}, {1, 1, 1}) == 104 * 5);
}

TEST_CASE("no name of the generated code has a prefix that a stencil's names get") {
    const Tree tree = parse("param q = 1\nqq = q * qqq[0,0,0]", "");
    const std::string source =
        source_of({"s", tree, ValueType::float64, Transformation{.prefetch = 8, .streaming = true}});
    const std::regex prefixed(R"(\b(in_|out_|param_|at_[m0-9])\w*)");
    int names = 0;
    for (auto found = std::sregex_iterator(source.begin(), source.end(), prefixed); found != std::sregex_iterator();
         ++found, ++names)
        CHECK(found->str().back() == 'q');
    CHECK(names > 10);
}

TEST_CASE("the emitted function stands alone, without warnings, at any alignment and number of threads") {
    const Scratch folder;
    const Tree tree = parse("param unused = 1\nr = 1 / 2 * a[1,0,0] - a[0,-1,1]\ns = -3", "");
    const Transformation how{.threads_y = 2, .block = {8, 4, 3}, .unroll = {2, 2, 2}, .prefetch = 8, .streaming = true};
    write_file(folder / "main.cpp", R"(
        extern "C" void stencil_my_own(const double*, double*, double*, long, long, long, long, long, int);
        alignas(64) double a[9][14][24], r[9][14][24], s[9][14][24];
        int main() {
            for (int threads = 1; threads <= 6; ++threads) {
                const int first = threads % 2, nz = threads < 5 ? 8 : 1;
                for (int z = 0; z < 9; ++z) for (int y = 0; y < 14; ++y) for (int x = 0; x < 24; ++x)
                    a[z][y][x] = x + 100 * y + 10000 * z, r[z][y][x] = s[z][y][x] = 7;
                stencil_my_own(&a[0][1][first], &r[0][1][first], &s[0][1][first], 24, 14 * 24, 21, 13, nz, threads);
                for (int z = 0; z < 9; ++z) for (int y = 0; y < 14; ++y) for (int x = 0; x < 24; ++x) {
                    const bool own = z < nz && y >= 1 && x >= first && x < first + 21;
                    if (r[z][y][x] != (own ? 0.5 * a[z][y][x + 1] - a[z + 1][y - 1][x] : 7)) return 1;
                    if (s[z][y][x] != (own ? -3 : 7)) return 2;
                }
            }
        })");
    for (const auto& transformation : {std::optional(how), std::optional<Transformation>()}) {
        write_file(folder / "own.cpp", source_of({"in/my $own.txt", tree, ValueType::float64, transformation}));
        for (const Names& command :
             {Names{COMPILER, "-O1", "-fopenmp", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", "-std=c++17",
                    folder / "own.cpp", folder / "main.cpp", "-o", folder / "own"},
              Names{folder / "own"}}) {
            const bool succeeded = Process(command, whole_environment(), folder / "log", "").succeeded();
            INFO(command.front() << contents_of(folder / "log"));
            REQUIRE(succeeded);
        }
    }
}

TEST_CASE_METHOD(CountingCompiler, "libraries are cached by source, flags and CPU, and a damaged entry is made anew") {
    const std::string first = Compiler("-O1", "a CPU").library_of("int one;");
    CHECK(Compiler("-O1", "a CPU").library_of("int one;") == first);
    CHECK(compilations() == 1);

    const fs::path entry = fs::directory_iterator(folder / "cache/torusbench")->path();
    fs::resize_file(entry, fs::file_size(entry) / 2);
    CHECK(Compiler("-O1", "a CPU").library_of("int one;").size() == first.size());
    CHECK(compilations() == 2);

    for (const auto& [flags, cpu, source] :
         {std::tuple{"-O2", "a CPU", "int one;"}, {"-O1", "another", "int one;"}, {"-O1", "a CPU", "int two;"}})
        static_cast<void>(Compiler(flags, cpu).library_of(source));
    CHECK(compilations() == 5);

    const Setting unwritable("XDG_CACHE_HOME", folder / "cxx");
    CHECK(Compiler("-O1", "a CPU").library_of("int one;").size() == first.size());
}

TEST_CASE_METHOD(CountingCompiler, "each library runs its own code, even after one that cannot be unloaded") {
    for (const int value : {1, 2, 3}) {
        const std::string source =
            fmt::format("extern \"C\" void {}(void** to) {{ *static_cast<int*>(*to) = {}; }}", entry_name, value);
        const Library library(Compiler(value == 1 ? "-Wl,-z,nodelete" : "", "").library_of(source));
        int written = 0;
        void* const field = &written;
        library.entry()(&field, nullptr, 0, 0, 1);
        CHECK(written == value);
    }
    CHECK_THAT(error_of([] { Library("no library"); }, ExitCode::failed), mentions("cannot load"));
}

TEST_CASE("a compiler that is missing or fails gets the remedy") {
    for (const auto& [name, message] : {std::pair{"no-such-c++", "cannot start no-such-c++"},
                                        {"false", "the compiler failed"},
                                        {"true", "the compiler failed"}}) {
        const Setting compiler("CXX", name);
        CHECK_THAT(error_of([] { Compiler("", ""); }, ExitCode::failed),
                   mentions(message) && mentions("name it in CXX"));
    }
    CHECK_THAT(error_of([] { static_cast<void>(Compiler("", "").library_of("#error its words")); }, ExitCode::failed),
               mentions("its words"));
}

} // namespace torusbench::testing
