#include "workloads/mesh/own_file.hpp"

#include "base/limits.hpp"
#include "base/process.hpp"
#include "machine/activity.hpp"
#include "machine/vector_unit.hpp"
#include "mesh/files/digest.hpp"
#include "workloads/compile_cache.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>

namespace torusbench::workloads::on_mesh {
namespace {

struct FatalSignal {
    int number;
    std::string_view words;
    struct sigaction before = {};
};

std::array<FatalSignal, 6> fatal_signals{
    {{SIGSEGV, "crashed with SIGSEGV: it went outside its arrays, or past `ulimit -s`\n"},
     {SIGBUS, "crashed with SIGBUS: it went outside its arrays\n"},
     {SIGFPE, "crashed with SIGFPE: it divided a whole number by 0\n"},
     {SIGILL, "crashed with SIGILL: it trapped, or was compiled for another CPU\n"},
     {SIGTRAP, "crashed with SIGTRAP\n"},
     {SIGABRT, "crashed with SIGABRT: it aborted, or threw an exception\n"}}};

std::atomic<int> threads_in_kernel = 0;
std::atomic<const std::string*> suspect = nullptr;

/// It calls only what a signal handler may, and writes once, so that the ranks' lines do not mingle.
void end_if_in_kernel(std::string_view words) {
    if (threads_in_kernel == 0) return;
    std::array<char, 1024> line{};
    const std::size_t start = suspect.load()->copy(line.data(), line.size() - words.size());
    [[maybe_unused]] const auto written =
        write(STDERR_FILENO, line.data(), start + words.copy(&line[start], words.size()));
    _exit(static_cast<int>(ExitCode::wrong_result));
}

void on_fatal_signal(int number) {
    const FatalSignal& signal = *std::ranges::find(fatal_signals, number, &FatalSignal::number);
    end_if_in_kernel(signal.words);
    sigaction(number, &signal.before, nullptr);
    raise(number);
}

void watch_for_crashes() {
    struct sigaction action = {};
    action.sa_handler = on_fatal_signal;
    action.sa_flags = SA_ONSTACK;
    for (FatalSignal& signal : fatal_signals) sigaction(signal.number, &action, &signal.before);
    std::atexit([] { end_if_in_kernel("ended the program, by STOP, exit or a failed check\n"); });
}

/// A large automatic array may have used up the thread's own.
void give_handlers_a_stack() {
    thread_local std::array<std::byte, std::size_t{64} << 10U> bytes;
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    stack = {bytes.data(), 0, bytes.size()};
    sigaltstack(&stack, nullptr);
}

} // namespace

OwnKernel::Running::Running(const OwnKernel* kernel) : kernel_(kernel) {
    if (kernel == nullptr) return;
    suspect = &kernel->blame_;
    ++threads_in_kernel;
}

OwnKernel::Running::~Running() {
    if (kernel_ != nullptr) --threads_in_kernel;
}

OwnKernel::OwnKernel(const machine::Communicator& ranks, std::string own_path)
    : path(std::move(own_path)), name(std::filesystem::path(path).stem()),
      blame_(fmt::format("bench_mpi: on rank {}, the kernel '{}' ", ranks.rank(), path)) {
    std::string text;
    ranks.on_root([&] {
        std::error_code error;
        const auto size = std::filesystem::file_size(path, error);
        if (error || access(path.c_str(), R_OK) != 0)
            throw bad_input("cannot read kernel file '{}': {}", path, error ? error.message() : system_error_text());
        if (size > limits::kernel_file)
            throw bad_input("'{}' is past the limit of {} for a kernel file", path, format_bytes(limits::kernel_file));
        text = contents_of(path);
    });
    ranks.broadcast(text);
    ranks.together([&] { header = codegen::read_header(text, path); });
    digest = mesh::digest_of_text(text);
}

void OwnKernel::compile(const machine::Job& job) {
    if (library_) return;
    CompileCache::require_one_cpu(job);
    std::string bytes;
    {
        const machine::Activity activity(job.world, fmt::format("compiling '{}'", path));
        job.world.on_root([&] {
            auto compiler = codegen::Compiler::for_file(header.choice(), machine::vector_unit().flags);
            if (job.is_simulated) compiler.instrument();
            command = compiler.command();
            bytes = compiler.library_of_file(path);
        });
    }
    job.world.broadcast(command);
    job.world.broadcast(bytes);
    digest = mesh::digest_of_text(digest + command);

    [[maybe_unused]] static const bool once = (watch_for_crashes(), true);
    job.world.together([&] {
        const Running running(this);
        library_ = std::make_unique<codegen::Library>(bytes, path);
    });
}

std::vector<Parameter> OwnKernel::parameters_from(std::vector<Parameter> of_origin) try {
    for (const auto& [setting, value] : header.settings) {
        Parameter& parameter = of_origin[find_name(setting, names_of(of_origin), "parameter")];
        parameter.fallback = parameter.parse(value);
    }
    for (Parameter& parameter : of_origin) {
        if (!codegen::KernelHeader::is_fixed(parameter.name)) continue;
        if (!header.settings.contains(parameter.name)) throw bad_input("{} is missing", parameter.name);
        fixed_[parameter.name] = parameter.fallback;
        parameter.trials.clear();
    }
    return of_origin;
} catch (const Error& error) {
    throw bad_input("in the header of '{}', after the variant: {}", path, error.what());
}

std::optional<harness::Refusal> OwnKernel::refusal_of(const Case& wanted) const {
    const auto refusal = [&](const std::string& what) {
        return harness::Refusal{fmt::format("'{}' is written for {}. For another, emit it again", path, what), true};
    };
    if (wanted.problem.precision != header.precision) return refusal("--precision " + name_of(header.precision));
    for (const auto& [setting, value] : fixed_)
        if (wanted.parameters.at(setting) != value) return refusal(setting + "=" + to_text(value));
    return std::nullopt;
}

std::array<kernel::Function*, 3> OwnKernel::entries_of(std::size_t nest, const codegen::Kernel& routine) const {
    std::array<kernel::Function*, 3> entries{};
    for (std::size_t n = 0; n < entries.size(); ++n) {
        const auto entry = static_cast<codegen::Entry>(n);
        if (!has_entry(header.choice(), routine, entry)) continue;
        entries[n] = library_->entry<kernel::Function>(symbol_of(nest, entry));
        if (entries[n] == nullptr)
            throw bad_input("'{}' lacks the function {}, which --emit writes at its end", path, symbol_of(nest, entry));
    }
    return entries;
}

void OwnKernel::get_ready(int threads, bool starts_threads) const {
    auto* const set_threads = library_->entry<void(int)>("omp_set_num_threads");
    if (starts_threads && threads > 1 && (set_threads == nullptr || library_->has_own_openmp()))
        throw bad_input(
            "'{}' starts the rank's threads itself, so it needs OpenMP, and the library that bench_mpi binds "
            "them with. Compile it with -fopenmp and the same family of compilers, or use one thread a rank",
            path);
    machine::on_each_thread(threads, [&](int) {
        give_handlers_a_stack();
        if (set_threads != nullptr) set_threads(1);
    });
    if (starts_threads && set_threads != nullptr) set_threads(threads);
}

} // namespace torusbench::workloads::on_mesh
