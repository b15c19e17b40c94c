#pragma once

#include "codegen/compiler.hpp"
#include "machine/job.hpp"

#include <map>
#include <memory>

namespace torusbench::workloads {

/// Compiles each source once per job, on rank 0, for all ranks. All methods are collective. `gpu` is a GPU's
/// architecture, or empty for the CPU.
class CompileCache {
public:
    /// How the compiler is called. Throws if there is none, or if its code may not run on all ranks.
    const std::string& command(const machine::Job& job, const std::string& gpu = "");
    /// Says that a source will be needed, so that it is compiled beside the first one that is.
    void announce(const std::string& source, const std::string& gpu) { targets_[gpu].libraries[source]; }
    std::shared_ptr<const codegen::Library> library_of(const machine::Job& job, const std::string& source,
                                                       const std::string& gpu = "");
    /// Throws unless all ranks can run what rank 0 compiles.
    static void require_one_cpu(const machine::Job& job);

private:
    struct Compiled {
        std::string bytes;
        std::weak_ptr<const codegen::Library> loaded;
    };
    struct Target {
        std::optional<codegen::Compiler> compiler;
        std::string command;
        std::map<std::string, Compiled> libraries; ///< by their sources
    };

    std::map<std::string, Target> targets_;
};

} // namespace torusbench::workloads
