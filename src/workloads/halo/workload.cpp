#include "workloads/halo/workload.hpp"

#include "core/arena.hpp"
#include "core/limits.hpp"
#include "domain/domain_cache.hpp"
#include "kernels/flush.hpp"
#include "workloads/halo/checks.hpp"
#include "workloads/storage.hpp"

#include <array>
#include <utility>

namespace torusbench {
namespace {

const Names location_names{"vertex", "edge", "cell"};
const Names layout_names{"kfirst", "ifirst", "nproma"};
constexpr std::array arrangements{Arrangement::kfirst, Arrangement::ifirst, Arrangement::nproma};

Location location_in(const Values& parameters) {
    return locations.at(find_name(to_text(parameters.at("location")), location_names, "location"));
}

Bytes bytes_of_fields(const Problem& problem) {
    return std::get<Index>(problem.parameters.at("fields")) * kinds_of(location_in(problem.parameters)) *
           problem.levels * bytes_of(RealTypes(problem.precision).vp);
}

class HaloInstance final : public Instance {
public:
    /// `fields` has no views yet.
    HaloInstance(const Job& job, TileFields fields, const std::vector<FieldShape>& shapes,
                 const NamedStrategy& strategy)
        : threads_(job.threads) {
        job.world.together([&] {
            arena_ = std::make_unique<Arena>(shapes);
            fields.views = arena_->fields();
            // Not zeros, which some caches do not write back over zeros.
            for (const FieldView& view : fields.views) fill(view, {0, view.layout.points}, 1);
        });
        exchange_ = std::make_unique<TileExchange>(job, std::move(fields), strategy);
    }

    void reset() override { exchange_->rewrite_sent_values(); }

    void flush() override { flush_from_caches(arena_->bytes()); }

    void rewrite_inputs() override {
        const TileFields& fields = exchange_->fields();
        for (const FieldView& view : fields.views)
            rewrite_tile(view, fields.domain->extent(), fields.numbering, threads_);
    }

    void run(int calls) override {
        for (int call = 0; call < calls; ++call) exchange_->run();
    }

    Phases run_in_phases() override {
        return {exchange_->phase_of([&] { exchange_->run(); })};
    }

    Verdict verify() override { return check_strategy(*exchange_); }

private:
    int threads_;
    std::unique_ptr<Arena> arena_;
    std::unique_ptr<TileExchange> exchange_;
};

Planned plan_exchange(const Case& wanted, const Job& job, DomainCache& domains, const NamedStrategy& strategy) {
    const Problem& problem = wanted.problem;
    const Index depth = wanted.integer("depth");
    const Location location = location_in(wanted.parameters);
    const ValueType type = RealTypes(problem.precision).vp;
    const Storage storage{.arrangement = arrangements.at(find_name(wanted.choice("layout"), layout_names, "layout")),
                          .nproma = wanted.integer("nproma"),
                          .narrowest_value = bytes_of(type)};
    const auto domain = domains.get(job.world, problem.grid, problem.mode, depth);

    TileFields fields{domain, location, storage.numbering(domain->extent(), location, depth), depth, {}, {}};
    for (Index n = 0; n < wanted.integer("fields"); ++n) fields.names.push_back(fmt::format("field {}", n));
    const std::vector<FieldShape> shapes(fields.names.size(), {type, storage.layout(fields.numbering, problem.levels)});

    Plan plan;
    plan.grid = domain->name();
    plan.parameters = wanted.parameters;
    plan.traffic.points = halo_points(domain->extent(), location, depth) * problem.levels * std::ssize(shapes);
    plan.traffic.read = plan.traffic.written = plan.traffic.points * bytes_of(type);
    if (const auto refusal = halo_refusal(plan.traffic.written)) return *refusal;
    plan.memory = Arena::bytes_for(shapes) + exchange_memory(plan.traffic.written, problem.levels);
    plan.communicates = plan.consumes_input = plan.has_phases = true;
    plan.build = [&job, fields, shapes, strategy] {
        return std::make_unique<HaloInstance>(job, fields, shapes, strategy);
    };
    return plan;
}

} // namespace

Workload halo_workload(const Strategies& strategies) {
    const auto domains = std::make_shared<DomainCache>();
    Workload workload{"halo", "the exchange alone, with the strategies as its variants", {}, bytes_of_fields};
    for (const NamedStrategy& strategy : strategies)
        workload.variants.push_back({strategy.name, strategy.summary, {}, {}, [=](const Case& wanted, const Job& job) {
                                         return plan_exchange(wanted, job, *domains, strategy);
                                     }});
    workload.parameters = {integer_parameter("fields", "how many go in one message", 2, 1, limits::halo_fields),
                           integer_parameter("depth", "of the halo, in vertices", 1, 1, limits::halo_depth),
                           choice_parameter("location", "where the fields live", location_names),
                           choice_parameter("layout", "how the fields are stored", layout_names), nproma_parameter()};
    return workload;
}

} // namespace torusbench
