#include "codegen/compiler.hpp"

#include "base/index.hpp"
#include "base/process.hpp"
#include "base/tracing.hpp"
#include "codegen/kernel.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cfenv>
#include <fstream>
#include <random>
#include <thread>

namespace torusbench::codegen {
namespace {

namespace fs = std::filesystem;

std::string text_digest(std::string_view bytes) { return fmt::format("{:016x}", digest_of(bytes)); }

Names words_in(const std::string& text) {
    Names words = split(text, ' ');
    std::erase(words, "");
    return words;
}

std::optional<fs::path> cache_folder() {
    if (const auto base = environment("XDG_CACHE_HOME")) return fs::path(*base) / "torusbench";
    if (const auto home = environment("HOME")) return fs::path(*home) / ".cache/torusbench";
    return std::nullopt;
}

/// An entry is a digest and then the library, since loading a damaged one would crash.
std::optional<std::string> cached(const fs::path& path) {
    const std::string entry = contents_of(path);
    const std::string library = entry.substr(std::min(entry.size(), text_digest("").size()));
    return entry.starts_with(text_digest(library)) ? std::optional(library) : std::nullopt;
}

/// If this fails, the next job only has to compile again.
void try_to_cache(const fs::path& path, const std::string& library) {
    std::error_code ignored;
    fs::create_directories(path.parent_path(), ignored);
    const fs::path partial = fmt::format("{}-{:08x}", path.string(), std::random_device{}());
    if (std::ofstream(partial, std::ios::binary) << text_digest(library) << library << std::flush)
        fs::rename(partial, path, ignored);
    fs::remove(partial, ignored);
}

/// While it lives, programs that this thread starts may run on these CPUs, though a launcher has bound it to one.
class WiderAffinity {
public:
    explicit WiderAffinity(const std::vector<int>& cpus) {
        sched_getaffinity(0, sizeof own_, &own_);
        cpu_set_t wider = own_;
        for (const int cpu : cpus) CPU_SET(cpu, &wider);
        sched_setaffinity(0, sizeof wider, &wider);
    }
    WiderAffinity(const WiderAffinity&) = delete;
    WiderAffinity& operator=(const WiderAffinity&) = delete;
    ~WiderAffinity() { sched_setaffinity(0, sizeof own_, &own_); }

private:
    cpu_set_t own_{};
};

} // namespace

/// One run of the compiler, which has started.
class Compiler::Compilation {
public:
    Compilation(const Compiler& compiler, const std::string& source, const Names& options) : compiler_(compiler) {
        start(written(compiler.file_, source), options);
    }

    Compilation(const Compiler& compiler, const fs::path& file) : compiler_(compiler) {
        start(file, {"-fPIC", "-shared"});
    }

    bool is_over() { return process_.value().succeeded_so_far().has_value(); }
    bool succeeded() { return process_.value().succeeded(); }

    [[nodiscard]] std::string said() const {
        constexpr std::size_t enough = 3000;
        std::string log = contents_of(folder_ / "log");
        // Warnings may come first. gfortran names the line some lines before the error.
        if (const std::size_t error = lower_case(log).find("error:"); error != std::string::npos && error > enough / 2)
            log.replace(0, std::min(log.find('\n', error - enough / 4), error), "...");
        if (log.size() > enough) log.replace(std::min(log.rfind('\n', enough), enough), std::string::npos, "\n...");
        return log.empty() ? "" : ". It said:\n" + log.substr(0, log.find_last_not_of('\n') + 1);
    }

    std::string output() {
        if (std::string bytes = succeeded() ? contents_of(folder_ / "output") : ""; !bytes.empty()) return bytes;
        throw failure("the compiler failed: {}. {}{}", join(command_, " "), compiler_.remedy_, said());
    }

private:
    [[nodiscard]] std::string written(const std::string& name, const std::string& text) const {
        std::string path = folder_ / name;
        if (!(std::ofstream(path) << text << std::flush))
            throw failure("cannot write '{}': {}. Set TMPDIR", path, system_error_text());
        return path;
    }

    /// Fortran leaves its modules where it works, and compilers have no common option against that.
    void start(const std::string& path, const Names& options) {
        const bool is_fortran = compiler_.file_.ends_with(".f90");
        command_ = compiler_.command_;
        if (is_fortran && command_.front().find('/') != std::string::npos)
            command_.front() = fs::absolute(command_.front());
        command_.insert(command_.begin() + static_cast<Index>(compiler_.own_words_), path);
        command_.insert(command_.end(), options.begin(), options.end());
        if (!compiler_.instrumentation_.empty()) {
            std::ranges::copy(compiler_.instrumentation_, std::back_inserter(command_));
            if (!is_fortran) command_.emplace_back("-include");
            command_.push_back(written("tracing.c", prelude("tracing")));
        }
        command_.insert(command_.end(), {"-o", folder_ / "output"});
        process_.emplace(command_, whole_environment(), folder_ / "log", compiler_.remedy_,
                         is_fortran ? folder_ / "" : "");
    }

