#include "codegen/composition.hpp"

#include "base/index.hpp"

#include <set>

namespace torusbench::codegen {
namespace {

/// The reader's table and then the producer's. Either is null where the point stays.
using Path = std::array<const mesh::Connectivity*, 2>;

bool reads_nest(const MeshProgram& program, const language::Loop& loop, std::size_t nest) {
    return std::ranges::any_of(loop.loads, [&](const language::Read& load) {
        return program.program.variables[load.variable].is_computed() && program.nest_of[load.variable] == nest;
    });
}

/// Other levels are left out, since two reads past a column's end are not one.
bool is_composable(const MeshProgram& program, const language::Loop& loop, mesh::Gaps gaps) {
    const auto form = loop.has_levels && loop.sweep == 0 ? linear_form_of(program.program, loop, gaps) : std::nullopt;
    if (!form) return false;
    for (const auto& of_store : form->weights)
        for (const auto& product : of_store)
            if (const language::Read& read = form->formula.terms[product.first].read;
                read.levels_on() != 0 || !program.program.variables[read.variable].shape.is_field())
                return false;
    return true;
}

/// As many as on a lattice, since no grid has more than six edges at a vertex.
int points_reached(Location from, const std::set<Path>& paths) {
    std::size_t most = 0;
    for (int kind = 0; kind < kinds_of(from); ++kind) {
        std::set<std::tuple<Index, Index, int>> reached;
        for (const Path& path : paths) {
            std::vector<Site> sites{{0, 0, kind}};
            for (const mesh::Connectivity* table : path)
                for (const Site& site : table == nullptr ? std::vector<Site>{} : std::exchange(sites, {}))
                    for (int slot = 0; slot < table->slots; ++slot)
                        sites.push_back(site.moved(steps_of(*table, site.kind)[slot]));
            for (const Site& site : sites) reached.emplace(site.i, site.j, site.kind);
        }
        most = std::max(most, reached.size());
    }
    return static_cast<int>(most);
}

/// Each value is loaded once, and goes into all stores at once.
language::Formula sum_over(const MeshProgram& program, const language::Loop& loop,
                           std::map<std::size_t, Composition::Source>& sources) {
    using language::Op;
    using language::Term;
    language::Formula formula;
    const auto add = [&](Term term) {
        term.on_point = true;
        formula.terms.push_back(term);
        return formula.computed.emplace_back(static_cast<int>(formula.computed.size()));
    };
    const auto of = [&](Op op, int a, int b) {
        return add({.op = op,
                    .operands = {a, b, -1},
                    .on_level = formula.terms[a].on_level || formula.terms[b].on_level,
                    .on_field = true});
    };
    const auto add_to = [&](std::map<std::size_t, int>& by_store, std::size_t store, int term) {
        if (const auto [sum, is_new] = by_store.try_emplace(store, term); !is_new)
            sum->second = of(Op::add, sum->second, term);
    };
    std::map<std::size_t, int> sums;
    std::vector<int>& weights = formula.coefficients[0];
    for (auto& [variable, source] : sources) {
        const int slots = source.table == nullptr ? 1 : source.table->slots;
        if (source.table != nullptr) add_once(formula.gathers, source.table);
        for (auto& first_row : source.first_rows) {
            first_row.second = std::ssize(weights);
            for (int slot = 0; slot < slots; ++slot)
                weights.push_back(add({.op = Op::read,
                                       .read = {first_row.first},
                                       .slot = static_cast<int>(weights.size()),
                                       .is_weight = true}));
        }
        // A sum for each source, since one long sum would wait for every addition.
        std::map<std::size_t, int> own;
        for (int slot = 0; slot < slots; ++slot) {
            const int load = add({.op = Op::read,
                                  .read = {variable, {}, source.table},
                                  .slot = slot,
                                  .on_level = program.program.variables[variable].shape.level,
                                  .on_field = true});
            for (const auto& [store, first_row] : source.first_rows)
                add_to(own, store, of(Op::multiply, load, weights[first_row + slot]));
        }
        for (const auto& [store, sum] : own) add_to(sums, store, sum);
    }
    for (const std::size_t store : loop.stores) formula.stores.push_back({store, sums.at(store)});
    return formula;
}

} // namespace

std::vector<bool> composable_nests(const MeshProgram& program, mesh::Gaps gaps) {
    const auto& nests = program.schedule.nests;
    std::vector<bool> is_composed(nests.size());
    for (std::size_t nest = 0; nest < nests.size(); ++nest) {
        const language::Loop& own = nests[nest].loops.front();
        bool suits = nests[nest].loops.size() == 1 && is_composable(program, own, gaps);
        for (const std::size_t stored : own.stores)
            suits = suits && program.program.variables[stored].role != language::Role::output;
        for (std::size_t other = 0; other < nests.size() && suits; ++other) {
            suits = !is_composed[other] || !reads_nest(program, own, other);
            for (const language::Loop& loop : nests[other].loops)
                suits = suits && (!reads_nest(program, loop, nest) || is_composable(program, loop, gaps));
        }
        is_composed[nest] = suits;
    }
    return is_composed;
}

const std::map<int, int>& weights_for(const language::LinearForm& form, std::size_t variable) {
    const auto& stores = form.formula.stores;
    return form.weights[std::ranges::find(stores, variable, &language::Formula::Store::variable) - stores.begin()];
}

std::shared_ptr<const Composition> composition_of(const MeshProgram& program, const language::Loop& loop,
                                                  mesh::Gaps gaps, const std::vector<bool>& is_composed) {
    const auto own = std::make_shared<Composition>();
    for (std::size_t nest = 0; nest < is_composed.size(); ++nest)
        if (is_composed[nest] && reads_nest(program, loop, nest))
            own->producers[nest] =
                linear_form_of(program.program, program.schedule.nests[nest].loops.front(), gaps).value();
    if (own->producers.empty()) return nullptr;
    own->reader = linear_form_of(program.program, loop, gaps).value();

    std::map<std::size_t, std::set<Path>> paths; // by source
    for (const std::size_t store : loop.stores) {
        const auto add = [&](std::size_t variable, const Path& path) {
            paths[variable].insert(path);
            own->sources[variable].first_rows[store] = 0;
        };
        for (const auto& product : weights_for(own->reader, store)) {
            const language::Read& outer = own->reader.formula.terms[product.first].read;
            if (!program.program.variables[outer.variable].is_computed() ||
                !is_composed[program.nest_of[outer.variable]]) {
                add(outer.variable, {outer.through, nullptr});
                continue;
            }
            const language::LinearForm& producer = own->producers.at(program.nest_of[outer.variable]);
            for (const auto& of_producer : weights_for(producer, outer.variable)) {
                const language::Read& inner = producer.formula.terms[of_producer.first].read;
                add(inner.variable, {outer.through, inner.through});
            }
        }
    }

    // Fields share a table only if they are read at the same points, since they may have no values at others.
    std::map<std::set<Path>, const mesh::Connectivity*> tables{{{Path{}}, nullptr}};
    for (const auto& [variable, its_paths] : paths) {
        const auto [table, is_new] = tables.try_emplace(its_paths);
        if (is_new) {
            const std::string& name =
                own->names.emplace_back(fmt::format("composed{}_{}", loop.stores.front(), own->names.size()));
            table->second = &own->tables.emplace_back(mesh::Connectivity{
                name.c_str(), loop.location, program.program.variables[variable].shape.location.value(),
                points_reached(loop.location, its_paths), ""});
        }
        own->sources.at(variable).table = table->second;
    }
    own->formula = sum_over(program, loop, own->sources);
    return own;
}

} // namespace torusbench::codegen
