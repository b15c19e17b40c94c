#pragma once

#include "halo/strategies/buffers.hpp"

namespace torusbench {

/// Owns an MPI window, and the memory that MPI allocates for it.
class Window {
public:
    enum class Access { by_put, by_load };

    /// Collective. Throws `Unsupported` if MPI cannot make it.
    Window(MPI_Comm ranks, Bytes bytes, Access access);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window() { MPI_Win_free(&handle_); }

    [[nodiscard]] MPI_Win handle() const { return handle_; }
    [[nodiscard]] std::byte* data() const { return data_; }

private:
    MPI_Win handle_ = MPI_WIN_NULL;
    std::byte* data_ = nullptr;
};

} // namespace torusbench
