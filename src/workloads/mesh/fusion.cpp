#include "base/index.hpp"
#include "base/sorted_ids.hpp"
#include "workloads/mesh/setup.hpp"

#include <cstring>
#include <numeric>

// Fusion calls the ordinary kernels. Each step takes about a row of the results, and finds backwards through the stages
// which points that needs and the rings no longer hold. So it follows the grid, whatever its shape.
namespace torusbench::workloads::on_mesh {
namespace {

using Numbers = std::vector<std::int32_t>;

/// A kernel that copies from its first array to its second. Its levels are the bytes of a column.
int copy_columns(const kernel::Arguments& arguments, const kernel::Run* run, Index /*count*/) {
    const Index first = run->begin * arguments.levels;
    const Index bytes = (run->end - run->begin) * arguments.levels;
    const auto in = [&](int array) { return static_cast<std::byte*>(arguments.arrays[array]) + first; };
    for (const int array : {0, 1}) trace(in(array), bytes);
    std::memcpy(in(1), in(0), bytes);
    return 0;
}

std::vector<bool> marked(const std::vector<Range>& ranges, Index size) {
    std::vector<bool> marks(size);
    for (const Range range : ranges) std::fill_n(marks.begin() + range.begin, range.size(), true);
    return marks;
}

/// What a nest reads, and what is known of its points by their numbers.
struct FusedNest {
    struct Gathered {
        codegen::Gather gather;
        bool is_sorted;
        Numbers numbers = {}; ///< by point and slot

        [[nodiscard]] std::span<const std::int32_t> of(Index point) const {
            return std::span(numbers).subspan(point * gather.connectivity->slots, gather.connectivity->slots);
        }
    };

    Location location = Location::vertex;
    std::vector<Gathered> gathers;
    std::vector<std::size_t> pointwise; ///< the nests whose results it reads at its own points
    std::vector<std::size_t> in_rings;  ///< variables
    bool has_results = false;           ///< that are kept in whole fields

    std::vector<bool> is_member;
    std::vector<bool> needs_halo;
    std::vector<bool> is_due; ///< this thread has yet to write its results there
    Numbers latest;           ///< the pass that computed it last, or -1
    Numbers places;           ///< in the rings, where 0 is a column of zeros
};

/// Some points of a nest that one step computes, or copies from the rings to their fields.
struct Pass {
    std::size_t nest;
    Index step;
    Numbers points;
    bool copies = false;
    Index last_use = step;
    Index place = 0; ///< of its first point in the rings
};

class Fuser {
public:
    Fuser(const Setup& setup, const Arrays& arrays, const Functions& functions, Range stages)
        : setup_(setup), arrays_(arrays), functions_(functions), space_(arrays.space()), stages_(stages),
          lifetime_(setup.fusion.lead + std::ranges::max(setup.fusion.rows) + 3) {
        for (const Location location : locations)
            is_own_[location] = marked(space_.ranges(space_.own(location)), setup.sizes[location]);
        for (std::size_t nest = 0; nest < setup.nests().size(); ++nest) add_nest(nest);
    }

