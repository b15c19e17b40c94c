#include "workloads/mesh/instance.hpp"

#include "kernels/flush.hpp"
#include "workloads/halo/checks.hpp"
#include "workloads/mesh/comparison.hpp"
#include "workloads/mesh/step.hpp"

#include <limits>
#include <utility>

namespace torusbench {
namespace {

class MeshInstance final : public Instance {
public:
    MeshInstance(const Job& job, Setup setup, const NamedStrategy& strategy)
        : job_(job), setup_(std::move(setup)), overlaps_(setup_.overlaps()) {
        job.world.together([&] { fields_ = std::make_unique<Fields>(setup_); });
        if (!setup_.exchanges_inputs())
            make_exchange(job, setup_, *fields_, setup_.input_halo(), set_up_strategy())->run();
        steps_ = make_steps(job, setup_, *fields_, strategy);
        if (setup_.wanted.times_halo()) return;
        for (Step& step : steps_) {
            if (step.exchanges_first)
                step.exchange->run();
            else
                step.run(false);
            step.exchange.reset();
        }
    }

    /// The stages rewrite what is exchanged after them, but nothing rewrites the inputs.
    void reset() override {
        for (const Step& step : steps_)
            if (step.exchange && step.exchanges_first) step.exchange->rewrite_sent_values();
    }

    void flush() override { flush_from_caches(fields_->bytes()); }

    void rewrite_inputs() override {
        for (const Variable& input : setup_.recipe.inputs())
            if (input.shape == Variable::Shape::field)
                rewrite_tile((*fields_)[input], setup_.domain->extent(), setup_.numbering(input.location),
                             setup_.threads);
    }

    void run(int calls) override {
        for (int call = 0; call < calls; ++call)
            for (const Step& step : steps_) step.run(overlaps_);
    }

    Phases run_in_phases() override {
        Phases phases;
        for (const Step& step : steps_) step.run_in_phases(overlaps_, phases);
        return phases;
    }

    double run_without_overlap() override {
        double exchanging = 0;
        for (const Step& step : steps_) step.run(false, nullptr, &exchanging);
        return exchanging;
    }

    Verdict verify() override {
        if (auto mismatch = on_exchanges(check_strategy)) return {mismatch};
        poison();
        run(1);
        if (auto mismatch = on_exchanges(check_up_to_date)) return {mismatch};
        return compare_with_reference(setup_.recipe, setup_.wanted.problem, *setup_.domain, outputs());
    }

    Verdict verify_exchanges() override { return {on_exchanges(check_strategy)}; }

    void write_fields(const std::string& path) override {
        write_field_file(job_.world, path, setup_.wanted.problem, *setup_.domain, setup_.recipe.inputs(), outputs());
    }

private:
    [[nodiscard]] std::optional<std::string> on_exchanges(Verdict (*check)(TileExchange&)) const {
        for (const Step& step : steps_)
            if (auto mismatch = step.exchange ? check(*step.exchange).mismatch : std::nullopt) return mismatch;
        return std::nullopt;
    }

    void poison() const {
        for (const Step& step : steps_)
            if (step.exchange) poison_halo(step.exchange->fields());
        constexpr double nan = std::numeric_limits<double>::quiet_NaN();
        for (std::size_t n = 0; n < setup_.recipe.stages.size(); ++n)
            for (const Variable& output : setup_.recipe.stages[n].outputs) {
                const FieldView& field = (*fields_)[output];
                const Patch needed = setup_.needed(n);
                for (const Range points : setup_.is_in_ring(n)
                                              ? std::vector<Range>{{0, field.layout.points}}
                                              : region_of({&needed, 1}, setup_.numbering(output.location)).table_rows)
                    fill(field, points, nan);
            }
    }

    [[nodiscard]] std::vector<OutputField> outputs() const {
        std::vector<OutputField> all;
        for (const Variable& output : setup_.recipe.outputs())
            all.push_back({output, (*fields_)[output], setup_.numbering(output.location)});
        return all;
    }

    const Job& job_;
    Setup setup_;
    bool overlaps_;
    std::unique_ptr<Fields> fields_;
    std::vector<Step> steps_;
};

} // namespace

std::unique_ptr<Instance> build_mesh_instance(const Job& job, const Setup& setup, const NamedStrategy& strategy) {
    return std::make_unique<MeshInstance>(job, setup, strategy);
}

} // namespace torusbench
