#pragma once

#include "parallel/job.hpp"
#include "stencil/code.hpp"
#include "stencil/compiler.hpp"

#include <map>
#include <memory>

namespace torusbench {

/// Reads and compiles each stencil once per job, on rank 0, for all ranks. All methods are collective.
class Workshop {
public:
    /// Of a built-in stencil or a file.
    std::shared_ptr<const stencil::Tree> tree_of(const Job& job, const std::string& name);

    /// How it is called. Throws if there is none, or if its code may not run on all ranks.
    const std::string& compiler(const Job& job);

    /// The bytes of the shared library.
    const std::string& library_of(const Job& job, const stencil::Design& design);

private:
    std::map<std::string, std::shared_ptr<const stencil::Tree>> trees_;
    std::unique_ptr<stencil::Compiler> compiler_;
    std::string command_;
    std::map<std::string, std::string> libraries_; ///< by their sources
};

} // namespace torusbench