    Calls calls(mesh::Portion::Kind portion, std::vector<std::unique_ptr<Rings>>& rings) {
        ByLocation<std::vector<std::vector<mesh::CacheBlock>>> own;
        std::vector<std::vector<std::vector<mesh::CacheBlock>>> due(nests_.size());
        for (std::size_t n = 0; n < nests_.size(); ++n) {
            if (!nests_[n].has_results) continue;
            auto& blocks = own[nests_[n].location];
            if (blocks.empty()) blocks = space_.blocks(space_.own(nests_[n].location), {}, false);
            // A later group may read a halo that no exchange fills.
            due[n] = setup_.fusion.groups.size() > 1 ? space_.blocks(setup_.extents.of_nest[n], {}, false) : blocks;
        }
        Calls all;
        for (int thread = 0; thread < setup_.space.threads; ++thread) {
            ByLocation<std::vector<Numbers>> rows;
            for (const Location location : locations)
                if (!own[location].empty()) rows[location] = rows_of(own[location][thread], location);
            for (std::size_t n = 0; n < nests_.size(); ++n)
                if (nests_[n].has_results) make_due(nests_[n], due[n][thread], portion);
            schedule(rows);
            all.push_back(calls_with(rings.emplace_back(place_in_rings())->arena));
        }
        return all;
    }

private:
    [[nodiscard]] Bytes column_of(std::size_t n) const {
        return setup_.levels_of(n) * bytes_of(setup_.variable(n).type(setup_.types()));
    }
    [[nodiscard]] std::size_t nest_of(std::size_t variable) const { return setup_.program->nest_of[variable]; }
    [[nodiscard]] bool is_in_group(std::size_t nest) const {
        return stages_.contains(static_cast<Index>(setup_.nests()[nest].stage));
    }
    /// What an earlier group has computed is read from its field.
    [[nodiscard]] bool is_in_ring(const codegen::Gather& gather) const {
        return gather.ring > 0 && is_in_group(gather.ring - 1);
    }

    void add_nest(std::size_t n) {
        FusedNest& nest = nests_.emplace_back();
        nest.location = setup_.nests()[n].location;
        if (!is_in_group(n)) return;
        const Index size = setup_.sizes[nest.location];
        for (const Kernel& kernel : (*setup_.kernels)[n]) {
            for (const codegen::Gather& gather : kernel.gathers)
                if (find_gathered(nest, kernel, gather) == nullptr)
                    nest.gathers.push_back({gather, setup_.is_sorted_for(kernel.formula, gather.connectivity),
                                            kernel.composition ? arrays_.composed().at(gather.connectivity)
                                                               : Numbers(size * gather.connectivity->slots)});
            for (const Argument& argument : kernel.arguments)
                if (argument.kind == Argument::Kind::field && !argument.is_gathered &&
                    setup_.variable(argument.variable).is_computed() && nest_of(argument.variable) != n &&
                    is_in_group(nest_of(argument.variable)))
                    add_once(nest.pointwise, nest_of(argument.variable));
            for (const std::size_t stored : kernel.stores) {
                if (setup_.is_in_ring(stored)) nest.in_rings.push_back(stored);
                nest.has_results = nest.has_results || setup_.fusion.is_kept[stored];
            }
        }
        const std::size_t region = setup_.extents.of_nest[n];
        space_.for_each_batch(
            region, setup_.vertices_per_batch(true), true, [&](const auto& batch, const auto& links_of) {
                for (auto& [gather, is_sorted, numbers] : nest.gathers) {
                    if (arrays_.composed().contains(gather.connectivity)) continue;
                    for (Index row = 0; const mesh::Links& links : links_of(*gather.connectivity, !is_sorted))
                        std::copy_n(links.numbers.begin(), gather.connectivity->slots,
                                    numbers.begin() + batch.numbers[row++] * gather.connectivity->slots);
                }
            });
        nest.is_member = marked(space_.ranges(region), size);
        nest.latest.assign(size, -1);
        nest.places.resize(size);
        for (Index point = 0; point < size; ++point) nest.needs_halo.push_back(needs_halo(nest, point));
    }

    [[nodiscard]] const FusedNest::Gathered* find_gathered(const FusedNest& nest, const Kernel& kernel,
                                                           const codegen::Gather& gather) const {
        for (const FusedNest::Gathered& own : nest.gathers)
            if (own.gather == gather && own.is_sorted == setup_.is_sorted_for(kernel.formula, gather.connectivity))
                return &own;
        return nullptr;
    }

