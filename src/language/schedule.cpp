#include "language/schedule.hpp"

#include "base/index.hpp"

namespace torusbench::language {
namespace {

/// Gives each variable with a location its loop. A new one begins where a scan turns round, or is read ahead of itself.
class LoopMaker {
public:
    explicit LoopMaker(const Program& program) : program_(program), on_scan_(program.variables.size()) {
        for (const Group& group : program.groups) add(group);
        std::ranges::stable_sort(loops, {}, [](const Loop& loop) { return std::pair(loop.stage, loop.has_levels); });
    }

    std::vector<Loop> loops;

private:
    /// The least and the greatest offset at which a value reads the scans of a loop.
    struct Offsets {
        std::size_t loop;
        Index least;
        Index most;
    };

    [[nodiscard]] std::optional<Offsets> offsets_of(const Group& group, std::size_t loop) const {
        std::optional<Offsets> all;
        for (const std::size_t variable : group.variables)
            for (const Node& node : program_.variables[variable].formula) {
                const auto& read = on_scan_[node.reads() ? node.read.variable : variable];
                if (!read || read->loop != loop) continue;
                const Offsets own{loop, read->least + node.read.levels_on(), read->most + node.read.levels_on()};
                all = Offsets{loop, std::min(all.value_or(own).least, own.least),
                              std::max(all.value_or(own).most, own.most)};
            }
        return all;
    }

    void add(const Group& group) {
        const Variable& first = program_.variables[group.variables.front()];
        if (!first.shape.location) return;
        const Loop fresh{first.stage, *first.shape.location, first.shape.level};
        const auto last = std::find_if(loops.rbegin(), loops.rend(), [&](const Loop& any) {
            return any.stage == fresh.stage && any.location == fresh.location && any.has_levels == fresh.has_levels;
        });
        auto own = static_cast<std::size_t>(loops.rend() - last) - 1;
        auto offsets = offsets_of(group, own);
        if (last == loops.rend() || last->sweep * group.sweep < 0 ||
            (offsets && (last->sweep > 0 ? offsets->most > 0 : offsets->least < 0))) {
            own = loops.size();
            offsets.reset();
            loops.push_back(fresh);
        }
        Loop& loop = loops[own];
        if (group.sweep != 0) loop.sweep = group.sweep;
        for (const std::size_t variable : group.variables) {
            on_scan_[variable] = group.sweep != 0 ? Offsets{own, 0, 0} : offsets;
            if (!program_.variables[variable].shape.is_field()) continue;
            loop.computes.push_back(variable);
            if (group.sweep != 0) loop.scans.push_back(variable);
        }
    }

