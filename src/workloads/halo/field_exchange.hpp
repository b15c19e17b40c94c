#pragma once

#include "bench/plan.hpp"
#include "domain/domain.hpp"
#include "halo/exchange.hpp"
#include "parallel/job.hpp"

#include <functional>
#include <memory>
#include <optional>

namespace torusbench {

/// Fields that have the same halo.
struct HaloFields {
    std::vector<FieldView> views;
    /// Names a value in a message, by the id that the border gives its point.
    std::function<std::string(std::size_t field, Index id, Index level)> describe;
    bool is_original = true; ///< false on the ranks that only repeat rank 0's points
    Border border = {};
};

/// Fields at one location of a grid. The border is still to be set.
HaloFields fields_on(const Domain& domain, Location location, Names names, std::vector<FieldView> views);

/// The exchange of their halo. Making it is collective.
class FieldExchange {
public:
    FieldExchange(const Job& job, HaloFields fields, const NamedStrategy& strategy);

    void start() { exchange_.start(); }
    void wait() { exchange_.wait(); }
    void run() { exchange_.run(); }
    void rewrite_sent_values() { exchange_.rewrite_sent_values(); }

    /// The times and the volume of the one exchange that `work` makes.
    Phase phase_of(const std::function<void()>& work);

    [[nodiscard]] const Communicator& ranks() const { return ranks_; }
    [[nodiscard]] const HaloFields& fields() const { return fields_; }
    [[nodiscard]] const std::string& strategy() const { return exchange_.strategy(); }

private:
    const Communicator& ranks_;
    HaloFields fields_;
    Exchange exchange_;
    HaloVolume volume_;
};

/// What an exchange that receives this many bytes needs at most, with its checks.
Bytes exchange_memory(Bytes received, Index levels);

std::optional<Refusal> halo_refusal(Bytes received);

} // namespace torusbench