    [[nodiscard]] bool needs_halo(const FusedNest& nest, Index point) const {
        if (!is_own_[nest.location][point]) return true;
        for (const FusedNest::Gathered& own : nest.gathers)
            for (const Index other : own.of(point))
                if (is_in_ring(own.gather) ? nests_[own.gather.ring - 1].needs_halo[other]
                                           : !is_own_[own.gather.connectivity->to][other])
                    return true;
        return std::ranges::any_of(nest.pointwise, [&](std::size_t other) { return nests_[other].needs_halo[point]; });
    }

    [[nodiscard]] std::vector<Numbers> rows_of(const std::vector<mesh::CacheBlock>& blocks, Location location) const {
        const Index longest = setup_.row_length() * kinds_of(location);
        std::vector<Numbers> rows;
        for (const mesh::CacheBlock& block : blocks)
            for (const Range range : block.rows)
                for (Index first = range.begin; first < range.end; first += longest) {
                    Numbers& row = rows.emplace_back(std::min(longest, range.end - first));
                    std::iota(row.begin(), row.end(), first);
                }
        return rows;
    }

    /// What is older is computed again, as at the side of a strip. That keeps the rings small.
    [[nodiscard]] bool is_at_hand(const FusedNest& nest, Index point) const {
        return nest.latest[point] >= 0 && passes_[nest.latest[point]].step + lifetime_ >= step_;
    }

    /// Of these points, those that must be computed, with any few between them so that calls are long.
    Numbers lacking(const FusedNest& nest, std::vector<Index> wanted) {
        sort_unique(wanted);
        Numbers points;
        for (const Index point : wanted) {
            if (!nest.is_member[point]) continue; // a missing neighbour, or one of an unused corner of a tile's margin
            if (is_at_hand(nest, point)) {
                passes_[nest.latest[point]].last_use = step_;
                continue;
            }
            if (!points.empty() && point - points.back() <= kinds_of(nest.location))
                for (Index between = points.back() + 1; between < point; ++between)
                    if (nest.is_member[between] && !is_at_hand(nest, between) && !nest.in_rings.empty() &&
                        !writes_fields(nest))
                        points.push_back(static_cast<std::int32_t>(between));
            points.push_back(static_cast<std::int32_t>(point));
        }
        return points;
    }

    /// Such a nest must keep to its thread's points.
    [[nodiscard]] bool writes_fields(const FusedNest& nest) const {
        return nest.has_results &&
               std::ranges::none_of(nest.in_rings, [&](std::size_t n) { return setup_.fusion.is_kept[n]; });
    }

    void make_due(FusedNest& nest, const std::vector<mesh::CacheBlock>& blocks, mesh::Portion::Kind portion) const {
        nest.is_due.assign(nest.is_member.size(), false);
        for (const Numbers& row : rows_of(blocks, nest.location))
            for (const Index point : row)
                nest.is_due[point] =
                    nest.is_member[point] && (portion == mesh::Portion::Kind::whole ||
                                              nest.needs_halo[point] == (portion == mesh::Portion::Kind::rim));
    }

    /// With the results that are `wanted` of each nest.
    void take_step(std::vector<std::vector<Index>> wanted) {
        std::vector<Numbers> computed(nests_.size());
        for (std::size_t n = nests_.size(); n-- > 0;) {
            computed[n] = lacking(nests_[n], std::move(wanted[n]));
            for (const std::size_t other : nests_[n].pointwise)
                std::ranges::copy(computed[n], std::back_inserter(wanted[other]));
            for (const FusedNest::Gathered& own : nests_[n].gathers)
                for (const Index point : is_in_ring(own.gather) ? std::span(computed[n]) : std::span<std::int32_t>())
                    std::ranges::copy(own.of(point), std::back_inserter(wanted[own.gather.ring - 1]));
        }
        for (std::size_t n = 0; n < nests_.size(); ++n) {
            FusedNest& nest = nests_[n];
            Numbers results;
            for (const std::int32_t point : computed[n]) {
                nest.latest[point] = static_cast<std::int32_t>(passes_.size());
                if (nest.has_results && nest.is_due[point]) nest.is_due[results.emplace_back(point)] = false;
            }
            if (!computed[n].empty()) passes_.push_back({n, step_, std::move(computed[n])});
            if (!results.empty() && !writes_fields(nest)) passes_.push_back({n, step_, std::move(results), true});
        }
        ++step_;
    }

