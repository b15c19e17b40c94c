#include "halo/wavefront.hpp"
#include "machine/job.hpp"
#include "machine/vector_unit.hpp"
#include "workloads/sweep/setup.hpp"

#include <limits>
#include <utility>

namespace torusbench::workloads {
namespace {

/// The pipeline must fill anew wherever it turns. In this order it turns twice in x and once in y.
constexpr std::array<Index, sweep_octants> octant_order{0, 4, 1, 5, 3, 7, 2, 6};

class SweepInstance final : public harness::Instance {
public:
    SweepInstance(const machine::Job& job, const SweepSetup& setup)
        : job_(job), setup_(setup), fields_(setup_, job.threads), sweeper_(setup_, fields_, job.threads),
          wavefront_(job, setup.share.is_shared(), setup.is_simd) {}

    void flush() override { machine::flush_from_caches(fields_.bytes()); }
    void rewrite_inputs() override {
        fill(SweepInput::known);
        if (is_tracing()) trace(arrays().front().bytes.data(), arrays().front().bytes.size());
    }
    [[nodiscard]] std::vector<NamedArray> arrays() const override { return fields_.arrays(); }

    void run(int calls) override {
        for (int call = 0; call < calls; ++call)
            wavefront_.run(sweeper_.waves(), [&](Index block) { sweeper_.sweep(block); });
        wavefront_.finish();
    }

    Phases run_in_phases() override {
        return wavefront_.phases_of("sweep", [&] { run(1); });
    }

    /// The known input comes last, since it is the one that is timed.
    harness::Verification verify() override {
        run_poisoned(SweepInput::random);
        const harness::Verification of_random = compare_with_random(setup_, fields_);
        harness::Verification verification = verify_exchanges();
        Value& norm_squared = verification.details.at("norm_squared");
        norm_squared = job_.world.sum(std::get<double>(norm_squared));
        verification.max_error = std::max(verification.max_error, of_random.max_error);
        return of_random.mismatch ? of_random : verification;
    }

    harness::Verification verify_exchanges() override {
        run_poisoned(SweepInput::known);
        return compare_with_known(setup_, fields_);
    }

private:
    void fill(SweepInput input) {
        const Triple origin = setup_.share.origin();
        sweeper_.for_each_cell([&](Index group, const Triple& cell) {
            set_input(input, setup_, group, moved(cell, origin), fields_.input(group).at(cell));
        });
    }

    void run_poisoned(SweepInput input) {
        constexpr double poison = std::numeric_limits<double>::quiet_NaN();
        fill(input);
        sweeper_.for_each_cell([&](Index group, const Triple& cell) {
            std::fill_n(fields_.output(group).at(cell), sweep_values, poison);
            for (const auto axis : axes)
                if (cell[axis] == 0)
                    std::fill_n(fields_.face(axis, group).at(cell), setup_.face_values_per_cell(), poison);
        });
        run(1);
    }

