#pragma once

#include "stencil/code.hpp"

namespace torusbench::stencil {

/// Compiled code, loaded from memory: ranks need no shared folder, nor one from which they may execute.
class Library {
public:
    explicit Library(const std::string& bytes);
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library();

    [[nodiscard]] Entry* entry() const { return entry_; }

    /// Its threads would then not be this program's, which are bound and counted.
    [[nodiscard]] bool has_own_openmp() const;

private:
    [[nodiscard]] std::string path() const;
    void unload();

    int descriptor_;
    void* handle_ = nullptr;
    Entry* entry_ = nullptr;
};

} // namespace torusbench::stencil