    const Program& program_;
    std::vector<std::optional<Offsets>> on_scan_;
};

/// Finds what a loop stores and loads, and marks the latter as stored.
void settle(const Program& program, Loop& loop, std::vector<bool>& is_stored) {
    for (;;) {
        std::vector<std::size_t> stores = loop.computes;
        std::erase_if(stores, [&](std::size_t variable) { return !is_stored[variable]; });
        if (std::exchange(loop.stores, stores) == stores) return;
        const Formula formula = formula_of(program, loop, {});
        for (const int n : formula.computed) {
            const Term& term = formula.terms[n];
            if (term.op != Op::read && term.op != Op::read_at_level) continue;
            if (term.is_load()) add_once(loop.loads, {term.read.variable, {}, term.read.through});
            if (program.variables[term.read.variable].is_computed())
                is_stored[term.read.variable] = true;
            else
                add_once(loop.inputs, {term.read.variable, term.read.through == nullptr ? term.slot : 0});
        }
    }
}

/// The last stage that loads or stores a variable, if any does.
std::optional<std::size_t> last_stage_with(const Schedule& schedule, std::size_t variable) {
    std::optional<std::size_t> last;
    for (const Nest& nest : schedule.nests)
        for (const Loop& loop : nest.loops)
            if (contains(loop.stores, variable) || contains(loop.loads, variable, &Read::variable)) last = nest.stage;
    return last;
}

void find_reuse(const Program& program, Schedule& schedule) {
    for (const Nest& nest : schedule.nests)
        for (const Loop& loop : nest.loops)
            for (const std::size_t variable : loop.stores) {
                const Variable& own = program.variables[variable];
                if (!own.replaces) continue;
                const Variable& old = program.variables[*own.replaces];
                if (last_stage_with(schedule, *own.replaces).value_or(nest.stage) < nest.stage &&
                    own.shape == old.shape && own.is_vp == old.is_vp && own.is_short == old.is_short)
                    schedule.reused[variable] =
                        schedule.reused.contains(*own.replaces) ? schedule.reused.at(*own.replaces) : *own.replaces;
            }
}

class ExtentMaker {
public:
    ExtentMaker(const Program& program, const Schedule& schedule, Exchanging exchanging, const HaloRules& rules)
        : program_(program), exchanging_(exchanging), rules_(rules),
          has_marks_(std::ranges::any_of(program.variables, &Variable::is_exchanged)) {
        extents.of_nest.resize(schedule.nests.size());
        extents.before.resize(schedule.stages.size());
        extents.after.resize(schedule.stages.size());
        for (std::size_t n = schedule.nests.size(); n-- > 0;) extents.of_nest[n] = add_nest(schedule.nests[n]);
        for (const std::size_t input : schedule.inputs) {
            if (!needs_.contains(input)) continue;
            const Need need = needs_.at(input);
            const bool is_exchanged = program.variables[input].is_state() && exchanges(input);
            add_field(input, is_exchanged);
            // To fill an input's halo once takes no exchange.
            if (is_exchanged && exchanging != Exchanging::once)
                add_to(
                    extents.before[exchanging == Exchanging::only_inputs ? 0 : need.stage_of_halo.value_or(need.stage)],
                    input);
        }
        for (auto* by_stage : {&extents.before, &extents.after})
            for (auto& needs : *by_stage) std::ranges::for_each(needs, [&](HaloNeed& need) { join_regions(need); });
    }

    Extents extents;

private:
    struct Need {
        std::vector<mesh::Region::Reader> readers;
        std::size_t stage = 0; // the first that loads it, and the first that loads its halo
        std::optional<std::size_t> stage_of_halo;
    };

    [[nodiscard]] bool exchanges(std::size_t variable) const {
        const bool needs_halo = needs_.contains(variable) && needs_.at(variable).stage_of_halo;
        if (exchanging_ == Exchanging::only_inputs) return needs_halo && !program_.variables[variable].is_computed();
        return has_marks_ ? program_.variables[variable].is_exchanged() : needs_halo;
    }

    std::size_t add_region(mesh::Region region) {
        extents.regions.push_back(std::move(region));
        return extents.regions.size() - 1;
    }

    /// What is exchanged though nothing here reads its halo gets a depth of 1.
    std::size_t add_field(std::size_t variable, bool is_exchanged) {
        const Need& need = needs_[variable];
        return extents.of_field[variable] = add_region({program_.variables[variable].shape.location.value(),
                                                        need.readers, is_exchanged && !need.stage_of_halo ? 1 : 0});
    }

    void add_to(std::vector<HaloNeed>& needs, std::size_t variable) const {
        const auto location_of = [&](std::size_t any) { return program_.variables[any].shape.location; };
        const auto same = std::ranges::find(needs, location_of(variable),
                                            [&](const HaloNeed& need) { return location_of(need.variables.front()); });
        (same == needs.end() ? needs.emplace_back() : *same).variables.push_back(variable);
    }

    void join_regions(HaloNeed& need) {
        mesh::Region all{extents.regions[extents.of_field.at(need.variables.front())].location};
        for (const std::size_t variable : need.variables) all.readers.push_back({extents.of_field.at(variable)});
        all.depth = rules_.least_depth;
        need.region = add_region(all);
    }

