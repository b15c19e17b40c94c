#include "workloads/stream/loop.hpp"

#include "base/arena.hpp"
#include "machine/job.hpp"
#include "machine/vector_unit.hpp"
#include "workloads/cache_parameters.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <set>

namespace torusbench::workloads {
namespace {

/// Whole numbers, so that their sums are exact.
double input_at(Index position) { return static_cast<double>(position % 1021 + 1); }

StreamPattern pattern_of(const StreamLoop& loop) {
    return {loop.streams * loop.steps, loop.reads, loop.writes, StreamLoop::line};
}
Index values_read(const StreamLoop& loop) { return pattern_of(loop).values_read(); }
Index values_written(const StreamLoop& loop) { return pattern_of(loop).values_written(); }

/// Each thread has its own stretch of both.
std::vector<FieldShape> shapes_of(const StreamLoop& loop, int threads) {
    return {{ValueType::float64, kfirst_layout(threads, values_read(loop))},
            {ValueType::float64, kfirst_layout(threads, values_written(loop))}};
}

class StreamInstance final : public harness::Instance {
public:
    StreamInstance(const StreamLoop& loop, int threads, double constant)
        : arena_(shapes_of(loop, threads)), loops_(threads, loop), constant_(constant) {
        machine::on_each_thread(threads, [&](int thread) {
            double* input = arena_.fields()[0].as<double>() + thread * values_read(loop);
            pattern_of(loop).fill_input(input);
            loops_[thread].input = input;
            loops_[thread].output = arena_.fields()[1].as<double>() + thread * values_written(loop);
        });
    }

    void flush() override { machine::flush_from_caches(arena_.bytes()); }

    void rewrite_inputs() override {
        machine::on_each_thread(threads(), [&](int thread) {
            const Index values = values_read(loops_[thread]);
            const std::span input(arena_.fields()[0].as<double>() + thread * values, values);
            rewrite(std::as_writable_bytes(input.subspan(std::llround(constant_ * static_cast<double>(values)))));
        });
    }

    void run(int calls) override {
        machine::repeat_on_each_thread(
            threads(), calls, [&](int thread) { (is_tracing() ? traced::run_stream : run_stream)(loops_[thread]); });
    }

    harness::Verification verify() override {
        machine::on_each_thread(threads(), [&](int thread) {
            fill(arena_.fields()[1], {thread, thread + 1}, std::numeric_limits<double>::quiet_NaN());
        });
        run(1);
        for (const StreamLoop& loop : loops_)
            if (auto mismatch = pattern_of(loop).mismatch_in(loop.output)) return {mismatch};
        return {};
    }

private:
    [[nodiscard]] int threads() const { return static_cast<int>(loops_.size()); }

    Arena arena_;
    std::vector<StreamLoop> loops_;
    double constant_;
};

/// `constant` is the share of the input that no model step changes.
harness::Plan plan_stream(const machine::Job& job, const StreamLoop& loop, double constant = 0) {
    harness::Plan plan;
    plan.parameters = {{"stores", name_of(loop.stores)}, {"streams", loop.streams}, {"prefetch", loop.prefetch}};
    plan.traffic.read = job.threads * values_read(loop) * Bytes{sizeof(double)};
    plan.traffic.written = job.threads * values_written(loop) * Bytes{sizeof(double)};
    plan.memory = Arena::bytes_for(shapes_of(loop, job.threads));
    plan.build = [&job, loop, constant] {
        return job.world.made_together([&] { return std::make_unique<StreamInstance>(loop, job.threads, constant); });
    };
    return plan;
}

class Spin final : public harness::Instance {
public:
    explicit Spin(int threads) : threads_(threads) {}

    void flush() override {}
    void rewrite_inputs() override {}
    harness::Verification verify() override { return {}; } // it has no output