    /// The own rows come first, and then what is still due in the halo.
    void schedule(const ByLocation<std::vector<Numbers>>& rows) {
        for (const Pass& pass : std::exchange(passes_, {}))
            for (const Index point : pass.points) nests_[pass.nest].latest[point] = -1;
        const Index steps = std::ssize(std::ranges::max(rows.items, {}, &std::vector<Numbers>::size));
        std::vector<Index> next(nests_.size());
        step_ = 0;
        for (bool has_more = true; has_more;) {
            has_more = step_ < steps;
            std::vector<std::vector<Index>> wanted(nests_.size());
            for (std::size_t n = 0; n < nests_.size(); ++n) {
                const FusedNest& nest = nests_[n];
                const auto is_due = [&](Index point) { return nest.is_due[point]; };
                const auto& own = rows[nest.location];
                if (step_ >= steps) {
                    const Index most = setup_.row_length() * kinds_of(nest.location);
                    for (; next[n] < std::ssize(nest.is_due) && std::ssize(wanted[n]) < most; ++next[n])
                        if (is_due(next[n])) wanted[n].push_back(next[n]);
                    has_more = has_more || !wanted[n].empty();
                } else if (const Index row = step_ * std::ssize(own) / steps;
                           nest.has_results && (step_ + 1) * std::ssize(own) / steps > row) {
                    std::ranges::copy_if(own[row], std::back_inserter(wanted[n]), is_due);
                }
            }
            take_step(std::move(wanted));
        }
    }

    /// Each pass takes the first gap that holds it. Gives the rings of all nests.
    std::unique_ptr<Rings> place_in_rings() {
        std::vector<std::map<Index, const Pass*>> alive(nests_.size());
        std::vector<Index> sizes(nests_.size(), 1);
        for (Pass& pass : passes_) {
            if (pass.copies) continue;
            std::erase_if(alive[pass.nest], [&](const auto& other) { return other.second->last_use < pass.step; });
            pass.place = 1;
            for (const auto& [place, other] : alive[pass.nest])
                if (place < pass.place + std::ssize(pass.points)) pass.place = place + std::ssize(other->points);
            alive[pass.nest][pass.place] = &pass;
            sizes[pass.nest] = std::max(sizes[pass.nest], pass.place + std::ssize(pass.points));
        }
        std::vector<FieldShape> shapes;
        Names names;
        for (std::size_t n = 0; n < nests_.size(); ++n)
            for (const std::size_t variable : nests_[n].in_rings) {
                names.push_back(setup_.name_of_variable(variable));
                shapes.push_back({setup_.variable(variable).type(setup_.types()),
                                  kfirst_layout(sizes[n], setup_.levels_of(variable))});
            }
        return std::make_unique<Rings>(shapes, names);
    }

    std::vector<Call> calls_with(const Arena& rings) {
        auto ring = rings.fields().begin();
        for (const FusedNest& nest : nests_)
            for (const std::size_t variable : nest.in_rings) rings_[variable] = ring++->as<std::byte>();
        for (auto pass = passes_.begin(); pass != passes_.end(); ++pass) {
            FusedNest& nest = nests_[pass->nest];
            for (Index place = pass->place; const Index point : pass->copies ? Numbers{} : pass->points)
                nest.places[point] = static_cast<std::int32_t>(place++);
            for (const Range points : stretches_of(*pass))
                if (pass->copies)
                    add_copies(pass->nest, points);
                else
                    for (std::size_t loop = 0; loop < (*setup_.kernels)[pass->nest].size(); ++loop)
                        add_calls(pass->nest, loop, points, upcoming_for(pass, loop, points));
        }
        return std::exchange(calls_, {});
    }

