// A bench_mpi with one more halo strategy. It posts each receive as soon as the last one is unpacked, so that a
// message never arrives before MPI knows where to put it.
#include <torusbench/torusbench.hpp>

namespace {

void check(int status) {
    if (status != MPI_SUCCESS) throw std::runtime_error("MPI error " + std::to_string(status));
}

class Preposted final : public torusbench::HaloStrategy {
public:
    explicit Preposted(torusbench::Halo& halo) : halo_(halo), neighbours_(halo.neighbours()) {
        for (std::size_t n = 0; n < neighbours_.size(); ++n) {
            outgoing_.emplace_back(neighbours_[n].send.bytes);
            incoming_.emplace_back(neighbours_[n].receive.bytes);
            post_receive(n);
        }
    }

    ~Preposted() override {
        for (MPI_Request& request : receives_) MPI_Cancel(&request);
        MPI_Waitall(count(), receives_.data(), MPI_STATUSES_IGNORE);
    }

    void start() override {
        for (std::size_t n = 0; n < neighbours_.size(); ++n) {
            halo_.pack(neighbours_[n], outgoing_[n].data());
            check(MPI_Isend(outgoing_[n].data(), neighbours_[n].send.bytes, MPI_BYTE, neighbours_[n].rank, 0,
                            halo_.communicator(), &sends_[n]));
        }
    }

    void wait() override {
        for (std::size_t n = 0; n < neighbours_.size(); ++n) {
            check(MPI_Wait(&receives_[n], MPI_STATUS_IGNORE));
            halo_.unpack(neighbours_[n], incoming_[n].data());
            post_receive(n);
        }
        check(MPI_Waitall(count(), sends_.data(), MPI_STATUSES_IGNORE));
    }

private:
    [[nodiscard]] int count() const { return static_cast<int>(neighbours_.size()); }

    void post_receive(std::size_t n) {
        check(MPI_Irecv(incoming_[n].data(), neighbours_[n].receive.bytes, MPI_BYTE, neighbours_[n].rank, 0,
                        halo_.communicator(), &receives_[n]));
    }

    torusbench::Halo& halo_;
    std::span<const torusbench::Neighbour> neighbours_;
    std::vector<std::vector<std::byte>> outgoing_;
    std::vector<std::vector<std::byte>> incoming_;
    std::vector<MPI_Request> sends_ = std::vector<MPI_Request>(neighbours_.size());
    std::vector<MPI_Request> receives_ = sends_;
};

} // namespace

int main(int argc, char** argv) {
    const auto make = [](torusbench::Halo& halo) { return std::make_unique<Preposted>(halo); };
    return torusbench::run(argc, argv, {{"preposted", "receives are posted an exchange ahead", make}});
}
