#include "halo/strategies.hpp"
#include "halo/strategies/parts.hpp"

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION == 4
#include <mpi-ext.h>
#endif

namespace torusbench::halo {
namespace {

using PersistentCollective = int (*)(const void*, const int*, const int*, MPI_Datatype, void*, const int*, const int*,
                                     MPI_Datatype, MPI_Comm, MPI_Info, MPI_Request*);

/// On a Cartesian communicator, Open MPI swaps blocks where a periodic side has 1 or 2 ranks. A graph with one
/// entry per neighbour has no such doubt, and also fits the shifted wrap.
class NeighborCollective final : public HaloStrategy {
public:
    NeighborCollective(Halo& halo, PersistentCollective init) : halo_(halo), is_persistent_(init != nullptr) {
        const auto neighbours = halo.neighbours();
        std::vector<int> ranks(sent_.size());
        for (std::size_t n = 0; n < neighbours.size(); ++n) {
            ranks[n] = neighbours[n].rank;
            sent_[n] = neighbours[n].send.bytes;
            received_[n] = neighbours[n].receive.bytes;
        }
        const int degree = machine::mpi_count(neighbours.size());
        check_supported(MPI_Dist_graph_create_adjacent(halo.communicator(), degree, ranks.data(), received_.data(),
                                                       degree, ranks.data(), sent_.data(), MPI_INFO_NULL, 0, &graph_),
                        "MPI_Dist_graph_create_adjacent");
        if (is_persistent_)
            check_supported(init(outgoing_[0], sent_.data(), outgoing_.starts(), MPI_BYTE, incoming_[0],
                                 received_.data(), incoming_.starts(), MPI_BYTE, graph_, MPI_INFO_NULL, &request_),
                            "MPI_Neighbor_alltoallv_init");
    }

    ~NeighborCollective() override {
        if (is_persistent_) MPI_Request_free(&request_);
        MPI_Comm_free(&graph_);
    }

    void start() override {
        for (std::size_t n = 0; n < halo_.neighbours().size(); ++n) halo_.pack(halo_.neighbours()[n], outgoing_[n]);
        if (is_persistent_) return machine::check_mpi(MPI_Start(&request_));
        machine::check_mpi(MPI_Ineighbor_alltoallv(outgoing_[0], sent_.data(), outgoing_.starts(), MPI_BYTE,
                                                   incoming_[0], received_.data(), incoming_.starts(), MPI_BYTE, graph_,
                                                   &request_));
    }

    void wait() override {
        machine::wait_all({&request_, 1});
        for (std::size_t n = 0; n < halo_.neighbours().size(); ++n) halo_.unpack(halo_.neighbours()[n], incoming_[n]);
    }

private:
    Halo& halo_;
    bool is_persistent_;
    Buffers outgoing_{halo_.neighbours(), &Neighbour::send};
    Buffers incoming_{halo_.neighbours(), &Neighbour::receive};
    std::vector<int> sent_ = std::vector<int>(halo_.neighbours().size() + 1); ///< never null
    std::vector<int> received_ = sent_;
    MPI_Comm graph_ = MPI_COMM_NULL;
    MPI_Request request_ = MPI_REQUEST_NULL;
};

} // namespace

std::unique_ptr<HaloStrategy> make_neighbor(Halo& halo) { return std::make_unique<NeighborCollective>(halo, nullptr); }

std::optional<NamedStrategy> persistent_neighbor_strategy() {
    PersistentCollective init = nullptr;
#if MPI_VERSION >= 4 || (defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5) // it had them before it claimed all of MPI 4
    init = MPI_Neighbor_alltoallv_init;
#elif defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)
    init = MPIX_Neighbor_alltoallv_init;
#endif
    if (init == nullptr) return std::nullopt;
    return NamedStrategy{"neighbor-persistent", "one collective on a graph, made once and restarted (MPI 4)",
                         [init](Halo& halo) { return std::make_unique<NeighborCollective>(halo, init); }};
}

} // namespace torusbench::halo