    /// What one statement names at one location travels together, unless a halo is read before all of it is set.
    std::size_t stage_to_exchange_after(std::size_t variable, std::size_t own) {
        const Variable& field = program_.variables[variable];
        if (!field.is_exchanged()) return own;
        // The nests come last to first.
        const std::size_t last = last_stages_.try_emplace({field.exchange, field.shape.location}, own).first->second;
        return last < needs_[variable].stage_of_halo.value_or(last + 1) ? last : own;
    }

    std::size_t add_nest(const Nest& nest) {
        mesh::Region region{.location = nest.location, .is_computed = true};
        std::vector<std::size_t> stores;
        for (const Loop& loop : nest.loops) std::ranges::copy(loop.stores, std::back_inserter(stores));
        bool reaches_halo = false;
        for (const std::size_t variable : stores)
            if (exchanges(variable)) {
                add_field(variable, true);
                add_to(extents.after[stage_to_exchange_after(variable, nest.stage)], variable);
                region.is_exact = exchanging_ == Exchanging::once || rules_.has_absent_ranks;
            } else if (needs_.contains(variable)) {
                region.readers.push_back({add_field(variable, false)});
                reaches_halo = reaches_halo || needs_.at(variable).stage_of_halo;
            }
        const std::size_t own = add_region(region);
        for (const Loop& loop : nest.loops)
            for (const Read& load : loop.loads) {
                if (contains(stores, load.variable)) continue;
                Need& need = needs_[load.variable];
                need.readers.push_back({own, load.through});
                need.stage = nest.stage;
                if (reaches_halo || load.through != nullptr) need.stage_of_halo = nest.stage;
            }
        return own;
    }

    const Program& program_;
    Exchanging exchanging_;
    HaloRules rules_;
    bool has_marks_;
    std::map<std::pair<std::size_t, std::optional<Location>>, std::size_t> last_stages_; ///< by statement
    std::map<std::size_t, Need> needs_;
};

} // namespace

Schedule schedule_of(const Program& program) {
    std::vector<Loop> loops = LoopMaker(program).loops;
    std::vector<bool> is_stored;
    for (const Variable& variable : program.variables)
        is_stored.push_back(variable.role == Role::output || variable.is_exchanged());
    for (std::size_t n = loops.size(); n-- > 0;) settle(program, loops[n], is_stored);
    std::erase_if(loops, [](const Loop& loop) { return loop.stores.empty(); });

    Schedule schedule;
    for (std::size_t n = 0; n < loops.size(); ++n) {
        const Loop& loop = loops[n];
        if (n == 0 || loop.stage != loops[n - 1].stage) schedule.stages.emplace_back();
        const Variable& last = program.variables[loop.stores.back()];
        schedule.stages.back() = !program.stages.empty() ? program.stages[loop.stage]
                                 : last.name.empty()     ? fmt::format("line {}", last.at.line)
                                                         : last.name;
        const Nest fresh{schedule.stages.size() - 1, loop.location, {}};
        const auto nest = std::ranges::find_if(schedule.nests, [&](const Nest& any) {
            return any.stage == fresh.stage && any.location == fresh.location;
        });
        (nest == schedule.nests.end() ? schedule.nests.emplace_back(fresh) : *nest).loops.push_back(loop);
        for (const auto& [input, slot] : loop.inputs) {
            add_once(schedule.inputs, input);
            schedule.slots_read[input].insert(slot);
        }
    }
    std::ranges::sort(schedule.inputs);
    find_reuse(program, schedule);
    return schedule;
}

bool Extents::exchanges_result(std::size_t variable) const {
    return std::ranges::any_of(after, [&](const auto& needs) {
        return std::ranges::any_of(needs, [&](const HaloNeed& need) { return contains(need.variables, variable); });
    });
}

Extents extents_of(const Program& program, const Schedule& schedule, Exchanging exchanging, const HaloRules& rules) {
    return ExtentMaker(program, schedule, exchanging, rules).extents;
}

} // namespace torusbench::language
