#include "workloads/mesh/setup.hpp"

#include "core/contains.hpp"

namespace torusbench {

Counts Setup::computed() const {
    Counts counts = domain->owned();
    if (recipe.skips_boundary_edges) counts[Location::edge] -= domain->owned_boundary_edges();
    return counts;
}

HaloNeed Setup::input_halo() const {
    const Index depth = choice.access == Access::periodic ? 0 : 1 + (fused ? recipe.fusion.front().before : 0);
    return {recipe.stages.front().gathered, depth};
}

bool Setup::exchanges_inputs() const { return fused || std::ranges::none_of(recipe.stages, &Stage::exchanged); }

HaloNeed Setup::halo_of(std::size_t stage) const {
    if (stage == 0 && exchanges_inputs()) return input_halo();
    return {recipe.stages[stage].outputs, recipe.stages[stage].exchanged && !fused ? 1 : 0};
}

std::string Setup::key_of(const Variable& field) const {
    // A halo that is filled only once must not be shared by two fields.
    const bool reuses = wanted.times_halo() && !fused && recipe.reused.contains(field.name);
    return reuses ? recipe.reused.at(field.name) : field.name;
}

std::vector<Array> Setup::arrays() const {
    std::vector<Array> all;
    const auto add = [&](const std::string& key, ValueType type, const Layout& layout,
                         std::optional<Location> location) {
        if (!contains(all, key, &Array::key)) all.push_back({key, {type, layout}, location});
    };
    const auto add_field = [&](const Variable& field) {
        add(key_of(field), field.type, storage.layout(room.points[field.location], levels()), field.location);
    };
    for (std::size_t n = 0; n < recipe.stages.size(); ++n) {
        const Stage& stage = recipe.stages[n];
        std::ranges::for_each(stage.gathered, add_field);
        std::ranges::for_each(stage.local, add_field);
        for (const Variable& output : stage.outputs) {
            if (is_in_ring(n))
                add(key_of(output), output.type, kfirst_layout(threads * room.rings[n], levels()), std::nullopt);
            else
                add_field(output);
        }

        const Index target = room.points[stage.target()];
        const ValueType real = stage.coefficients.front().type;
        Index coefficients = 0;
        for (const Variable& variable : stage.coefficients) coefficients += variable.row_count(levels());
        add(coefficients_key(stage), real,
            storage.coefficient_layout(target, folds(stage) ? stage.stencil.folded : coefficients), stage.target());
        add(per_level_key(stage), real, kfirst_layout(std::ssize(stage.per_level), levels()), std::nullopt);

        const bool compressed = choice.access == Access::compressed;
        const Index slots = has_table() ? neighbourhoods[stage.target()].slots : 0;
        const Index entries = compressed ? 1 : storage.arrangement == Arrangement::nproma ? 2 * slots : slots;
        add(table_key(stage), compressed ? ValueType::uint16 : choice.index, storage.layout(target, entries),
            stage.target());
        add(coefficient_table_key, choice.index, storage.layout(target, choice.e2ecv ? slots : 0), stage.target());
        add(patterns_key, ValueType::int32, kfirst_layout(compressed ? std::min(target, most_patterns) : 0, slots),
            std::nullopt);
    }
    return all;
}

Bytes Setup::intermediate_bytes() const {
    std::map<std::string, Bytes> by_key;
    for (std::size_t n = 0; n + 1 < recipe.stages.size(); ++n)
        for (const Variable& output : recipe.stages[n].outputs)
            by_key[key_of(output)] = (fused ? threads * room.rings.at(n) : domain->owned()[output.location]) *
                                     levels() * bytes_of(output.type);
    Bytes bytes = 0;
    for (const auto& array : by_key) bytes += array.second;
    return bytes;
}

std::vector<FieldShape> Setup::shapes() const {
    std::vector<FieldShape> all;
    for (const Array& array : arrays()) all.push_back(array.shape);
    return all;
}

} // namespace torusbench