    /// Consecutive points, which are consecutive in all rings too.
    [[nodiscard]] std::vector<Range> stretches_of(const Pass& pass) const {
        std::vector<std::size_t> rings = pass.copies ? std::vector{pass.nest} : nests_[pass.nest].pointwise;
        std::vector<Range> stretches;
        for (const Index point : pass.points) {
            if (stretches.empty() || stretches.back().end != point || std::ranges::any_of(rings, [&](std::size_t n) {
                    return nests_[n].places[point] != nests_[n].places[point - 1] + 1;
                }))
                stretches.push_back({point, point});
            ++stretches.back().end;
        }
        return stretches;
    }

    /// Kernels have one numbering for coefficients and fields, so a ring is moved to where its points would be.
    [[nodiscard]] std::byte* moved_ring(std::size_t variable, Index point) const {
        return rings_.at(variable) + (nests_[nest_of(variable)].places[point] - point) * column_of(variable);
    }

    void add_copies(std::size_t nest, Range points) {
        for (const std::size_t variable : nests_[nest].in_rings) {
            if (!setup_.fusion.is_kept[variable]) continue;
            Call::Bound copy{{}, {moved_ring(variable, points.begin), arrays_.field(variable).data}, nest};
            copy.arguments.levels = column_of(variable);
            calls_.push_back({copy_columns, shared(copy), {{points.begin, points.end, nullptr}}});
        }
    }

    /// The first stage may compute too little to hide the wait for its input, so a later one fetches that for it.
    [[nodiscard]] const void* upcoming_for(std::vector<Pass>::const_iterator pass, std::size_t loop,
                                           Range points) const {
        // A composed one computes enough, and so does a whole group.
        if (setup_.kernels->front().empty() || setup_.fusion.groups.size() > 1) return nullptr;
        const Kernel& first = setup_.kernels->front().front();
        const auto input = std::ranges::find_if(first.arguments, [&](const Argument& any) {
            return any.is_gathered && column_of(any.variable) == setup_.levels() * bytes_of(setup_.types().wp);
        });
        if (input == first.arguments.end() || setup_.prefetch_rows == 0) return nullptr;
        const Location location = setup_.variable(input->variable).shape.location.value();
        const auto later = std::ranges::find(nests_.begin() + 1, nests_.end(), location, &FusedNest::location);
        if (later - nests_.begin() != static_cast<Index>(pass->nest) || loop + 1 < (*setup_.kernels)[pass->nest].size())
            return nullptr;
        const auto coming = std::find_if(pass, passes_.end(), [&](const Pass& any) {
            return any.nest == 0 && any.step >= pass->step + setup_.prefetch_rows;
        });
        if (coming == passes_.end()) return nullptr;
        // From the middle of both rows, where they are regular.
        Index highest = 0;
        for (const FusedNest::Gathered& own : nests_.front().gathers)
            if (own.gather.connectivity->to == location)
                highest = std::max<Index>(highest, std::ranges::max(own.of(coming->points[coming->points.size() / 2])));
        const Index shift = highest - pass->points[pass->points.size() / 2];
        return arrays_.field(input->variable).as<std::byte>() +
               std::clamp(shift, -points.begin, setup_.sizes[location] - points.begin) * column_of(input->variable);
    }

