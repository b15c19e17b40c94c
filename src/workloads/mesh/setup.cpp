#include "workloads/mesh/setup.hpp"

namespace torusbench {

HaloNeed Setup::input_halo() const {
    return {recipe.stages.front().gathered, 1 + (fused ? recipe.fusion.front().before : 0)};
}

bool Setup::exchanges_inputs() const { return fused || std::ranges::none_of(recipe.stages, &Stage::exchanged); }

Patch Setup::needed(std::size_t stage) const {
    if (fused) return tile().grown(recipe.fusion[stage].before, recipe.fusion[stage].after);
    return tile().grown(recipe.stages[stage].into_halo, 0);
}

Patch Setup::computed(std::size_t stage) const {
    // Padding overwrites the halo, which only an exchange in each call mends.
    const bool keeps_halo = recipe.stages[stage].exchanged && !wanted.times_halo();
    return keeps_halo ? needed(stage) : storage.padded(needed(stage));
}

Numbering Setup::numbering(Location location) const {
    Index halo = 0;
    Extent extent = domain->extent();
    for (std::size_t n = 0; n < recipe.stages.size(); ++n) {
        const Stage& stage = recipe.stages[n];
        const Index beyond = -needed(n).i.begin;
        if (stage.source() == location) halo = std::max(halo, beyond + 1);
        if (stage.target() != location) continue;
        halo = std::max<Index>({halo, beyond, stage.exchanged ? 1 : 0});
        extent = storage.padded(tile()).extent();
    }
    return storage.numbering(extent, location, halo);
}

Numbering Setup::ring(std::size_t stage) const {
    const Index width = block.ny > 0 ? std::min(block.ny, domain->extent().ny) : domain->extent().ny;
    const Index rows = recipe.fusion[stage].rows_kept;
    const int kinds = kinds_of(recipe.stages[stage].target());
    const Index row = (width + 2 * Recipe::reach) * kinds;
    constexpr Index apart = cache_line / sizeof(float); // so that threads share no line
    return {Recipe::reach * kinds, row, kinds, 1, kinds, round_up(rows * row, apart), rows};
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
        if (std::ranges::count(all, key, &Array::key) == 0) all.push_back({key, {type, layout}, location});
    };
    const auto add_field = [&](const Variable& field) {
        add(key_of(field), field.type, storage.layout(numbering(field.location), levels()), field.location);
    };
    for (std::size_t n = 0; n < recipe.stages.size(); ++n) {
        const Stage& stage = recipe.stages[n];
        std::ranges::for_each(stage.gathered, add_field);
        std::ranges::for_each(stage.local, add_field);
        for (const Variable& output : stage.outputs) {
            if (is_in_ring(n))
                add(key_of(output), output.type, kfirst_layout(threads * ring(n).size, levels()), std::nullopt);
            else
                add_field(output);
        }

        const Numbering target = numbering(stage.target());
        const ValueType real = stage.coefficients.front().type;
        Index coefficients = 0;
        for (const Variable& variable : stage.coefficients) coefficients += variable.row_count(levels());
        add(coefficients_key(stage), real,
            storage.coefficient_layout(target, folds(stage) ? stage.stencil.folded : coefficients), stage.target());
        add(per_level_key(stage), real, kfirst_layout(std::ssize(stage.per_level), levels()), std::nullopt);

        const Index per_slot = choice.access == Access::strided             ? 0
                               : storage.arrangement == Arrangement::nproma ? 2
                                                                            : 1;
        add(table_key(stage), ValueType::int32, storage.layout(target, per_slot * neighbourhoods[stage.target()].slots),
            stage.target());
    }
    return all;
}

Bytes Setup::intermediate_bytes() const {
    std::map<std::string, Bytes> by_key;
    for (std::size_t n = 0; n + 1 < recipe.stages.size(); ++n)
        for (const Variable& output : recipe.stages[n].outputs)
            by_key[key_of(output)] =
                (fused ? threads * ring(n).size : domain->owned(output.location)) * levels() * bytes_of(output.type);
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
