#pragma once

// All that a halo strategy needs, and the way to get a bench_mpi that has it. See docs/own-strategy.md.

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace torusbench {

/// Where a message's values of one field lie: in `stretches`, and so on `repeats` times in all, each time
/// `stride` bytes further. The message holds them in that order.
struct FieldPart {
    struct Stretch {
        std::size_t offset = 0; ///< in bytes from `data`
        std::size_t bytes = 0;
    };

    std::byte* data = nullptr;
    std::vector<Stretch> stretches;
    std::size_t repeats = 1;
    std::size_t stride = 0;
};

/// All that goes one way between two ranks. It is never empty, and has under 2 GiB.
struct Message {
    std::vector<FieldPart> parts; ///< one per field
    int bytes = 0;
};

/// Another rank, which has this one as a neighbour too. It is listed once, on however many sides it lies.
struct Neighbour {
    int rank = 0;
    Message send;
    Message receive;
};

/// An exchange to be made. It outlives the strategy. What a rank sends to itself is copied for it.
class Halo {
public:
    Halo() = default;
    Halo(const Halo&) = delete;
    Halo& operator=(const Halo&) = delete;
    virtual ~Halo() = default;

    /// All ranks. Nothing else sends on it, and its calls return their errors.
    [[nodiscard]] virtual MPI_Comm communicator() const = 0;

    /// By ascending rank. There may be none.
    [[nodiscard]] virtual std::span<const Neighbour> neighbours() const = 0;

    /// Copies `neighbour.send.bytes` from the fields to `buffer`. This is what reports call packing.
    virtual void pack(const Neighbour& neighbour, std::byte* buffer) = 0;

    /// Copies `neighbour.receive.bytes` from `buffer` to the fields.
    virtual void unpack(const Neighbour& neighbour, const std::byte* buffer) = 0;
};

/// A way to fill halos. All ranks make it, call `start` and `wait` in turn any number of times, and destroy it,
/// in the same order and from the main thread.
class HaloStrategy {
public:
    HaloStrategy() = default;
    HaloStrategy(const HaloStrategy&) = delete;
    HaloStrategy& operator=(const HaloStrategy&) = delete;
    virtual ~HaloStrategy() = default;

    /// From here until `wait` returns, no one else writes the values to send or touches the halo.
    virtual void start() = 0;

    /// Returns when this rank's halo is filled, and the sent values may change again.
    virtual void wait() = 0;
};

/// For a strategy's constructor to throw on all ranks. The run then skips the strategy, and shows the text.
class Unsupported : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct NamedStrategy {
    std::string name; ///< for `--halo`, and for `--variant` of the halo workload
    std::string summary;
    std::function<std::unique_ptr<HaloStrategy>(Halo&)> make;
};

/// The whole of bench_mpi, with `strategies` beside its own. It starts and ends MPI, and gives the exit code.
int run(int argc, char** argv, const std::vector<NamedStrategy>& strategies = {});

} // namespace torusbench
