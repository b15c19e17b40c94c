#pragma once

#include "base/field.hpp"
#include "base/numbering.hpp"
#include "base/phase.hpp"
#include "base/statistics.hpp"
#include "machine/communicator.hpp"

#include <torusbench/torusbench.hpp>

#include <span>
#include <vector>

namespace torusbench::halo {

/// All levels of `points` in each field, in the order that is quickest to copy. Two ranks agree on that order
/// if their fields have the same arrangement.
Message message_of(std::span<const FieldView> fields, std::span<const Index> points);

void pack_message(const Message& message, std::byte* buffer, int threads = 1);
void unpack_message(const Message& message, const std::byte* buffer, int threads = 1);

/// A message that an exchange sends.
struct Sent {
    int rank = 0;
    Bytes bytes = 0;
};

/// Fills the halos of fields of any layout and type through a strategy.
/// Making it, `start` and `wait` are collective. Making it throws `CannotRunHere` if the strategy is unsupported.
class Exchange final : public Halo {
public:
    Exchange(const machine::Communicator& ranks, const HaloPattern& pattern, std::span<const FieldView> fields,
             const NamedStrategy& strategy, int threads = 1);

    void start();
    void wait();
    void run() {
        start();
        wait();
    }

    /// While `times` is set, each exchange first meets its neighbours, and adds to it. Timed samples leave it unset.
    void time_into(PhaseSeconds* times) { times_ = times; }

    /// Writes the values to send anew, so that they lie changed in this core's cache as after a model's stage.
    void rewrite_sent_values();

    [[nodiscard]] const std::string& strategy() const { return name_; }
    [[nodiscard]] std::span<const Neighbour> neighbours() const override { return neighbours_; }
    [[nodiscard]] MPI_Comm communicator() const override { return ranks_.handle(); }
    [[nodiscard]] Bytes bytes_to_itself() const { return itself_.send.bytes; }
    /// One for each neighbour, unless the strategy lays out its own.
    [[nodiscard]] const std::vector<Sent>& sent() const { return sent_; }

    // For a strategy that does so. The pattern and the fields can be had only while it is made.
    [[nodiscard]] std::span<const HaloNeighbour> pattern() const { return pattern_; }
    [[nodiscard]] std::span<const FieldView> fields() const { return fields_; }
    [[nodiscard]] int threads() const { return threads_; }
    void set_sent(std::vector<Sent> sent) { sent_ = std::move(sent); }
    template <class Work>
    void timed(double PhaseSeconds::*phase, Work work) {
        if (times_ == nullptr) return work();
        times_->*phase += seconds_of(work);
    }

private:
    void pack(const Neighbour& neighbour, std::byte* buffer) override;
    void unpack(const Neighbour& neighbour, const std::byte* buffer) override;

    void call(void (HaloStrategy::*step)());
    void meet_neighbours() const;

    const machine::Communicator& all_ranks_;
    machine::Communicator ranks_; ///< the strategy's own copy
    std::string name_;
    int threads_;
    std::span<const HaloNeighbour> pattern_;
    std::span<const FieldView> fields_;
    std::vector<Neighbour> neighbours_;
    std::vector<Sent> sent_;
    Neighbour itself_;
    std::vector<std::byte> scratch_;
    std::vector<double> fillers_; ///< what a message holds that would be empty
    PhaseSeconds* times_ = nullptr;
    std::unique_ptr<HaloStrategy> strategy_;
};

} // namespace torusbench::halo
