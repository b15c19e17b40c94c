#pragma once

#include "core/index.hpp"
#include "parallel/mpi.hpp"

#include <torusbench/torusbench.hpp>

#include <vector>

namespace torusbench {

/// Where each neighbour's message starts in one buffer, on a cache line, and then where the buffer ends.
inline std::vector<int> starts_of(std::span<const Neighbour> neighbours, Message Neighbour::*message) {
    std::vector<int> starts{0};
    for (const Neighbour& neighbour : neighbours)
        starts.push_back(mpi_count(starts.back() + round_up((neighbour.*message).bytes, cache_line)));
    return starts;
}

/// Room for one way's messages.
class Buffers {
public:
    Buffers(std::span<const Neighbour> neighbours, Message Neighbour::*message)
        : starts_(starts_of(neighbours, message)), bytes_(starts_.back() + 1) {} // MPI refuses null pointers

    [[nodiscard]] std::byte* operator[](std::size_t neighbour) { return &bytes_[starts_[neighbour]]; }
    [[nodiscard]] const int* starts() const { return starts_.data(); }

private:
    std::vector<int> starts_;
    std::vector<std::byte> bytes_;
};

/// Tells the n-th neighbour `told[n]`, and gives what each of them tells this rank.
inline std::vector<int> swap_with_neighbours(const Halo& halo, const std::vector<int>& told) {
    const auto neighbours = halo.neighbours();
    std::vector<int> heard(neighbours.size());
    std::vector<MPI_Request> requests;
    for (std::size_t n = 0; n < neighbours.size(); ++n) {
        check_mpi(
            MPI_Irecv(&heard[n], 1, MPI_INT, neighbours[n].rank, 0, halo.communicator(), &requests.emplace_back()));
        check_mpi(
            MPI_Isend(&told[n], 1, MPI_INT, neighbours[n].rank, 0, halo.communicator(), &requests.emplace_back()));
    }
    wait_for(requests);
    return heard;
}

/// For the calls of a set-up that not every MPI library, or every network, provides.
inline void check_supported(int status, const char* call) {
    if (status != MPI_SUCCESS) throw Unsupported(std::string(call) + " fails with " + mpi_error_text(status));
}

} // namespace torusbench
