#pragma once

#include "core/text.hpp"

#include <string>

namespace torusbench::stencil {

/// The compiler that CXX names, or else the one that built this program, with a cache in the user's home.
class Compiler {
public:
    /// Throws unless it runs.
    Compiler(const std::string& flags, const std::string& cpu);

    /// "g++ -O3 ...".
    [[nodiscard]] std::string command() const { return join(command_, " "); }

    /// The bytes of a shared library.
    [[nodiscard]] std::string library_of(const std::string& source) const;

private:
    [[nodiscard]] std::string run(const std::string& source, const Names& options) const;

    Names command_;
    std::string identity_; ///< all but the source that decides the machine code
};

} // namespace torusbench::stencil
