#include "base/arena.hpp"
#include "base/limits.hpp"
#include "machine/vector_unit.hpp"
#include "mesh/domain/domain.hpp"
#include "workloads/built_in.hpp"
#include "workloads/cache_parameters.hpp"
#include "workloads/halo/field_exchange.hpp"

#include <array>
#include <utility>

namespace torusbench::workloads {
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

class HaloInstance final : public harness::Instance {
public:
    HaloInstance(const machine::Job& job, const mesh::Domain& domain, const mesh::SpaceChoice& choice,
                 const std::vector<FieldShape>& shapes, const NamedStrategy& strategy) {
        const Location location = choice.regions.front().location;
        const auto space = job.world.made_together([&] { return domain.index_space(choice); });
        HaloFields fields;
        job.world.together([&] {
            arena_ = std::make_unique<Arena>(shapes);
            shares_ = space->shares(location);
            Names names;
            for (const FieldView& view : arena_->fields()) {
                names.push_back(fmt::format("field {}", names.size()));
                fill(view, {0, view.layout.points}, 1); // not zeros, which some caches do not write back over zeros
            }
            fields = fields_on(domain, location, names, arena_->fields());
        });
        fields.border = space->border(job.world, 0);
        exchange_ = std::make_unique<FieldExchange>(job, std::move(fields), strategy);
    }

    void reset() override { exchange_->rewrite_sent_values(); }

    void flush() override { machine::flush_from_caches(arena_->bytes()); }

    [[nodiscard]] std::vector<NamedArray> arrays() const override {
        return arena_->named(Names(arena_->fields().size(), "field data"));
    }

    void rewrite_inputs() override {
        for (const FieldView& view : exchange_->fields().views) mesh::rewrite(view, shares_);
    }

    void run(int calls) override {
        for (int call = 0; call < calls; ++call) exchange_->run();
    }

    Phases run_in_phases() override {
        Phase phase;
        exchange_->time_into(phase);
        exchange_->run();
        exchange_->stop_timing();
        return {phase};
    }

    harness::Verification verify() override { return check_strategy(*exchange_); }

private:
    mesh::Shares shares_;
    std::unique_ptr<Arena> arena_;
    std::unique_ptr<FieldExchange> exchange_;
};

harness::Planned plan_exchange(const Case& wanted, const machine::Job& job, mesh::Domains& domains,
                               const NamedStrategy& strategy) {
    const Problem& problem = wanted.problem;
    const Index depth = wanted.integer("depth");
    const Location location = location_in(wanted.parameters);
    const ValueType type = RealTypes(problem.precision).vp;
    const Arrangement arrangement = arrangements.at(find_name(wanted.choice("layout"), layout_names, "layout"));
    mesh::SpaceChoice space{.regions = {{.location = location, .depth = depth, .is_computed = true}},
                            .threads = job.threads};
    const auto domain = domains.get(job.world, problem, mesh::reach_of(space.regions));
    space.storage = {.arrangement = arrangement,
                     .order = mesh::usual_order(arrangement, domain->has_tiles()),
                     .nproma = wanted.integer("nproma"),
                     .narrowest_value = bytes_of(type)};
    const std::vector<FieldShape> shapes(wanted.integer("fields"),
                                         {type, space.storage.layout(domain->sizes(space)[location], problem.levels)});

    harness::Plan plan;
    plan.grid = domain->name();
    plan.digests = domain->digests();
    plan.details = domain->details();
    plan.parameters = wanted.parameters;
    plan.traffic.points = domain->halo_points(space.regions, 0, true) * problem.levels * std::ssize(shapes);
    if (domain->has_absent_parts() && job.world.sum(static_cast<double>(plan.traffic.points)) == 0)
        return harness::Refusal{
            "all neighbours are absent, so there is no exchange to time. Launch several ranks, with --mode partition",
            true};
    plan.traffic.read = plan.traffic.written = plan.traffic.points * bytes_of(type);
    if (const auto refusal = halo_refusal(plan.traffic.written)) return *refusal;
    plan.memory = Arena::bytes_for(shapes) + exchange_memory(plan.traffic.written, problem.levels);
    plan.communicates = plan.consumes_input = plan.has_phases = true;
    plan.build = [&job, domain, space, shapes, strategy] {
        return std::make_unique<HaloInstance>(job, *domain, space, shapes, strategy);
    };
    return plan;
}

} // namespace

harness::Workload halo_workload(const halo::Strategies& strategies) {
    const auto domains = std::make_shared<mesh::Domains>();
    harness::Workload workload{"halo", "the exchange alone, with the strategies as its variants", {}, bytes_of_fields};
    for (const NamedStrategy& strategy : strategies)
        workload.variants.push_back(
            {strategy.name, strategy.summary, {}, {}, [=](const Case& wanted, const machine::Job& job) {
                 return plan_exchange(wanted, job, *domains, strategy);
             }});
    workload.parameters = {
        integer_parameter("fields", "how many go in one message", 2, 1, limits::halo_fields),
        integer_parameter("depth", "of the halo, in vertices or ICON's rows", 1, 1, limits::halo_depth),
        choice_parameter("location", "where the fields live", location_names),
        choice_parameter("layout", "how the fields are stored", layout_names), nproma_parameter()};
    return workload;
}

} // namespace torusbench::workloads
