#pragma once

#include "halo/strategies/buffers.hpp"

namespace torusbench {

/// A packed, nonblocking message to and from each of some neighbours, unpacked in the order of arrival.
class Messages final : public HaloStrategy {
public:
    enum class Requests { fresh, persistent };

    Messages(Halo& halo, std::vector<Neighbour> neighbours, Requests kind);
    ~Messages() override;

    void start() override;
    void wait() override;

    /// Lets MPI move the messages on, without waiting.
    void progress();

private:
    template <class Call>
    void request(Call call, std::byte* buffer, const Message& message, int rank, MPI_Request& made) const {
        check_mpi(call(buffer, message.bytes, MPI_BYTE, rank, 0, halo_.communicator(), &made));
    }

    Halo& halo_;
    std::vector<Neighbour> neighbours_;
    bool persistent_;
    Buffers outgoing_{neighbours_, &Neighbour::send};
    Buffers incoming_{neighbours_, &Neighbour::receive};
    std::vector<MPI_Request> sends_ = std::vector<MPI_Request>(neighbours_.size(), MPI_REQUEST_NULL);
    std::vector<MPI_Request> receives_ = sends_;
};

} // namespace torusbench
