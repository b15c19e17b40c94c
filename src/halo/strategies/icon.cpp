#include "halo/exchange.hpp"
#include "halo/strategies.hpp"
#include "machine/job.hpp"
#include "machine/mpi.hpp"

#include <cstring>

namespace torusbench::halo {
namespace {

/// One way's buffer for the fields whose values have one size: (the levels of each field in turn; point), with the
/// points grouped by neighbour. So in ICON's layout, copying transposes.
class ColumnBuffer {
public:
    struct Slice {
        int rank;
        Index start;
        int bytes;
    };

    ColumnBuffer(const Exchange& exchange, Bytes value_bytes, std::vector<Index> HaloNeighbour::*way)
        : value_bytes_(value_bytes), is_sent_(way == &HaloNeighbour::send) {
        for (const FieldView& field : exchange.fields())
            if (bytes_of(field.type) == value_bytes) column_ += fields_.emplace_back(field).layout.levels * value_bytes;
        std::vector<std::pair<Index, Index>> points; // and where their columns lie in the buffer
        for (const HaloNeighbour& neighbour : exchange.pattern()) {
            const auto& own = neighbour.*way;
            if (own.empty() || fields_.empty() || !contains(exchange.neighbours(), neighbour.rank, &Neighbour::rank))
                continue;
            slices.push_back({neighbour.rank, std::ssize(points) * column_, machine::mpi_count(own.size() * column_)});
            for (const Index point : own) points.emplace_back(point, std::ssize(points) * column_);
        }
        // Packing follows the buffer, and unpacking the halo.
        if (!is_sent_) std::ranges::sort(points);
        for (const auto& [point, start] : points) {
            starts_.push_back(start);
            for (const FieldView& field : fields_) offsets_.push_back(field.layout.offset(point));
        }
        bytes.resize(points.size() * column_);
    }

    /// One thread's share of the points, to the buffer or from it.
    void copy(int threads, int thread) {
        const Range points = even_share(std::ssize(starts_), threads, thread);
        if (value_bytes_ == sizeof(double))
            is_sent_ ? copy<sizeof(double), true>(points) : copy<sizeof(double), false>(points);
        else
            is_sent_ ? copy<sizeof(float), true>(points) : copy<sizeof(float), false>(points);
    }

    std::vector<Slice> slices;
    std::vector<std::byte> bytes;

private:
    template <Index size, bool packs>
    void copy(Range points) {
        const auto move = [](std::byte* in_buffer, std::byte* in_field, Index count) {
            std::memcpy(packs ? in_buffer : in_field, packs ? in_field : in_buffer, count);
        };
        const Index* offset = offsets_.data() + points.begin * std::ssize(fields_);
        for (Index n = points.begin; n < points.end; ++n) {
            std::byte* column = &bytes[starts_[n]];
            for (const FieldView& field : fields_) {
                std::byte* values = field.as<std::byte>() + *offset++ * size;
                const Index levels = field.layout.levels;
                const Index stride = field.layout.level_stride * size;
                if (stride == size) move(column, values, levels * size);
                for (Index k = 0; k < levels && stride != size; ++k) move(column + k * size, values + k * stride, size);
                column += levels * size;
            }
        }
    }

    Bytes value_bytes_;
    bool is_sent_;
    std::vector<FieldView> fields_;
    Bytes column_ = 0;
    std::vector<Index> starts_;
    std::vector<Index> offsets_; ///< by point and field
};

/// ICON's with iorder_sendrecv = 3, as real runs have it. It is one blocking call, so it cannot overlap.
class IconExchange final : public HaloStrategy {
public:
    explicit IconExchange(Exchange& exchange) : exchange_(exchange) {
        std::vector<Sent> sent;
        for (const Bytes value_bytes : {sizeof(double), sizeof(float)}) {
            incoming_.emplace_back(exchange, value_bytes, &HaloNeighbour::receive);
            for (const auto& slice : outgoing_.emplace_back(exchange, value_bytes, &HaloNeighbour::send).slices)
                sent.push_back({slice.rank, slice.bytes});
        }
        exchange.set_sent(std::move(sent));
    }

    void start() override {
        requests_.clear();
        post(MPI_Irecv, incoming_);
        copy(&PhaseSeconds::pack, outgoing_);
        post(MPI_Isend, outgoing_);
        machine::wait_all(requests_);
        copy(&PhaseSeconds::unpack, incoming_);
    }

    void wait() override {}

private:
    template <class Call>
    void post(Call call, std::vector<ColumnBuffer>& buffers) {
        constexpr int tag = 1;
        for (ColumnBuffer& buffer : buffers)
            for (const auto& [rank, start, bytes] : buffer.slices)
                machine::check_mpi(call(&buffer.bytes[start], bytes, MPI_BYTE, rank, tag, exchange_.communicator(),
                                        &requests_.emplace_back()));
    }

    void copy(double PhaseSeconds::*phase, std::vector<ColumnBuffer>& buffers) const {
        if (exchange_.neighbours().empty()) return;
        const int threads = exchange_.threads();
        exchange_.timed(phase, [&] {
            machine::on_each_thread(threads, [&](int thread) {
                for (ColumnBuffer& buffer : buffers) buffer.copy(threads, thread);
            });
        });
    }

    Exchange& exchange_;
    std::vector<ColumnBuffer> outgoing_;
    std::vector<ColumnBuffer> incoming_;
    std::vector<MPI_Request> requests_;
};

} // namespace

std::unique_ptr<HaloStrategy> make_icon(Halo& halo) {
    return std::make_unique<IconExchange>(dynamic_cast<Exchange&>(halo));
}

} // namespace torusbench::halo
