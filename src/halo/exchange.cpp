#include "halo/exchange.hpp"

#include "base/tracing.hpp"
#include "machine/job.hpp"
#include "machine/mpi.hpp"

#include <cstring>
#include <utility>

namespace torusbench::halo {
namespace {

FieldPart part_of(const FieldView& field, std::span<const Index> points) {
    const Layout& layout = field.layout;
    const auto value = static_cast<std::size_t>(bytes_of(field.type));
    const bool whole_columns = layout.level_stride == 1;
    const std::size_t bytes = value * (whole_columns ? layout.levels : 1);
    FieldPart part{field.as<std::byte>(),
                   {},
                   static_cast<std::size_t>(whole_columns ? 1 : layout.levels),
                   value * layout.level_stride};
    for (const Index point : points) {
        const std::size_t offset = value * layout.offset(point);
        if (part.stretches.empty() || part.stretches.back().offset + part.stretches.back().bytes != offset)
            part.stretches.push_back({offset, 0});
        part.stretches.back().bytes += bytes;
    }
    return part;
}

/// A column of an ifirst tile is all single values, for which a call of memcpy costs more than the copy.
void copy(std::byte* to, const std::byte* from, std::size_t bytes) {
    if (bytes == sizeof(double))
        std::memcpy(to, from, sizeof(double));
    else if (bytes == sizeof(float))
        std::memcpy(to, from, sizeof(float));
    else
        std::memcpy(to, from, bytes);
}

/// Calls `visit(values, position, bytes)` for all that lies within these bytes of the packed message.
template <class Visit>
void for_each_stretch(const Message& message, Range share, Visit visit) {
    Index at = 0;
    for (const FieldPart& part : message.parts) {
        Index each = 0;
        for (const FieldPart::Stretch stretch : part.stretches) each += static_cast<Index>(stretch.bytes);
        for (std::size_t repeat = 0; repeat < part.repeats; ++repeat, at += each) {
            std::byte* start = part.data + repeat * part.stride;
            Index next = at;
            if (share.begin <= at && at + each <= share.end)
                for (const auto [offset, bytes] : part.stretches) {
                    // A level's stretches lie in more places than a CPU's own prefetcher follows.
                    __builtin_prefetch(start + offset + 2 * part.stride);
                    visit(start + offset, next, bytes);
                    next += static_cast<Index>(bytes);
                }
            else if (at < share.end && share.begin < at + each)
                for (const auto [offset, bytes] : part.stretches) {
                    const Index first = std::exchange(next, next + static_cast<Index>(bytes));
                    if (const Range own{std::max(first, share.begin), std::min(next, share.end)}; !own.empty())
                        visit(start + offset + (own.begin - first), own.begin, own.size());
                }
        }
    }
}

/// Each thread takes whole cache lines of the buffer.
template <class Visit>
void share_among(int threads, const Message& message, Visit visit) {
    constexpr int worth_waking_threads = 8 << 10;
    if (threads == 1 || message.bytes < worth_waking_threads)
        return for_each_stretch(message, {0, message.bytes}, visit);
    machine::on_each_thread(threads, [&](int thread) {
        const Range lines = even_share(ceil_div(message.bytes, cache_line), threads, thread);
        for_each_stretch(message, {lines.begin * cache_line, lines.end * cache_line}, visit);
    });
}

void trace_copy(const Message& message, const std::byte* buffer) {
    if (!is_tracing()) return;
    for_each_stretch(message, {0, message.bytes}, [=](const std::byte* values, Index at, std::size_t bytes) {
        trace(values, bytes);
        trace(buffer + at, bytes);
    });
}

} // namespace

Message message_of(std::span<const FieldView> fields, std::span<const Index> points) {
    Message message;
    std::size_t bytes = 0;
    for (const FieldView& field : fields) {
        message.parts.push_back(part_of(field, points));
        bytes += points.size() * field.layout.levels * bytes_of(field.type);
    }
    message.bytes = machine::mpi_count(bytes);
    return message;
}

void pack_message(const Message& message, std::byte* buffer, int threads) {
    trace_copy(message, buffer);
    share_among(threads, message,
                [=](const std::byte* values, Index at, std::size_t bytes) { copy(buffer + at, values, bytes); });
}

void unpack_message(const Message& message, const std::byte* buffer, int threads) {
    trace_copy(message, buffer);
    share_among(threads, message,
                [=](std::byte* values, Index at, std::size_t bytes) { copy(values, buffer + at, bytes); });
}

Exchange::Exchange(const machine::Communicator& ranks, const HaloPattern& pattern, std::span<const FieldView> fields,
                   const NamedStrategy& strategy, int threads)
    : all_ranks_(ranks), ranks_(machine::Communicator::copy_of(ranks.handle())), name_(strategy.name),
      threads_(threads), pattern_(pattern), fields_(fields) {
    ranks.together([&] {
        // Strategies are promised that no message is empty, though edges and cells may go one way only.
        fillers_.resize(pattern.size() * 2 * fields.size());
        auto filler = fillers_.begin();
        const auto message_for = [&](std::span<const Index> points) {
            if (!points.empty()) return message_of(fields, points);
            std::vector<FieldView> stand_ins;
            for (const FieldView& field : fields) stand_ins.push_back({{field.type, kfirst_layout(1, 1)}, &*filler++});
            return message_of(stand_ins, std::vector<Index>{0});
        };
        for (const HaloNeighbour& points : pattern) {
            Neighbour& neighbour = points.rank == ranks.rank() ? itself_ : neighbours_.emplace_back();
            neighbour = {points.rank, message_for(points.send), message_for(points.receive)};
            scratch_.resize(std::max<std::size_t>(scratch_.size(), neighbour.send.bytes));
        }
        for (const Neighbour& neighbour : neighbours_) sent_.push_back({neighbour.rank, neighbour.send.bytes});
    });
    std::optional<std::string> unsupported;
    machine::or_end_job("setting up halo strategy", name_, [&] {
        try {
            strategy_ = strategy.make(*this);
            if (!strategy_) throw failure("it gave no strategy");
        } catch (const Unsupported& reason) {
            unsupported = reason.what();
        }
    });
    pattern_ = {};
    fields_ = {};
    if (const auto reason = ranks.first_of(unsupported))
        throw machine::CannotRunHere(fmt::format("halo strategy {} is not supported here: {}", name_, *reason));
}

void Exchange::pack(const Neighbour& neighbour, std::byte* buffer) {
    timed(&PhaseSeconds::pack, [&] { pack_message(neighbour.send, buffer, threads_); });
}

void Exchange::unpack(const Neighbour& neighbour, const std::byte* buffer) {
    timed(&PhaseSeconds::unpack, [&] { unpack_message(neighbour.receive, buffer, threads_); });
}

void Exchange::call(void (HaloStrategy::*step)()) {
    const auto copying = [&] { return times_ == nullptr ? 0 : times_->pack + times_->unpack; };
    const double copying_before = copying();
    machine::or_end_job("halo strategy", name_, [&] { timed(&PhaseSeconds::wait, [&] { (*strategy_.*step)(); }); });
    if (times_ != nullptr) times_->wait -= copying() - copying_before;
}

void Exchange::meet_neighbours() const {
    std::vector<MPI_Request> requests;
    for (const Neighbour& neighbour : neighbours_) {
        machine::check_mpi(
            MPI_Irecv(nullptr, 0, MPI_BYTE, neighbour.rank, 0, all_ranks_.handle(), &requests.emplace_back()));
        machine::check_mpi(
            MPI_Isend(nullptr, 0, MPI_BYTE, neighbour.rank, 0, all_ranks_.handle(), &requests.emplace_back()));
    }
    machine::wait_all(requests);
}

void Exchange::start() {
    if (times_ != nullptr) timed(&PhaseSeconds::late, [&] { meet_neighbours(); });
    call(&HaloStrategy::start);
    pack(itself_, scratch_.data());
    unpack(itself_, scratch_.data());
}

void Exchange::wait() { call(&HaloStrategy::wait); }

void Exchange::rewrite_sent_values() {
    const auto rewrite = [&](const Neighbour& neighbour) {
        pack_message(neighbour.send, scratch_.data(), threads_);
        unpack_message(neighbour.send, scratch_.data(), threads_);
    };
    std::ranges::for_each(neighbours_, rewrite);
    rewrite(itself_);
}

} // namespace torusbench::halo
