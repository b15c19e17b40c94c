#pragma once

#include "base/text.hpp"
#include "codegen/kernel.hpp"

namespace torusbench::codegen {

/// A compiler, with a cache in the user's home. Making one throws unless it runs.
class Compiler {
public:
    /// The one that CXX names, or else the one that built this program. `flags` are the built-in kernels'.
    static Compiler for_cpu(const std::string& flags, const std::string& cpu);
    /// The same for CUDACXX. `architecture` is the GPU's, as in "sm_90".
    static Compiler for_gpu(const std::string& architecture);
    /// For a user's file: CXX with CXXFLAGS, or FC with FFLAGS. Without those it gets the built-in kernels' flags.
    static Compiler for_file(const KernelChoice& choice, const std::string& flags);

    /// Makes the libraries report their loads and stores. Throws unless the compiler can.
    void instrument();

    /// "g++ -O3 ...".
    [[nodiscard]] std::string command() const { return join(command_, " "); }
    /// The bytes of a shared library for each source. Those that are not cached are compiled on these CPUs at once.
    [[nodiscard]] Names libraries_of(const Names& sources, const std::vector<int>& cpus = {}) const;
    /// It is never cached, since it may include other files.
    [[nodiscard]] std::string library_of_file(const std::string& path) const;

private:
    class Compilation;

    Compiler(const char* variable, const char* fallback, std::string file);
    void add_kernel_flags(const std::string& flags);
    void identify(const Names& options, const std::string& machine);

    Names command_;
    std::size_t own_words_ = 0; ///< of the command. The source follows them, so that libraries may be among the flags
    std::string file_;          ///< what a source is called
    std::string remedy_;
    Names instrumentation_;
    std::string identity_; ///< all but the source that decides the machine code
};

/// Compiled code, loaded from memory: ranks need no shared folder, nor one from which they may execute.
class Library {
public:
    /// `file` is the user's that it was compiled from, if any.
    explicit Library(const std::string& bytes, const std::string& file = "");
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library();

    /// Nothing if it has no such function.
    template <class Function>
    [[nodiscard]] Function* entry(const std::string& name = entry_name) const {
        return reinterpret_cast<Function*>(find(name));
    }
    /// Its threads would then not be this program's, which are bound and counted.
    [[nodiscard]] bool has_own_openmp() const;

private:
    [[nodiscard]] void* find(const std::string& name) const;
    [[nodiscard]] std::string path() const;
    void unload();

    int descriptor_;
    void* handle_ = nullptr;
};

} // namespace torusbench::codegen
