#include "machine/vector_unit.hpp"
#include "workloads/gpu.hpp"
#include "workloads/mesh/setup.hpp"
#include "workloads/step.hpp"

namespace torusbench::workloads::on_mesh {
namespace {

/// What an instance has on the host, wherever it runs. Making it is collective.
struct Host {
    Host(const machine::Job& own_job, Setup own_setup, Functions own_functions)
        : job(own_job), setup(std::move(own_setup)), functions(std::move(own_functions)) {
        setup.inputs.prepare(job);
        job.world.together([&] { arrays = std::make_unique<Arrays>(setup); });
        if (job.world.max(static_cast<double>(arrays->patterns())) > Setup::most_patterns)
            throw machine::CannotRunHere(
                fmt::format("a rank's table has more than the {} patterns that 16 bits can number; use "
                            "more ranks",
                            Setup::most_patterns));
        describe_tables();
        if (setup.domain->basis() == Location::cell)
            details["halo_rows"] = static_cast<Index>(job.world.max(static_cast<double>(arrays->space().halo_depth())));
    }

    [[nodiscard]] Step::Exchanges exchanges(const std::vector<language::HaloNeed>& needs,
                                            const NamedStrategy& strategy) const {
        Step::Exchanges all;
        for (const auto& [region, variables] : needs) {
            Names names;
            std::vector<FieldView> views;
            for (const std::size_t n : variables) {
                names.push_back(setup.name_of_variable(n));
                views.push_back(arrays->field(n));
            }
            HaloFields fields = fields_on(*setup.domain, setup.extents.regions[region].location, names, views);
            fields.border = arrays->space().border(job.world, region);
            for (const auto& [later, earlier] : setup.program->schedule.reused)
                for (const std::size_t n : variables)
                    fields.is_overwritten =
                        fields.is_overwritten || (later > n && setup.field(later).key == setup.field(n).key);
            all.push_back(std::make_unique<FieldExchange>(job, std::move(fields), strategy));
        }
        return all;
    }

    [[nodiscard]] harness::Verification verified() const {
        harness::Verification verification = verify_outputs(setup, *arrays);
        verification.details = details;
        verification.is_like_parent = has_no_strides;
        return verification;
    }

    /// Counts what the kernels read to find the neighbours and coefficients of the owned points.
    void describe_tables() {
        const bool has_listed_runs = setup.variant().has_strides() && !setup.domain->tile();
        Bytes bytes = arrays->patterns() * mesh::e2c2v.slots * bytes_of(ValueType::int32);
        std::map<std::string, Bytes> tables;
        double strided = 0;
        double gathering = 0;
        for (std::size_t nest = 0; nest < setup.nests().size(); ++nest) {
            const std::size_t region = setup.extents.of_nest[nest];
            if (std::ranges::all_of((*setup.kernels)[nest], [](const Kernel& any) { return any.gathers.empty(); }))
                continue;
            Index in_runs = 0;
            Index all = 0;
            for (const Range points : arrays->space().ranges(region)) all += points.size();
            for (const auto& blocks : has_listed_runs ? arrays->space().blocks(region, {}, true)
                                                      : std::vector<std::vector<mesh::CacheBlock>>{})
                for (const mesh::CacheBlock& block : blocks)
                    for (const mesh::StridedRun& run : block.runs) {
                        in_runs += run.points.size();
                        bytes += Bytes{sizeof(kernel::Run)} + std::ssize(run.neighbours) * Bytes{sizeof(Index)};
                    }
            strided += static_cast<double>(in_runs);
            gathering += static_cast<double>(all);
            const Location location = setup.nests()[nest].location;
            for (const Kernel& kernel : (*setup.kernels)[nest])
                for (const Argument& argument : kernel.arguments)
                    if (const auto [key, shape, on_points, name] = setup.array_of(location, kernel, argument);
                        key.starts_with("table"))
                        tables[key] = std::max(tables[key], (setup.computed()[on_points.value()] - in_runs) *
                                                                shape.layout.levels * bytes_of(shape.type));
        }
        for (const auto& table : tables) bytes += table.second;
        details["table_bytes_per_rank"] = bytes;
        if (setup.variant().access == Access::compressed) details["patterns_per_rank"] = arrays->patterns();
        if (!setup.variant().has_strides()) return;
        strided = job.world.sum(has_listed_runs ? strided : gathering);
        has_no_strides = strided == 0 && !setup.variant().is_fused && !setup.own;
        if (setup.variant().access == Access::hybrid)
            details["strided_fraction"] = strided / std::max(job.world.sum(gathering), 1.0);
    }