    void add_calls(std::size_t n, std::size_t loop, Range points, const void* upcoming) {
        const Kernel& kernel = (*setup_.kernels)[n][loop];
        const auto [known, is_new] = bound_.try_emplace({n, loop});
        if (is_new) known->second = bound_of(setup_, arrays_, n, loop, &FieldView::data);
        Call::Bound bound = known->second;
        bound.arguments.upcoming = upcoming;

        // All that each point gathers, by their places if they lie in rings.
        std::vector<Index> neighbours;
        std::vector<Index> steps;
        std::vector<const FusedNest::Gathered*> gathers;
        for (const codegen::Gather& gather : kernel.gathers) {
            gathers.push_back(find_gathered(nests_[n], kernel, gather));
            steps.resize(steps.size() + gather.connectivity->slots, kinds_of(gather.connectivity->to));
        }
        const auto place_of = [&](const codegen::Gather& gather, Index other) -> Index {
            return is_in_ring(gather) ? nests_[gather.ring - 1].places[other] : other;
        };
        for (Index point = points.begin; point < points.end; ++point)
            for (const FusedNest::Gathered* own : gathers)
                for (const Index other : own->of(point)) neighbours.push_back(place_of(own->gather, other));
        const auto [runs, rest] = split_by_access(points, kinds_of(nests_[n].location), neighbours, steps);

        for (std::size_t position = 0; position < kernel.arguments.size(); ++position) {
            const Argument& argument = kernel.arguments[position];
            if (argument.kind == Argument::Kind::field && setup_.is_in_ring(argument.variable) &&
                is_in_group(nest_of(argument.variable)))
                bound.arrays[position] =
                    argument.is_gathered ? rings_.at(argument.variable) : moved_ring(argument.variable, points.begin);
            if (!argument.is_table() || argument.gather.ring == 0 || rest.empty()) continue;
            Numbers& table = bound.tables.emplace_back();
            const FusedNest::Gathered* own = find_gathered(nests_[n], kernel, argument.gather);
            for (Index point = points.begin; point < points.end; ++point)
                for (const Index other : own->of(point))
                    table.push_back(static_cast<std::int32_t>(place_of(argument.gather, other)));
            bound.arrays[position] = table.data() - points.begin * argument.gather.connectivity->slots;
        }
        const auto arguments = shared(std::move(bound));
        if (!runs.empty()) calls_.push_back(call_on(functions_.of_loop[n][loop][1], arguments, runs));
        if (!rest.empty()) calls_.push_back(call_on(functions_.of_loop[n][loop][0], arguments, rest));
    }

    /// The runs for strides, and the rest for tables. Along a run, each point's neighbours are `steps` further than
    /// those of the point a `period` before it.
    [[nodiscard]] std::array<std::vector<mesh::StridedRun>, 2> split_by_access(Range points, Index period,
                                                                               const std::vector<Index>& neighbours,
                                                                               const std::vector<Index>& steps) const {
        std::array<std::vector<mesh::StridedRun>, 2> both;
        auto& [runs, rest] = both;
        if (!setup_.variant().has_strides() || steps.empty()) return {{{}, {{points, {}}}}};
        const Index each = std::ssize(steps);
        const Index shortest = setup_.choice.has_tables() ? 4 * period : 1;
        const auto continues = [&](Index row) {
            for (Index slot = 0; slot < each; ++slot)
                if (neighbours[row * each + slot] != neighbours[(row - period) * each + slot] + steps[slot])
                    return false;
            return true;
        };
        for (Index first = 0; first < points.size();) {
            const Index known = std::min(first + period, points.size());
            Index end = known;
            while (end < points.size() && continues(end)) ++end;
            if (end - first < shortest) end = first + 1;
            const Range own{points.begin + first, points.begin + end};
            if (own.size() >= shortest)
                runs.push_back({own, {neighbours.begin() + first * each, neighbours.begin() + known * each}});
            else if (!rest.empty() && rest.back().points.end == own.begin)
                rest.back().points.end = own.end;
            else
                rest.push_back({own, {}});
            first = end;
        }
        return both;
    }

    const Setup& setup_;
    const Arrays& arrays_;
    const Functions& functions_;
    const mesh::IndexSpace& space_;
    Range stages_;
    Index lifetime_; ///< in steps
    ByLocation<std::vector<bool>> is_own_;
    std::vector<FusedNest> nests_;
    std::map<std::pair<std::size_t, std::size_t>, Call::Bound> bound_;

