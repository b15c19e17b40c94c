#include "workloads/nabla4/instance.hpp"

#include "core/arena.hpp"
#include "halo/exchange.hpp"
#include "parallel/team.hpp"
#include "workloads/field_file.hpp"
#include "workloads/nabla4/fill.hpp"
#include "workloads/nabla4/reference.hpp"
#include "workloads/nabla4/variables.hpp"

#include <limits>

namespace torusbench::nabla4 {
namespace {

class Nabla4Instance final : public Instance {
public:
    Nabla4Instance(const Job& job, const Setup& setup) : job_(job), setup_(setup), arena_(setup.shapes()) {
        const auto& fields = arena_.fields();
        arguments_ = {.gathered = {fields[Setup::u_vert], fields[Setup::v_vert]},
                      .local = {fields[Setup::z_nabla2_e]},
                      .output = fields[Setup::z_nabla4_e2],
                      .coefficients = fields[Setup::coefficients],
                      .table = fields[Setup::e2c2v],
                      .source = setup.vertices(),
                      .target = setup.edges(),
                      .prefetch = setup.prefetch};
        const Extent tile = setup.storage.padded(setup.domain->extent());
        for (int thread = 0; thread < job.threads; ++thread)
            blocks_.push_back(blocks_of_thread(tile, arguments_.target, setup.block, job.threads, thread));
        on_each_thread(job.threads, [&](int thread) {
            for (std::size_t field = 0; field < fields.size(); ++field)
                touch_first(fields[field], tile, field <= Setup::v_vert ? arguments_.source : arguments_.target,
                            job.threads, thread);
        });
        fill_fields(setup, fields);
    }

    [[nodiscard]] const std::vector<FieldView>& fields_with_halos() const { return arguments_.gathered; }

    void run(int calls) override {
        repeat_on_each_thread(job_.threads, calls, [&](int thread) {
            for (const Region& block : blocks_[thread]) setup_.kernel(arguments_, block);
        });
    }

    Verdict verify() override {
        fill(arguments_.output, {0, arguments_.target.size}, std::numeric_limits<double>::quiet_NaN());
        run(1);
        return compare_with_reference(setup_.problem, *setup_.domain, arguments_.output, arguments_.target);
    }

    void write_fields(const std::string& path) override {
        const Variables variables(setup_.problem.precision);
        const OutputField output{variables.z_nabla4_e2, arguments_.output, arguments_.target};
        write_field_file(job_.world, path, setup_.problem, *setup_.domain, variables.inputs(), {&output, 1});
    }

private:
    const Job& job_;
    Setup setup_;
    Arena arena_;
    StencilArguments arguments_;
    std::vector<std::vector<Region>> blocks_; ///< by thread
};

} // namespace

std::unique_ptr<Instance> build_instance(const Job& job, const Setup& setup, const HaloPattern& pattern) {
    std::unique_ptr<Nabla4Instance> instance;
    std::optional<HaloExchange> exchange;
    job.world.together([&] {
        instance = std::make_unique<Nabla4Instance>(job, setup);
        exchange.emplace(job.world, pattern, instance->fields_with_halos());
    });
    exchange->start();
    exchange->wait();
    return instance;
}

} // namespace torusbench::nabla4
