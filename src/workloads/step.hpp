#pragma once

#include "harness/workload.hpp"
#include "workloads/halo/field_exchange.hpp"

#include <functional>
#include <memory>

namespace torusbench::workloads {

/// Computes one thread's share of some points.
using Work = std::function<void(int thread)>;

/// A stage, and the exchanges that go before and after it.
struct Step {
    using Exchanges = std::vector<std::unique_ptr<FieldExchange>>;

    std::string name;
    int threads = 1;
    Work whole;
    // With these, the interior is computed while messages travel: those before it if it has any, and else those after.
    Work rim = {};
    Work interior = {};
    Exchanges before = {};
    Exchanges after = {};
};

/// An instance whose call is some steps.
class StepInstance : public harness::Instance {
public:
    /// The stages rewrite what is exchanged after them, but nothing rewrites the inputs.
    void reset() final;
    void run(int calls) final;
    [[nodiscard]] int stages() const final { return static_cast<int>(steps_.size()); }
    void run_stage(int stage) final;
    Phases run_in_phases() final;
    double run_without_overlap() final;
    harness::Verification verify() final;
    harness::Verification verify_exchanges() final;

protected:
    /// Exchanges that are not timed are made once, here. Collective.
    void set_steps(std::vector<Step> steps, bool times_exchanges);

    /// Fills all that a call computes with NaN.
    virtual void poison_results() = 0;
    virtual harness::Verification compare_with_reference() = 0;

private:
    std::vector<Step> steps_;
    std::vector<FieldExchange*> exchanges_;
};

/// One stage that needs the halos of its inputs.
std::vector<Step> one_step(Step step, std::unique_ptr<FieldExchange> exchange);

} // namespace torusbench::workloads
