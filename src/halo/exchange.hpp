#pragma once

#include "core/field.hpp"
#include "core/halo_pattern.hpp"
#include "parallel/communicator.hpp"

#include <span>
#include <vector>

namespace torusbench {

/// Fills the halos of fields of any layout and type, with one nonblocking message per neighbour.
/// A rank that is its own neighbour copies.
class HaloExchange {
public:
    /// Allocates the buffers, and does not communicate.
    HaloExchange(const Communicator& ranks, HaloPattern pattern, std::span<const FieldView> fields);

    void start();
    void wait();

private:
    using Buffer = std::vector<std::byte>;

    const Communicator& ranks_;
    HaloPattern pattern_;
    std::vector<FieldView> fields_;
    std::vector<Buffer> outgoing_;
    std::vector<Buffer> incoming_;
    std::vector<MPI_Request> requests_;
};

} // namespace torusbench