    const Compiler& compiler_;
    Names command_;
    TemporaryFolder folder_;
    std::optional<Process> process_;
};

Compiler::Compiler(const char* variable, const char* fallback, std::string file)
    : command_(words_in(environment(variable).value_or(""))), file_(std::move(file)),
      remedy_(
          file_.ends_with(".f90")
              ? "A kernel in Fortran needs its compiler: install gfortran, load its module, or name it in FC. If it "
                "does not take GCC's options, set FFLAGS too"
              : fmt::format("Generated stencils need a {}, load its module, or name it in {}",
                            file_.ends_with(".cu") ? "CUDA compiler: install nvcc"
                                                   : "C++ compiler: install GCC or Clang",
                            variable)) {
    if (command_.empty()) command_ = {fallback};
    own_words_ = command_.size();
}

void Compiler::add_kernel_flags(const std::string& flags) {
    const Names switches = words_in(TORUSBENCH_GATHER_SWITCHES);
    for (const std::string& flag : words_in(flags))
        if (!contains(switches, flag)) command_.push_back(flag);
    // Each compiler has its own switch against gathers, and this may be another one than the build's.
    for (const std::string& flag : switches)
        if (Compilation(*this, "", {flag, "-c"}).succeeded()) return command_.push_back(flag);
}

void Compiler::instrument() {
    Compilation(*this, "", {"-fPIC", "-shared"}).output(); // for a fault that is not the instrumentation's
    for (const std::string& flags : split(TORUSBENCH_INSTRUMENTATIONS, '|')) {
        instrumentation_ =
            words_in(flags + " -DTORUSBENCH_WRAPS_COPIES -Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset");
        if (!Compilation(*this, "", {"-fPIC", "-shared"}).succeeded()) continue;
        identity_ += flags + prelude("tracing");
        return;
    }
    throw failure("simulate needs GCC or Clang to instrument the kernels, and {} takes neither's options",
                  command_.front());
}

Compiler Compiler::for_cpu(const std::string& flags, const std::string& cpu) {
    Compiler compiler("CXX", TORUSBENCH_CXX, "stencil.cpp");
    compiler.add_kernel_flags(flags + " -std=c++17 -fopenmp -fPIC -w");
    if (std::error_code absent; fs::is_directory(TORUSBENCH_GRIDTOOLS, absent))
        compiler.command_.insert(compiler.command_.end(), {"-idirafter", TORUSBENCH_GRIDTOOLS});
    // Its macros hold its version, and what `native` means on this CPU.
    compiler.identify({"-E", "-dM"}, cpu);
    return compiler;
}

Compiler Compiler::for_file(const KernelChoice& choice, const std::string& flags) {
    const bool is_fortran = choice.file == Language::fortran;
    Compiler compiler =
        is_fortran ? Compiler("FC", "gfortran", "empty.f90") : Compiler("CXX", TORUSBENCH_CXX, "empty.cpp");
    // Options in the compiler's variable come last, so that they win.
    Names& command = compiler.command_;
    const auto first = std::ranges::find_if(command.begin() + 1, command.end(),
                                            [](const std::string& word) { return word.starts_with('-'); });
    const Names options(first, command.end());
    command.erase(first, command.end());
    compiler.own_words_ = command.size();

    if (const auto own = environment(is_fortran ? "FFLAGS" : "CXXFLAGS")) {
        std::ranges::copy(words_in(*own), std::back_inserter(command));
    } else if (is_fortran) {
        Names for_any_language = words_in(flags);
        std::erase_if(for_any_language, [](const std::string& flag) {
            return std::ranges::none_of(std::array{"-O", "-m", "-ffp-contract", "-falign"},
                                        [&](const char* start) { return flag.starts_with(start); });
        });
        compiler.add_kernel_flags(join(for_any_language, " ") + " -fopenmp");
    } else {
        compiler.add_kernel_flags(flags + " -std=c++17 -fopenmp");
        if (std::error_code absent;
            choice.variant->access == Access::gtfn && fs::is_directory(TORUSBENCH_GRIDTOOLS, absent))
            command.insert(command.end(), {"-idirafter", TORUSBENCH_GRIDTOOLS});
    }
    command.insert(command.end(), options.begin(), options.end());
    Compilation(compiler, "", {"-c"}).output();
    return compiler;
}

std::string Compiler::library_of_file(const std::string& path) const {
    Compilation compilation(*this, fs::absolute(path));
    if (!compilation.succeeded())
        throw bad_input("'{}' does not compile with {}{}", path, command(), compilation.said());
    return compilation.output();
}

Compiler Compiler::for_gpu(const std::string& architecture) {
    Compiler compiler("CUDACXX", TORUSBENCH_NVCC, "stencil.cu");
    compiler.command_.insert(compiler.command_.end(),
                             {"-O3", "-std=c++17", "-w", "-arch=" + architecture, "-Xcompiler=-fPIC"});
    compiler.identify({"-E", "-Xcompiler=-dM"}, "");
    return compiler;
}

void Compiler::identify(const Names& options, const std::string& machine) {
    Names macros = split(Compilation(*this, "", options).output(), '\n');
    std::ranges::sort(macros); // their order is not fixed
    identity_ = join({command(), machine, join(macros)}, "\n");
}

Names Compiler::libraries_of(const Names& sources, const std::vector<int>& cpus) const {
    constexpr std::size_t most_at_once = 16; // each takes a few hundred MB
    const auto folder = cache_folder();
    const auto path_of = [&](std::size_t n) { return folder.value() / text_digest(identity_ + sources[n]); };
    Names libraries(sources.size());
    std::vector<std::size_t> waiting;
    for (std::size_t n = 0; n < sources.size(); ++n) {
        if (folder) libraries[n] = cached(path_of(n)).value_or("");
        if (libraries[n].empty()) waiting.push_back(n);
    }

    const WiderAffinity affinity(cpus);
    std::map<std::size_t, Compilation> running;
    while (!waiting.empty() || !running.empty()) {
        for (; !waiting.empty() && running.size() < std::clamp<std::size_t>(cpus.size(), 1, most_at_once);
             waiting.pop_back())
            running.try_emplace(waiting.back(), *this, sources[waiting.back()], Names{"-shared"});
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        for (auto next = running.begin(); next != running.end();) {
            auto& [n, compilation] = *next++;
            if (!compilation.is_over()) continue;
            libraries[n] = compilation.output();
            if (folder) try_to_cache(path_of(n), libraries[n]);
            running.erase(std::size_t{n});
        }
    }
    return libraries;
}

Library::Library(const std::string& bytes, const std::string& file)
    : descriptor_(memfd_create("stencil", MFD_CLOEXEC)) {
    const bool written = descriptor_ >= 0 && write(descriptor_, bytes.data(), bytes.size()) == std::ssize(bytes);
    // Code that is linked with -ffast-math would make all kernels flush small numbers to 0.
    std::fenv_t arithmetic;
    std::fegetenv(&arithmetic);
    if (written) handle_ = dlopen(path().c_str(), RTLD_NOW | RTLD_LOCAL);
    std::fesetenv(&arithmetic);
    if (handle_ != nullptr) {
        // Instrumented code has a pointer of its own.
        if (auto* const own = static_cast<decltype(&torusbench_trace)>(find("torusbench_trace")))
            *own = [](const void* address, unsigned long count, int is_streamed) {
                if (is_tracing()) torusbench_trace(address, count, is_streamed);
            };
        return;
    }
    const std::string own_path = path();
    const std::string reason = written ? dlerror() : system_error_text();
    unload();
    if (!file.empty())
        throw bad_input(
            "cannot load '{}': {}. It must define all that it calls, and needs its compiler's libraries on each node",
            file, reason.substr(reason.starts_with(own_path) ? own_path.size() + 2 : 0));
    throw failure("cannot load the compiled stencil: {}. If CXX is set, name the compiler that built bench_mpi",
                  reason);
}

void* Library::find(const std::string& name) const { return dlsym(handle_, name.c_str()); }

Library::~Library() { unload(); }

std::string Library::path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

void Library::unload() {
    if (handle_ != nullptr) dlclose(handle_);
    // If it stays loaded, its path must stay taken, or the next library of that path would be this one again.
    if (dlopen(path().c_str(), RTLD_LAZY | RTLD_NOLOAD) == nullptr) close(descriptor_);
}

bool Library::has_own_openmp() const {
    constexpr const char* of_any_runtime = "omp_get_thread_num";
    void* const own = dlsym(handle_, of_any_runtime);
    return own != nullptr && own != dlsym(RTLD_DEFAULT, of_any_runtime);
}

} // namespace torusbench::codegen