    void run(int calls) override {
        machine::repeat_on_each_thread(threads_, calls, [](int) {
            std::uint64_t value = 1;
            for (int n = 0; n < 10'000; ++n) {
                value = value * value + 1;
                asm volatile("" : "+r"(value));
            }
        });
    }

private:
    int threads_;
};

} // namespace

void StreamPattern::fill_input(double* input) const {
    for (Index n = 0; n < values_read(); ++n) input[n] = input_at(n);
}

std::optional<std::string> StreamPattern::mismatch_in(const double* output) const {
    for (Index piece = 0; piece < pieces; ++piece)
        for (Index lane = 0; lane < line; ++lane) {
            double sum = 0;
            for (Index n = 0; n < reads; ++n) sum += input_at((piece * reads + n) * line + lane);
            for (Index n = 0; n < writes; ++n)
                if (output[(piece * writes + n) * line + lane] != sum)
                    return fmt::format("piece {} of its output is no sum of its input", piece);
        }
    return std::nullopt;
}

std::pair<Index, Index> mix_of(const Traffic& traffic) {
    // A rank of a tiny grid may have nothing to compute.
    const double ratio =
        traffic.written == 0 ? 1 : static_cast<double>(traffic.read) / static_cast<double>(traffic.written);
    for (Index writes = 1;; ++writes) {
        const double reads = ratio * static_cast<double>(writes);
        if (std::abs(std::round(reads) - reads) <= 0.02 * reads) return {std::llround(reads), writes};
    }
}

harness::Plan plan_stream_like(const machine::Job& job, const Traffic& traffic, StreamLoop loop, Index least_lines) {
    const auto [reads, writes] = mix_of(traffic);
    const Index repeats = ceil_div(least_lines, reads + writes);
    loop.reads = repeats * reads;
    loop.writes = repeats * writes;
    const Bytes per_step = job.threads * loop.streams * (loop.reads + loop.writes) * cache_line;
    loop.steps = (traffic.bytes() / per_step) | 1; // odd, so that the streams use different cache sets
    return plan_stream(job, loop,
                       static_cast<double>(traffic.constant) / static_cast<double>(std::max<Bytes>(traffic.read, 1)));
}

harness::Plan plan_pass(const machine::Job& job, Move move, Bytes bytes) {
    StreamLoop loop{.steps = bytes > 0 ? 1 : 0,
                    .prefetch = move == Move::prefetched_load ? 1024 : 0,
                    .stores = move == Move::streaming_store ? machine::Stores::streaming : machine::Stores::normal};
    const bool loads = move == Move::load || move == Move::prefetched_load;
    (loads ? loop.reads : loop.writes) = std::max<Index>(bytes / job.threads / cache_line - 1, 1);
    return plan_stream(job, loop);
}

std::vector<harness::Plan> limit_plans(const machine::Job& job, const Traffic& traffic) {
    std::vector<harness::Plan> plans;
    const auto add = [&](const StreamLoop& shape) { plans.push_back(plan_stream_like(job, traffic, shape)); };
    const machine::Stores cheapest =
        machine::vector_unit().has_streaming_stores ? machine::Stores::streaming : machine::Stores::normal;
    // Many streams suit the hardware's prefetchers, and few the software's.
    for (const machine::Stores stores : std::set{machine::Stores::normal, cheapest}) {
        add({.streams = 4, .stores = stores});
        add({.streams = 2, .prefetch = 512, .stores = stores});
    }
    // The kernels fetch this far ahead, and would beat the loops above on Zen 5.
    add({.streams = 2, .prefetch = far_prefetch, .stores = cheapest});
    // Within the caches, short pieces cost more to step through than to move.
    if (job.world.max(static_cast<double>(traffic.bytes())) <= static_cast<double>(job.l3_share))
        plans.push_back(plan_stream_like(job, traffic, {.streams = 1}, 16));
    return plans;
}

Names synthetic_corunners() { return {"stream", "thrash", "spin"}; }

harness::Planned plan_synthetic_corunner(const machine::Job& job, const Load& load) {
    const Roles roles(job.places, load);
    const int rank = job.is_simulated ? roles.ranks_that_are(Role::corunner).front() : job.world.rank();
    const bool runs = roles.of(rank) == Role::corunner;
    const Bytes l3 = job.place().hardware.l3_bytes;
    const Bytes part_of_l3 = runs ? l3 / roles.corunners_on_l3_of(rank) : 0;
    if (load.corunner == "thrash") {
        if (l3 == 0) return harness::Refusal{"it fills the L3, and hwloc finds none here"};
        return plan_pass(job, Move::load, part_of_l3);
    }
    if (load.corunner == "stream") {
        // Far beyond the caches, in case a CPU takes a streaming store only for a hint.
        constexpr Bytes least = 32 << 20;
        return plan_pass(job, Move::streaming_store, runs ? std::max(2 * part_of_l3, least) : 0);
    }
    harness::Plan spin;
    spin.build = [&job] { return std::make_unique<Spin>(job.threads); };
    return spin;
}

harness::Plan plan_state_sweep(const machine::Job& job, Bytes bytes) {
    return plan_stream_like(job, {.read = 2 * (bytes / 3), .written = bytes / 3}, {.streams = 4});
}

harness::KnownStreams plan_known_streams(const machine::Job& job) {
    const Hardware& caches = job.places.front().hardware;
    const auto on_root = [&](Move move, Bytes bytes) { return plan_pass(job, move, job.world.is_root() ? bytes : 0); };
    harness::KnownStreams streams;
    constexpr Bytes least = 32 << 20;
    for (const Move move : {Move::load, Move::prefetched_load, Move::store, Move::streaming_store})
        streams.cold[move] = on_root(move, std::max(2 * caches.l3_bytes, least));
    // As far from the size of the level as from that of the one before.
    Bytes before = caches.l1_bytes / 16;
    for (const auto& [level, size] :
         {std::pair{"L1", caches.l1_bytes}, {"L2", caches.l2_bytes}, {"L3", caches.l3_bytes}}) {
        const Bytes bytes = std::llround(std::sqrt(static_cast<double>(before) * static_cast<double>(size)));
        if (before > 0 && bytes >= 2 * before) streams.warm[level] = on_root(Move::load, bytes);
        before = size;
    }
    return streams;
}

} // namespace torusbench::workloads