    // Of one thread.
    Index step_ = 0;
    std::vector<Pass> passes_;
    std::map<std::size_t, std::byte*> rings_;
    std::vector<Call> calls_;
};

bool is_exchanged_between(const language::Extents& extents, const language::Nest& earlier,
                          const language::Nest& later) {
    return !std::ranges::all_of(std::span(extents.after).subspan(earlier.stage, later.stage - earlier.stage),
                                std::ranges::empty);
}

/// Each exchange ends a group of stages.
Fusion groups_of(const MeshProgram& program, const language::Extents& extents) {
    const auto& variables = program.program.variables;
    const auto& nests = program.schedule.nests;
    Fusion fusion;
    for (Index stage = 0; stage < std::ssize(extents.after); ++stage) {
        if (stage == 0 || !extents.after[stage - 1].empty()) fusion.groups.push_back({stage, stage});
        ++fusion.groups.back().end;
    }
    for (std::size_t n = 0; n < variables.size(); ++n)
        fusion.is_kept.push_back(variables[n].role == language::Role::output || extents.exchanges_result(n));
    fusion.is_in_ring = program.is_in_ring;
    if (fusion.groups.size() == 1) return fusion;

    std::vector<bool> is_read_in_group(nests.size());
    for (const language::Nest& reader : nests)
        for (const language::Loop& loop : reader.loops)
            for (const language::Read& load : loop.loads) {
                const std::size_t producer = program.nest_of[load.variable];
                if (!variables[load.variable].is_computed() || &nests[producer] == &reader) continue;
                if (is_exchanged_between(extents, nests[producer], reader))
                    fusion.is_kept[load.variable] = true;
                else
                    is_read_in_group[producer] = true;
            }
    // Readers may need another thread's points, which must not be written twice.
    for (std::size_t nest = 0; nest < nests.size(); ++nest)
        for (const language::Loop& loop : nests[nest].loops)
            for (const std::size_t stored : loop.stores)
                fusion.is_in_ring[stored] = is_read_in_group[nest] || !fusion.is_kept[stored];
    return fusion;
}

} // namespace

Fusion fusion_of(const MeshProgram& program, const language::Extents& extents) {
    const auto& nests = program.schedule.nests;
    Fusion fusion = groups_of(program, extents);
    fusion.rows.assign(nests.size(), 1);
    std::vector<Index> leads(nests.size());
    for (std::size_t producer = nests.size(); producer-- > 0;) {
        // The rows that later nests read, counted from the last nest's.
        std::optional<Range> read;
        for (std::size_t reader = producer + 1;
             reader < nests.size() && !is_exchanged_between(extents, nests[producer], nests[reader]); ++reader)
            for (const language::Loop& loop : nests[reader].loops)
                for (const language::Read& load : loop.loads) {
                    if (!program.program.variables[load.variable].is_computed() ||
                        program.nest_of[load.variable] != producer)
                        continue;
                    const Range rows =
                        mesh::margins_of({{nests[reader].location}, {nests[producer].location, {{0, load.through}}}})
                            .back()
                            .i;
                    const Range own{leads[reader] + rows.begin, leads[reader] + rows.end};
                    read =
                        Range{std::min(read.value_or(own).begin, own.begin), std::max(read.value_or(own).end, own.end)};
                }
        if (!read) continue;
        leads[producer] = read->end - 1;
        fusion.rows[producer] = read->size();
    }
    fusion.lead = std::ranges::max(leads);
    const auto margins = mesh::margins_of(extents.regions);
    for (const std::size_t region : extents.of_nest)
        fusion.margin = std::max(fusion.margin, mesh::depth_of(margins[region]));
    return fusion;
}

Calls fused_calls(const Setup& setup, const Arrays& arrays, const Functions& functions, Range stages,
                  mesh::Portion::Kind portion, std::vector<std::unique_ptr<Rings>>& rings) {
    return Fuser(setup, arrays, functions, stages).calls(portion, rings);
}

} // namespace torusbench::workloads::on_mesh