    const machine::Job& job;
    Setup setup;
    Functions functions;
    std::unique_ptr<Arrays> arrays;
    Values details;
    bool has_no_strides = false; ///< though its variant would use them
};

class MeshInstance final : public StepInstance {
public:
    MeshInstance(const machine::Job& job, Setup setup, Functions functions, const NamedStrategy& strategy)
        : host_(job, std::move(setup), std::move(functions)) {
        if (host_.setup.own) job.world.together([&] { try_own_kernel(); });
        std::vector<Step> steps;
        if (host_.setup.model) steps.push_back(conversion("convert inputs", false));
        for (const Range stages : groups()) steps.push_back(step_of(stages, strategy));
        if (host_.setup.model) steps.push_back(conversion("convert outputs", true));
        set_steps(std::move(steps), host_.setup.wanted.times_halo());
    }

    void flush() override {
        machine::flush_from_caches(host_.arrays->arena().bytes());
        for (const auto& ring : rings_)
            if (!ring->names.empty()) machine::flush_from_caches(ring->arena.bytes());
    }

    [[nodiscard]] std::vector<NamedArray> arrays() const override {
        const Setup& setup = host_.setup;
        std::vector<NamedArray> all = host_.arrays->arena().named(names_of(setup.arrays()));
        for (const auto& ring : rings_) std::ranges::copy(ring->arena.named(ring->names), std::back_inserter(all));
        return all;
    }

    void rewrite_inputs() override {
        for (const Conversion& own : host_.arrays->conversions())
            if (!own.to_model)
                mesh::rewrite(own.model, mesh::shares_of(own.model.layout.points, host_.setup.space.threads));
        if (host_.setup.model) return;
        for (const auto& [n, region] : host_.setup.extents.of_field)
            if (const Variable& own = host_.setup.variable(n); own.is_state())
                mesh::rewrite(host_.arrays->field(n), host_.arrays->space().shares(own.shape.location.value()));
    }

    void write_fields(const std::string& path) override {
        write_field_file(host_.job.world, path, host_.setup, *host_.arrays);
    }

private:
    void poison_results() override { host_.arrays->poison_results(); }
    harness::Verification compare_with_reference() override { return host_.verified(); }

    /// The stages of each step.
    [[nodiscard]] std::vector<Range> groups() const {
        if (host_.setup.variant().is_fused) return host_.setup.fusion.groups;
        std::vector<Range> all(host_.setup.program->schedule.stages.size());
        for (Index stage = 0; stage < std::ssize(all); ++stage) all[stage] = {stage, stage + 1};
        return all;
    }
    [[nodiscard]] int threads() const { return host_.setup.choice.is_as_in_icon() ? 1 : host_.setup.space.threads; }

    [[nodiscard]] Calls calls_on(Range stages, const mesh::Portion& portion) const {
        const auto& [job, setup, functions, arrays, details, has_no_strides] = host_;
        return setup.variant().is_fused
                   ? fused_calls(setup, *arrays, functions, stages, portion.kind, rings_)
                   : stage_calls(setup, *arrays, functions, stages.begin, portion, &FieldView::data);
    }

    [[nodiscard]] Work work_of(Calls all) const {
        return [calls = std::move(all), own = host_.setup.own](int thread) noexcept {
            const OwnKernel::Running running(own.get());
            for (const Call& call : calls[thread]) call();
        };
    }
    [[nodiscard]] Work work_on(Range stages, const mesh::Portion& portion) const {
        return work_of(calls_on(stages, portion));
    }

    [[nodiscard]] Step conversion(const char* name, bool to_model) const {
        const int all = host_.setup.space.threads;
        return {name, all, [&conversions = host_.arrays->conversions(), to_model, all](int thread) {
                    for (const Conversion& own : conversions)
                        if (own.to_model == to_model)
                            (is_tracing() ? traced::convert_blocks
                                          : convert_blocks)(own, even_share(own.blocks(), all, thread));
                }};
    }

