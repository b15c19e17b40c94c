#include "stencil/library.hpp"

#include "core/error.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

namespace torusbench::stencil {

Library::Library(const std::string& bytes) : descriptor_(memfd_create("stencil", MFD_CLOEXEC)) {
    const bool written = descriptor_ >= 0 && write(descriptor_, bytes.data(), bytes.size()) == std::ssize(bytes);
    if (written) handle_ = dlopen(path().c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) entry_ = reinterpret_cast<Entry*>(dlsym(handle_, entry_name));
    if (entry_ != nullptr) return;
    const std::string reason = written ? dlerror() : system_error_text();
    unload();
    throw failure("cannot load the compiled stencil: {}. If CXX is set, name the compiler that built bench_mpi",
                  reason);
}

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

} // namespace torusbench::stencil