    const machine::Job& job_;
    SweepSetup setup_;
    SweepFields fields_;
    Sweeper sweeper_;
    halo::Wavefront wavefront_;
};

} // namespace

Sweeper::Sweeper(const SweepSetup& setup, const SweepFields& fields, int threads)
    : setup_(setup), fields_(fields), threads_(threads), inflow_by_angle_(setup.padded_angles) {
    for (Index angle = 0; angle < setup.angles; ++angle) inflow_by_angle_[angle] = inflow_by_angle(angle);
    halo::Flow flow;
    std::vector<Index> last_of_shares;
    for (const Index octant : octant_order) add_octant(flow, octant, last_of_shares);
    waves_ = flow.waves(threads);
}

void Sweeper::add_octant(halo::Flow& flow, Index octant, std::vector<Index>& last_of_shares) {
    const Triple size = setup_.share.size();
    const Triple direction = direction_of(octant);
    const Index shares = setup_.threads_take_groups ? std::min<Index>(threads_, setup_.groups) : 1;
    const Index on_diagonals = setup_.threads_take_groups ? 1 : std::min<Index>(threads_, size[1]);
    constexpr Index columns_per_thread = 4;
    const Triple counts{std::clamp<Index>(columns_per_thread * (on_diagonals - 1), 1, size[0]), on_diagonals,
                        setup_.z_blocks};
    const auto place = [&](std::size_t axis, Index n) { return in_direction({0, counts[axis]}, direction[axis], n); };
    const auto piece = [&](std::size_t axis, Index n) { return even_share(size[axis], counts[axis], place(axis, n)); };

    const std::vector<Index> before = std::exchange(last_of_shares, {});
    std::vector<std::vector<Index>> in_z_block(setup_.z_blocks);
    for (Index share = 0; share < shares; ++share) {
        const auto thread_of = [&](const Triple& at) { return static_cast<int>(share + place(1, at[1])); };
        last_of_shares.push_back(flow.add_blocks(counts, before, thread_of).end - 1);
        for_each_point(block_of(counts), [&](const Triple& at) {
            in_z_block[at[2]].push_back(std::ssize(blocks_));
            blocks_.push_back({octant,
                               even_share(setup_.groups, shares, share),
                               {piece(0, at[0]), piece(1, at[1]), piece(2, at[2])},
                               thread_of(at)});
        });
    }
    for (Index z = 0; z < setup_.z_blocks; ++z)
        for (const std::size_t axis : {0, 1})
            flow.add_face({fields_.message(axis, piece(2, z)), in_z_block[z],
                           setup_.share.neighbour(axis, -direction[axis]),
                           setup_.share.neighbour(axis, direction[axis]), octant * setup_.z_blocks + z});
}

void Sweeper::fill_inflow(const SweepTask& task, Index group) const {
    const Triple direction = direction_of(task.octant);
    std::array<double, sweep_unknowns> scales{};
    for (Index unknown = 0; unknown < sweep_unknowns; ++unknown) scales[unknown] = unknown_scale(group, unknown);
    for (const auto axis : axes) {
        const Index ghost = in_direction(task.cells[axis], direction[axis], -1);
        if (Range{0, setup_.share.whole()[axis]}.contains(ghost + task.origin[axis])) continue;
        Block ghosts = task.cells;
        ghosts[axis] = {ghost, ghost + 1};
        for_each_point(ghosts, [&](const Triple& cell) {
            const double of_cell = inflow_by_cell(moved(cell, task.origin), task.octant);
            double* values = task.faces[axis].at(cell);
            for (const double scale : scales)
                values = std::ranges::transform(inflow_by_angle_, values, [&](double of_angle) {
                             return of_angle * (scale * of_cell);
                         }).out;
        });
    }
}

void Sweeper::sweep(Index block) const {
    const auto& [octant, groups, cells, thread] = blocks_[block];
    for (Index group = groups.begin; group < groups.end; ++group) {
        SweepTask task = fields_.task(octant, group, cells, thread);
        task.adds = octant != octant_order.front();
        fill_inflow(task, group);
        if (is_tracing())
            (setup_.is_simd ? traced::sweep_simd : traced::sweep_plain)(task);
        else
            (setup_.is_simd ? sweep_simd : sweep_plain)(task);
    }
}

void Sweeper::for_each_cell(const std::function<void(Index, const Triple&)>& visit) const {
    machine::on_each_thread(threads_, [&](int thread) {
        for (const SweepBlock& block : blocks_)
            if (block.octant == 0 && block.thread == thread)
                for (Index group = block.groups.begin; group < block.groups.end; ++group)
                    for_each_point(block.cells, [&](const Triple& cell) { visit(group, cell); });
    });
}

std::unique_ptr<harness::Instance> build_sweep_instance(const machine::Job& job, const SweepSetup& setup) {
    return job.world.made_together([&] { return std::make_unique<SweepInstance>(job, setup); });
}

} // namespace torusbench::workloads