    /// Its very first calls are watched, since what they change may never change again.
    void try_own_kernel() const {
        const Setup& setup = host_.setup;
        setup.own->get_ready(setup.space.threads, setup.choice.is_as_in_icon());
        const auto watch = [&](const Calls& calls, bool prepares) {
            const auto work = [&] { machine::on_each_thread(prepares ? 1 : threads(), work_of(calls)); };
            if (const auto fault = stray_write(setup, *host_.arrays, calls, prepares, work))
                throw Error(ExitCode::wrong_result, fmt::format("{} fails verification: '{}' {}", setup.wanted.variant,
                                                                setup.own->path, *fault));
        };
        watch(preparing_calls(setup, *host_.arrays, host_.functions), true);
        for (const Range stages : groups()) watch(calls_on(stages, {}), false);
    }

    [[nodiscard]] Step step_of(Range stages, const NamedStrategy& strategy) const {
        const Setup& setup = host_.setup;
        std::vector<language::HaloNeed> before;
        for (Index stage = stages.begin; stage < stages.end; ++stage)
            std::ranges::copy(setup.extents.before[stage], std::back_inserter(before));
        const auto& after = setup.extents.after[stages.end - 1];
        Step step{setup.variant().is_fused ? "fused" : setup.program->schedule.stages[stages.begin], threads(), {}};
        // Set-up has filled the inputs' halos.
        if (setup.wanted.times_halo()) step.before = host_.exchanges(before, strategy);
        step.after = host_.exchanges(after, strategy);

        mesh::Portion portion{.rim_is_sent = before.empty()};
        for (const language::HaloNeed& need : before.empty() ? after : before) portion.exchanged.push_back(need.region);
        host_.job.world.together([&] {
            step.whole = work_on(stages, portion);
            if (!setup.overlaps() || portion.exchanged.empty()) return;
            portion.kind = mesh::Portion::Kind::rim;
            step.rim = work_on(stages, portion);
            portion.kind = mesh::Portion::Kind::interior;
            step.interior = work_on(stages, portion);
        });
        return step;
    }

    Host host_;
    mutable std::vector<std::unique_ptr<Rings>> rings_; ///< of fused calls
};

/// The host's arrays are filled and checked as for any variant.
class MeshOnGpu final : public GpuInstance {
public:
    MeshOnGpu(const machine::Job& job, Setup setup, Functions functions, const gpu::Device& device)
        : GpuInstance(device), host_(job, std::move(setup), std::move(functions)), mirror_(device) {
        const auto upload = [&](const FieldView& array) { return mirror_.copy_of(array); };
        const language::Extents& extents = host_.setup.extents;
        for (std::size_t stage = 0; stage < extents.after.size(); ++stage) {
            job.world.together([&] {
                const Calls own = stage_calls(host_.setup, *host_.arrays, host_.functions, stage, {}, upload);
                calls_.insert(calls_.end(), own.front().begin(), own.front().end());
                if (!extents.after[stage].empty()) run(1);
            });
            // Its halos are filled once, by way of the host.
            for (const auto& exchange : host_.exchanges(extents.after[stage], halo::set_up_strategy())) {
                job.world.together([&] {
                    std::ranges::for_each(exchange->fields().views, std::bind_front(&Mirror::download, &mirror_));
                });
                exchange->run();
                job.world.together([&] {
                    std::ranges::for_each(exchange->fields().views, std::bind_front(&Mirror::upload, &mirror_));
                });
            }
        }
    }

    harness::Verification verify() override {
        std::vector<FieldView> results;
        for (const language::Nest& nest : host_.setup.nests())
            for (const language::Loop& loop : nest.loops)
                for (const std::size_t stored : loop.stores) results.push_back(host_.arrays->field(stored));
        host_.arrays->poison_results();
        for (const FieldView& result : results) mirror_.upload(result);
        run(1);
        for (const FieldView& result : results) mirror_.download(result);
        return host_.verified();
    }

    void write_fields(const std::string& path) override {
        write_field_file(host_.job.world, path, host_.setup, *host_.arrays);
    }

private:
    void start() const override {
        for (const Call& call : calls_) device_.start(call.function, call.bound->arguments, call.runs);
    }

    Host host_;
    Mirror mirror_;
    std::vector<Call> calls_;
};

} // namespace

std::unique_ptr<harness::Instance> build_instance(const machine::Job& job, const Setup& setup, Functions functions,
                                                  const NamedStrategy& strategy) {
    return std::make_unique<MeshInstance>(job, setup, std::move(functions), strategy);
}

std::unique_ptr<harness::Instance> build_gpu_instance(const machine::Job& job, const Setup& setup, Functions functions,
                                                      const gpu::Device& device) {
    return std::make_unique<MeshOnGpu>(job, setup, std::move(functions), device);
}

} // namespace torusbench::workloads::on_mesh
