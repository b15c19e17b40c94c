#include "halo/exchange.hpp"

#include <cstring>
#include <utility>

namespace torusbench {
namespace {

/// Calls `copy(value in the field, value in the buffer, bytes)` in the order of the buffer.
template <class Copy>
void for_each_value(std::span<const FieldView> fields, std::span<const Index> points, std::byte* buffer, Copy copy) {
    for (const FieldView& field : fields) {
        const Bytes size = bytes_of(field.type);
        for (const Index point : points) {
            std::byte* column = field.as<std::byte>() + field.layout.offset(point) * size;
            for (Index level = 0; level < field.layout.levels; ++level, buffer += size)
                copy(column + level * field.layout.level_stride * size, buffer, size);
        }
    }
}

} // namespace

HaloExchange::HaloExchange(const Communicator& ranks, HaloPattern pattern, std::span<const FieldView> fields)
    : ranks_(ranks), pattern_(std::move(pattern)), fields_(fields.begin(), fields.end()) {
    Bytes per_point = 0;
    for (const FieldView& field : fields) per_point += field.layout.levels * bytes_of(field.type);
    for (const HaloNeighbour& neighbour : pattern_) {
        outgoing_.emplace_back(mpi_count(neighbour.send.size() * per_point));
        incoming_.emplace_back(neighbour.rank == ranks.rank() ? 0 : mpi_count(neighbour.receive.size() * per_point));
    }
}

void HaloExchange::start() {
    constexpr int tag = 1;
    const auto post = [&](auto call, Buffer& buffer, int rank) {
        if (rank != ranks_.rank())
            check_mpi(call(buffer.data(), mpi_count(buffer.size()), MPI_BYTE, rank, tag, ranks_.handle(),
                           &requests_.emplace_back()));
    };
    for (std::size_t n = 0; n < pattern_.size(); ++n) post(MPI_Irecv, incoming_[n], pattern_[n].rank);
    for (std::size_t n = 0; n < pattern_.size(); ++n) {
        for_each_value(fields_, pattern_[n].send, outgoing_[n].data(),
                       [](const void* value, void* packed, Bytes size) { std::memcpy(packed, value, size); });
        post(MPI_Isend, outgoing_[n], pattern_[n].rank);
    }
}

void HaloExchange::wait() {
    wait_for(requests_);
    requests_.clear();
    for (std::size_t n = 0; n < pattern_.size(); ++n) {
        Buffer& buffer = pattern_[n].rank == ranks_.rank() ? outgoing_[n] : incoming_[n];
        for_each_value(fields_, pattern_[n].receive, buffer.data(),
                       [](void* value, const void* packed, Bytes size) { std::memcpy(value, packed, size); });
    }
}

} // namespace torusbench
