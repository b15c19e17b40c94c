#include "workloads/mesh/filling.hpp"

#include "base/index.hpp"
#include "base/sorted_ids.hpp"
#include "codegen/composition.hpp"

namespace torusbench::workloads::on_mesh {
namespace {

using language::Op;
using language::Term;

/// A weight, and the value that it multiplies.
struct Product {
    std::size_t variable;
    Index number;
    double weight;
};

/// Calls `visit(number, store, product)` for all that a linear form adds up in a nest's region.
template <class Visit, class Finish>
void for_each_product(const Setup& setup, const mesh::IndexSpace& space, std::size_t nest,
                      const language::LinearForm& form, Visit visit, Finish finish_batch) {
    const bool compact = setup.wanted.problem.field_file.empty();
    const auto of_batch = [&](const mesh::Batch& batch, const mesh::IndexSpace::LinksOf& links_of) {
        Filling filling(setup, form.formula, batch, links_of);
        for (std::size_t store = 0; store < form.weights.size(); ++store) {
            std::vector<int> presets;
            for (const auto& product : form.weights[store]) add_once(presets, product.second);
            const auto rows = filling.by_point(presets);
            for (const auto& [load, weight] : form.weights[store]) {
                const Term& term = form.formula.terms[load];
                const std::vector<double>& row = rows[std::ranges::find(presets, weight) - presets.begin()];
                const auto* links = term.read.through == nullptr ? nullptr : &filling.links(*term.read.through);
                for (std::size_t n = 0; n < row.size(); ++n)
                    if (links == nullptr || (*links)[n].slots[term.slot] != mesh::no_neighbour)
                        visit(batch.numbers[n], form.formula.stores[store].variable,
                              Product{term.read.variable,
                                      links == nullptr ? batch.numbers[n] : (*links)[n].numbers[term.slot], row[n]});
            }
        }
        finish_batch();
    };
    space.for_each_batch(setup.extents.of_nest[nest], setup.vertices_per_batch(compact), compact, of_batch);
}

/// Writes one point's row of each table, in ascending order, and adds its weights up by slot.
void add_up(Index point, std::span<const std::pair<std::size_t, Product>> products,
            const codegen::Composition& composition, ComposedTables& tables, const FieldView& coefficients) {
    std::map<const mesh::Connectivity*, std::vector<Index>> reached;
    for (const auto& any : products)
        reached[composition.sources.at(any.second.variable).table].push_back(any.second.number);
    for (auto& [table, numbers] : reached) {
        sort_unique(numbers);
        if (table == nullptr) continue;
        if (std::ssize(numbers) > table->slots)
            throw bad_input("this grid has more neighbours around a point than tables=composed has slots for");
        for (Index slot = 0; slot < table->slots; ++slot)
            tables.at(table)[point * table->slots + slot] =
                static_cast<std::int32_t>(numbers[std::min(slot, std::ssize(numbers) - 1)]);
    }
    std::vector<double> weights(coefficients.layout.levels);
    for (const auto& [store, product] : products) {
        const codegen::Composition::Source& source = composition.sources.at(product.variable);
        const std::vector<Index>& numbers = reached.at(source.table);
        weights[source.first_rows.at(store) + (std::ranges::find(numbers, product.number) - numbers.begin())] +=
            product.weight;
    }
    const FieldPoints own(coefficients, {&point, 1});
    for (Index row = 0; row < std::ssize(weights); ++row) own.write(row, {&weights[row], 1});
}

} // namespace

const std::vector<mesh::Links>& Filling::links(const mesh::Connectivity& table) {
    std::vector<mesh::Links>& known = links_[&table];
    if (!known.empty()) return known;
    if (contains(formula_.gathers, &table)) return known = links_of_(table, !setup_.is_sorted_for(formula_, &table));
    for (const Index id : batch_.ids) {
        const mesh::Neighbours row = setup_.domain->neighbours(table, id);
        mesh::Links& own = known.emplace_back();
        for (int slot = 0; slot < table.slots; ++slot)
            own.slots[slot] = static_cast<std::int8_t>(row[slot] == mesh::no_neighbour ? mesh::no_neighbour : slot);
    }
    return known;
}

std::vector<double> Filling::input(std::size_t variable, int slot, Index level) {
    const language::Shape& shape = setup_.variable(variable).shape;
    const auto row = [&](int in_grid) -> const std::vector<double>& {
        if (cached_ != std::pair(variable, level)) rows_.clear();
        cached_ = {variable, level};
        const auto [entry, is_new] = rows_.try_emplace(in_grid);
        if (is_new) entry->second = setup_.inputs.read(variable, level * shape.slot_count() + in_grid, batch_.ids);
        return entry->second;
    };
    if (shape.slots == nullptr || setup_.choice.has_lattice_slots) return row(slot);
    const auto [table, own] = language::table_slot(*shape.slots, slot);
    if (own < 0) return row(slot);
    const std::vector<mesh::Links>& all = links(*table);
    std::vector<double> values(all.size());
    for (int in_grid = 0; in_grid < table->slots; ++in_grid) {
        const std::vector<double>& source = row(in_grid + slot - own);
        for (std::size_t n = 0; n < all.size(); ++n)
            if (all[n].slots[own] == in_grid) values[n] = source[n];
    }
    return values;
}

std::vector<std::vector<double>> Filling::by_point(std::span<const int> presets) {
    std::map<std::size_t, std::vector<std::vector<double>>> inputs; // by variable and slot
    const auto leaf = [&](const Term& term) {
        if (term.op == Op::read && setup_.variable(term.read.variable).shape.location) {
            auto& slots = inputs[term.read.variable];
            for (auto slot = static_cast<int>(slots.size());
                 slot < setup_.variable(term.read.variable).shape.slot_count(); ++slot)
                slots.push_back(input(term.read.variable, slot, 0));
            return slots[term.slot];
        }
        if (term.op == Op::id) return std::vector<double>(batch_.ids.begin(), batch_.ids.end());
        if (!term.on_point) return std::vector(batch_.ids.size(), on_level(setup_, term, 0));
        std::vector<double> values;
        for (const mesh::Links& own : links(*term.read.through))
            values.push_back(term.op == Op::has
                                 ? (own.slots[term.slot] != mesh::no_neighbour ? 1 : 0)
                                 : static_cast<double>(std::ranges::find(own.slots, term.slot) - own.slots.begin()));
        return values;
    };
    return formula_.values_of(presets, batch_.ids.size(), leaf);
}

double Filling::on_level(const Setup& setup, const Term& term, Index level) {
    if (term.op != Op::read)
        return term.op == Op::level ? static_cast<double>(level) + term.number : static_cast<double>(setup.levels());
    level = std::clamp<Index>(level + term.read.levels_on(), 0, setup.levels_of(term.read.variable) - 1);
    return setup.inputs.read(term.read.variable, 0, {&level, 1}).front();
}

ComposedTables fill_composed(const Setup& setup, const mesh::IndexSpace& space, std::size_t nest,
                             const codegen::Composition& composition, const FieldView& coefficients) {
    std::map<std::size_t, std::vector<std::vector<Product>>> produced; // by variable and point
    for (const auto& [producer, form] : composition.producers) {
        for (const auto& store : form.formula.stores)
            produced[store.variable].resize(setup.sizes[setup.nests()[producer].location]);
        for_each_product(
            setup, space, producer, form,
            [&](Index point, std::size_t store, const Product& product) {
                produced.at(store)[point].push_back(product);
            },
            [] {});
    }

    ComposedTables tables;
    for (const mesh::Connectivity& table : composition.tables)
        tables[&table].assign(setup.sizes[table.from] * table.slots,
                              static_cast<std::int32_t>(setup.sizes[table.to] - 1));
    std::map<Index, std::vector<std::pair<std::size_t, Product>>> of_batch; // by point, with their stores
    for_each_product(
        setup, space, nest, composition.reader,
        [&](Index point, std::size_t store, const Product& outer) {
            if (!produced.contains(outer.variable)) return of_batch[point].push_back({store, outer});
            for (const Product& inner : produced.at(outer.variable)[outer.number])
                of_batch[point].push_back({store, {inner.variable, inner.number, outer.weight * inner.weight}});
        },
        [&] {
            for (const auto& [point, products] : std::exchange(of_batch, {}))
                add_up(point, products, composition, tables, coefficients);
        });
    return tables;
}

} // namespace torusbench::workloads::on_mesh
