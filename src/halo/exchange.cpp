#include "halo/exchange.hpp"

#include "core/stopwatch.hpp"
#include "halo/message.hpp"

namespace torusbench {

Exchange::Exchange(const Communicator& ranks, const HaloPattern& pattern, std::span<const FieldView> fields,
                   const NamedStrategy& strategy)
    : all_ranks_(ranks), ranks_(Communicator::copy_of(ranks.handle())), name_(strategy.name) {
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
    });
    std::optional<std::string> unsupported;
    or_end_job("setting up halo strategy", name_, [&] {
        try {
            strategy_ = strategy.make(*this);
            if (!strategy_) throw failure("it gave no strategy");
        } catch (const Unsupported& reason) {
            unsupported = reason.what();
        }
    });
    if (const auto reason = ranks.first_of(unsupported))
        throw NotSupported(fmt::format("halo strategy {} is not supported here: {}", name_, *reason));
}

template <class Work>
void Exchange::timed(double PhaseSeconds::*phase, Work work) {
    if (times_ == nullptr) return work();
    times_->*phase += seconds_of(work);
}

void Exchange::pack(const Neighbour& neighbour, std::byte* buffer) {
    timed(&PhaseSeconds::pack, [&] { pack_message(neighbour.send, buffer); });
}

void Exchange::unpack(const Neighbour& neighbour, const std::byte* buffer) {
    timed(&PhaseSeconds::unpack, [&] { unpack_message(neighbour.receive, buffer); });
}

void Exchange::call(void (HaloStrategy::*step)()) {
    const auto copying = [&] { return times_ == nullptr ? 0 : times_->pack + times_->unpack; };
    const double copying_before = copying();
    or_end_job("halo strategy", name_, [&] { timed(&PhaseSeconds::wait, [&] { (*strategy_.*step)(); }); });
    if (times_ != nullptr) times_->wait -= copying() - copying_before;
}

void Exchange::meet_neighbours() const {
    std::vector<MPI_Request> requests;
    for (const Neighbour& neighbour : neighbours_) {
        check_mpi(MPI_Irecv(nullptr, 0, MPI_BYTE, neighbour.rank, 0, all_ranks_.handle(), &requests.emplace_back()));
        check_mpi(MPI_Isend(nullptr, 0, MPI_BYTE, neighbour.rank, 0, all_ranks_.handle(), &requests.emplace_back()));
    }
    wait_all(requests);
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
        pack_message(neighbour.send, scratch_.data());
        unpack_message(neighbour.send, scratch_.data());
    };
    std::ranges::for_each(neighbours_, rewrite);
    rewrite(itself_);
}

} // namespace torusbench
