#pragma once

#include "bench/plan.hpp"
#include "domain/domain.hpp"
#include "halo/exchange.hpp"
#include "parallel/job.hpp"

#include <functional>
#include <memory>
#include <optional>

namespace torusbench {

/// Fields at one location, with a halo.
struct HaloFields {
    std::shared_ptr<const Domain> domain;
    Location location;
    Names names;
    std::vector<FieldView> views;
    Border border = {};
};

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
