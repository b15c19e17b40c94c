#include "base/index.hpp"
#include "language/interpreter.hpp"
#include "machine/job.hpp"
#include "workloads/mesh/filling.hpp"

#include <set>

namespace torusbench::workloads::on_mesh {
namespace {

void fill_per_level(const Setup& setup, const language::Formula& formula, std::span<const int> presets,
                    const FieldView& array) {
    const auto rows = formula.values_of(presets, setup.levels(), [&](const language::Term& term) {
        std::vector<double> values(setup.levels());
        for (Index level = 0; level < setup.levels(); ++level) values[level] = Filling::on_level(setup, term, level);
        return values;
    });
    for (Index n = 0; n < std::ssize(rows); ++n)
        for (Index level = 0; level < setup.levels(); ++level)
            FieldPoints(array, {&n, 1}).write(level, {&rows[n][level], 1});
}

/// Writes a table's rows. Those of padding get the entries of the point before, which are in the cache anyway.
class TableWriter {
public:
    /// With `continues`, the rows of indices in ICON's table count on, so that padding breaks no vector's neighbours
    /// up.
    TableWriter(const FieldView& table, bool continues)
        : table_(table), is_written_(table.layout.points), continues_(continues) {}

    template <class Entry>
    void write(std::span<const Index> numbers, Entry entry) {
        for (std::size_t n = 0; n < numbers.size(); ++n) {
            is_written_[numbers[n]] = true;
            const Index first = table_.layout.offset(numbers[n]);
            for (int column = 0; column < table_.layout.levels; ++column)
                put(first + column * table_.layout.level_stride, entry(n, column));
        }
    }

    void pad() const {
        const Bytes size = bytes_of(table_.type);
        Index last = std::ranges::find(is_written_, true) - is_written_.begin();
        for (Index number = 0; number < table_.layout.points && last < table_.layout.points; ++number) {
            if (is_written_[number]) last = number;
            for (Index column = 0; column < table_.layout.levels && last != number; ++column) {
                const Index at = table_.layout.offset(number, column);
                std::copy_n(table_.as<std::byte>() + table_.layout.offset(last, column) * size, size,
                            table_.as<std::byte>() + at * size);
                if (continues_ && column % 2 == 0)
                    table_.as<std::int32_t>()[at] += static_cast<std::int32_t>(std::clamp<Index>(number - last, 0, 16));
            }
        }
    }

private:
    void put(Index at, Index entry) const {
        if (table_.type == ValueType::int64)
            table_.as<std::int64_t>()[at] = entry;
        else if (table_.type == ValueType::uint16)
            table_.as<std::uint16_t>()[at] = static_cast<std::uint16_t>(entry);
        else if (std::in_range<std::int32_t>(entry))
            table_.as<std::int32_t>()[at] = static_cast<std::int32_t>(entry);
        else
            throw failure("{} does not fit a 32-bit table; use more ranks", entry);
    }

    FieldView table_;
    std::vector<bool> is_written_;
    bool continues_;
};

/// The tables of all kernels, which may share some.
class TableFiller {
public:
    /// `other` is a compressed table's patterns, or the coefficients that a table leads to.
    void fill(const Setup& setup, const mesh::Batch& batch, std::span<const mesh::Links> links, Argument::Kind kind,
              const FieldView& table, const FieldView& other) {
        const Index nproma = setup.space.storage.nproma;
        const Index first = setup.choice.file == codegen::Language::fortran ? 1 : 0;
        const bool continues = setup.variant().arrangement == Arrangement::nproma && setup.variant().is_simd() &&
                               setup.choice.tables != codegen::Tables::chased;
        const auto write = [&](auto entry) { writer_of(table, continues).write(batch.numbers, entry); };
        const auto part = [&](Index number, bool is_index) {
            return first + (is_index ? number % nproma : number / nproma);
        };
        if (kind == Argument::Kind::e2ecv)
            write([&](std::size_t n, int slot) { return other.layout.offset(batch.numbers[n], slot); });
        else if (kind != Argument::Kind::table)
            write([&](std::size_t n, int slot) { return part(links[n].numbers[slot], kind == Argument::Kind::index); });
        else if (setup.variant().access == Access::compressed)
            write([&](std::size_t n, int) { return pattern_of(batch.numbers[n], links[n], other); });
        else if (setup.variant().arrangement == Arrangement::nproma)
            write([&](std::size_t n, int column) { return part(links[n].numbers[column / 2], column % 2 == 0); });
        else
            write([&](std::size_t n, int slot) { return first + links[n].numbers[slot]; });
    }

    /// Gives the number of patterns, or one more than fit.
    [[nodiscard]] Index finish() const {
        for (const auto& [data, writer] : writers_) writer.pad();
        return std::ssize(patterns_);
    }

private:
    TableWriter& writer_of(const FieldView& table, bool continues = false) {
        return writers_.try_emplace(table.data, table, continues).first->second;
    }

    Index pattern_of(Index number, const mesh::Links& links, const FieldView& patterns) {
        if (std::ssize(patterns_) > patterns.layout.points) return 0;
        mesh::Neighbours offsets{};
        for (Index slot = 0; slot < patterns.layout.levels; ++slot) offsets[slot] = links.numbers[slot] - number;
        const auto [pattern, is_new] = patterns_.try_emplace(offsets, patterns_.size());
        if (is_new && pattern->second < patterns.layout.points)
            writer_of(patterns).write({&pattern->second, 1}, [&](std::size_t, int slot) { return offsets[slot]; });
        return pattern->second;
    }

    std::map<void*, TableWriter> writers_;
    std::map<mesh::Neighbours, Index> patterns_;
};

/// All but the fields that halos are kept of, for the points of its nest.
void fill_for_kernel(const Setup& setup, const Arrays& arrays, std::size_t nest, const Kernel& kernel,
                     TableFiller& tables) {
    using Kind = Argument::Kind;
    std::vector<Array> all;
    FieldView of_study;
    for (const Argument& argument : kernel.arguments) {
        const Array& array = all.emplace_back(setup.array_of(setup.nests()[nest].location, kernel, argument));
        if (!array.location) fill_per_level(setup, kernel.formula, argument.presets, arrays[array]);
        if (argument.kind == (setup.choice.has_e2ecv ? Kind::coefficients : Kind::patterns) && argument.slot == 0)
            of_study = arrays[array];
    }

    const auto fill_batch = [&](const mesh::Batch& batch, const mesh::IndexSpace::LinksOf& links_of) {
        Filling filling(setup, kernel.formula, batch, links_of);
        for (std::size_t n = 0; n < all.size(); ++n) {
            const Argument& argument = kernel.arguments[n];
            const FieldView& view = arrays[all[n]];
            if (all[n].location != setup.nests()[nest].location || view.bytes() == 0) continue;
            if (const mesh::Connectivity* table = argument.gather.connectivity;
                argument.is_table() || argument.kind == Kind::e2ecv)
                tables.fill(setup, batch,
                            setup.choice.tables == codegen::Tables::chased ? links_of(*table, true)
                                                                           : filling.links(*table),
                            argument.kind, view, of_study);
            if (!argument.presets.empty()) {
                const FieldPoints points(view, batch.numbers);
                for (Index row = 0; const auto& values : filling.by_point(argument.presets))
                    points.write(row++, values);
            }
            if (argument.kind != Kind::field) continue;
            // A user's kernel may take an input that the program has among its coefficients.
            const Variable& own = setup.variable(argument.variable);
            if (own.is_computed() || (own.shape.slots == nullptr && !setup.own)) continue;
            const FieldPoints points(view, batch.numbers);
            for (Index level = 0; level < setup.levels_of(argument.variable); ++level)
                points.write(level, filling.input(argument.variable, argument.slot, level));
        }
    };
    const bool compact = setup.wanted.problem.field_file.empty();
    arrays.space().for_each_batch(setup.extents.of_nest[nest], setup.vertices_per_batch(compact), compact, fill_batch);
}

/// The second tables of a kernel's chains, for the cells that the first ones lead to.
void fill_onward_tables(const Setup& setup, const Arrays& arrays, const Kernel& kernel, TableFiller& tables) {
    for (const codegen::Gather& gather : kernel.gathers) {
        if (!setup.choice.chases(*gather.connectivity)) continue;
        const mesh::Connectivity& onward = *mesh::chain_of(*gather.connectivity).value().onward;
        const FieldView& table =
            arrays[setup.array_of(onward.from, kernel, {.kind = Argument::Kind::table, .gather = {&onward}})];
        const auto fill_batch = [&](const mesh::Batch& batch, const mesh::IndexSpace::LinksOf& links_of) {
            std::vector<mesh::Links> links = links_of(onward, true);
            // No chain passes through a cell whose neighbours are not all stored, but padding may.
            for (mesh::Links& own : links)
                for (Index& number : own.numbers) number = std::clamp<Index>(number, 0, setup.sizes[onward.to] - 1);
            tables.fill(setup, batch, links, Argument::Kind::table, table, {});
        };
        arrays.space().for_each_batch(setup.chased_cells.value(), setup.vertices_per_batch(true), true, fill_batch);
        if (setup.domain->tile()) continue;
        // A missing cell's neighbours are missing too.
        mesh::Links missing{};
        missing.numbers.fill(setup.sizes[onward.to] - 1);
        tables.fill(setup, {{}, {setup.sizes[onward.from] - 1}}, {&missing, 1}, Argument::Kind::table, table, {});
    }
}

/// Several inputs that lie interleaved, or are folded into weights, cannot be told apart.
std::string name_of_presets(const Setup& setup, const Kernel& kernel, const Argument& argument) {
    if (argument.kind < Argument::Kind::coefficients) return label_of(setup.program->program, argument);
    const std::vector<std::size_t> inputs = kernel.formula.inputs_of(argument.presets);
    if (inputs.size() == 1 && !kernel.composition) return setup.name_of_variable(inputs.front());
    return "coefficients";
}

} // namespace

Counts Setup::computed() const {
    Counts counts = domain->owned();
    for (const Location location : locations) counts[location] -= std::ssize(presence->skipped[location]);
    return counts;
}

Index Setup::vertices_per_batch(bool compact) const {
    constexpr Index most_batches = 64; // in a renumbered grid, each goes all over a field file
    // The interpreter holds whole columns if the program reads other levels.
    const Index smallest = knows_levels(program->program) ? std::clamp<Index>(16'384 / levels(), 16, 512) : 512;
    if (compact && wanted.problem.field_file.empty()) return smallest;
    return std::max(smallest, ceil_div(domain->owned()[Location::vertex], most_batches));
}

Index Setup::row_length() const {
    return space.block.ny > 0 ? std::min(space.block.ny, domain->longest_row()) : domain->longest_row();
}

bool Setup::is_sorted_for(const language::Formula& formula, const mesh::Connectivity* table) const {
    return !choice.has_grid_slots() && contains(formula.gathers, table) && !contains(formula.in_grid_order, table);
}

Array Setup::field(std::size_t n) const {
    const auto& reused = program->schedule.reused;
    if (!variant().is_fused && reused.contains(n)) {
        const std::size_t first = reused.at(n);
        // A halo that is filled only once must not be shared by two fields.
        const auto keeps_halo = [&](std::size_t any) {
            return (!wanted.times_halo() || domain->has_absent_parts()) && extents.exchanges_result(any) &&
                   !extents.regions[extents.of_field.at(any)].readers.empty();
        };
        if (!keeps_halo(first) && !keeps_halo(n)) n = first;
    }
    const Location location = variable(n).shape.location.value();
    return {fmt::format("field {}", n),
            {variable(n).type(types()), space.storage.layout(sizes[location], levels_of(n))},
            location,
            name_of_variable(n)};
}

Array Setup::array_of(Location location, const Kernel& kernel, const Argument& argument) const {
    using Kind = Argument::Kind;
    const mesh::Storage& storage = space.storage;
    const auto order_of = [&](const mesh::Connectivity* table) {
        return is_sorted_for(kernel.formula, table) ? table->name : "";
    };
    Array none{"none", {ValueType::float64, kfirst_layout(0, 0)}, location};
    if (argument.kind == Kind::field) {
        const std::size_t n = argument.variable;
        Array array = field(n);
        if (const mesh::Connectivity* slots = variable(n).shape.slots)
            array.key += fmt::format(" slot {} {}", argument.slot, order_of(language::table_slot(*slots, 1).first));
        return has_field(n) ? array : none;
    }
    if (argument.gather.ring > 0) return none;

    const ValueType type = argument.type(program->program, choice);
    if (argument.is_table()) location = argument.gather.connectivity->from;
    const Index points = sizes[location];
    if (argument.kind >= Kind::table && argument.kind <= Kind::e2ecv) {
        const mesh::Connectivity* table = argument.gather.connectivity;
        const Index slots = choice.has_tables() ? table->slots : 0;
        if (argument.kind == Kind::patterns)
            return {"patterns", {type, kfirst_layout(std::min(points, most_patterns), slots)}, {}, table->name};
        Layout layout = storage.layout(points, slots);
        if (argument.kind == Kind::index || argument.kind == Kind::block)
            layout = blocked_layout(points, slots, round_up(points, storage.nproma));
        else if (argument.kind == Kind::table &&
                 (variant().access == Access::compressed || storage.arrangement == Arrangement::nproma))
            layout = storage.layout(points, variant().access == Access::compressed ? 1 : 2 * slots);
        return {fmt::format("table {} {}", label_of(program->program, argument), order_of(table)),
                {type, layout},
                location,
                kernel.composition ? "composed table" : table->name};
    }

    const Index rows = std::max(argument.rows, std::ssize(argument.presets));
    const std::string key = fmt::format("presets {} {} {} {}", static_cast<int>(argument.kind), argument.variable,
                                        argument.slot, kernel.formula.digest_of(argument.presets));
    if (argument.kind == Kind::per_level ||
        (argument.kind == Kind::constant && !variable(argument.variable).shape.location))
        return {key, {type, kfirst_layout(rows, levels())}, {}, name_of_presets(*this, kernel, argument)};
    std::string orders;
    for (const mesh::Connectivity* table : kernel.formula.gathers) orders += order_of(table);
    return {fmt::format("{} {} {}", key, name_of(location), orders),
            {type, argument.kind == Kind::coefficients ? storage.coefficient_layout(points, rows)
                                                       : storage.layout(points, rows)},
            location,
            name_of_presets(*this, kernel, argument)};
}

std::vector<Converted> Setup::converted() const {
    std::vector<Converted> all;
    if (!model) return all;
    const auto add = [&](const Array& array, std::size_t region, bool is_output) {
        const auto key_of = [](const Converted& any) { return any.own.key; };
        if (!contains(all, array.key, key_of))
            all.push_back({array,
                           {"model " + array.key,
                            {array.shape.type,
                             model->storage.layout(model_sizes[array.location.value()], array.shape.layout.levels)},
                            {},
                            array.name + " in ICON's layout"},
                           {},
                           is_output});
        add_once(std::ranges::find(all, array.key, key_of)->regions, region);
    };
    for (std::size_t nest = 0; nest < nests().size(); ++nest)
        for (const Kernel& kernel : (*kernels)[nest])
            for (const Argument& argument : kernel.arguments) {
                if (argument.kind != Argument::Kind::field) continue;
                if (const Variable& input = variable(argument.variable);
                    !input.is_computed() && input.shape.level && !input.is_constant)
                    add(array_of(nests()[nest].location, kernel, argument),
                        extents.of_field.contains(argument.variable) ? extents.of_field.at(argument.variable)
                                                                     : extents.of_nest[nest],
                        false);
            }
    // The model gets an output with the halo that it is exchanged for. The index space has the own points last.
    for (const std::size_t output : program->program.with_role(language::Role::output)) {
        const Array array = field(output);
        add(array, extents.regions.size() + static_cast<std::size_t>(array.location.value()), true);
        if (wanted.times_halo() && extents.exchanges_result(output)) add(array, extents.of_field.at(output), true);
    }
    return all;
}

std::vector<Array> Setup::arrays() const {
    std::vector<Array> all;
    std::set<std::string> keys;
    const auto add = [&](const Array& array) {
        if (keys.insert(array.key).second) all.push_back(array);
    };
    for (std::size_t nest = 0; nest < nests().size(); ++nest)
        for (const Kernel& kernel : (*kernels)[nest])
            for (const Argument& argument : kernel.arguments) add(array_of(nests()[nest].location, kernel, argument));
    // On this grid, no kernel may need all that some other grid does.
    for (const auto& [n, region] : extents.of_field)
        if (variable(n).shape.is_field() && has_field(n)) add(field(n));
    for (const std::size_t output : program->program.with_role(language::Role::output)) add(field(output));
    for (const Converted& field : converted()) add(field.model);
    return all;
}

std::vector<FieldShape> Setup::shapes() const {
    std::vector<FieldShape> all;
    for (const Array& array : arrays()) all.push_back(array.shape);
    return all;
}

Arrays::Arrays(const Setup& setup)
    : setup_(setup), space_(setup.domain->index_space(setup.space)), arena_(setup.shapes()) {
    const auto arrays = setup.arrays();
    for (std::size_t n = 0; n < arrays.size(); ++n) {
        const FieldView& view = by_key_[arrays[n].key] = arena_.fields()[n];
        const auto location = arrays[n].location;
        const mesh::Shares shares =
            location ? space_->shares(*location) : mesh::shares_of(view.layout.points, setup.space.threads);
        machine::on_each_thread(setup.space.threads, [&](int thread) {
            for (const Range points : shares[thread]) fill(view, points, 0);
        });
    }

    const bool compact = setup.wanted.problem.field_file.empty();
    for (const auto& [input, region] : setup.extents.of_field) {
        if (setup.variable(input).is_computed() || !setup.variable(input).shape.is_field()) continue;
        space_->for_each_batch(region, setup.vertices_per_batch(compact), compact,
                               [&, n = input](const mesh::Batch& batch, const mesh::IndexSpace::LinksOf&) {
                                   const FieldPoints points(field(n), batch.numbers);
                                   for (Index level = 0; level < setup.levels_of(n); ++level)
                                       points.write(level, setup.inputs.read(n, level, batch.ids));
                               });
    }
    TableFiller tables;
    for (std::size_t nest = 0; nest < setup.nests().size(); ++nest)
        for (const Kernel& kernel : (*setup.kernels)[nest]) {
            if (kernel.composition) {
                compose(nest, kernel);
                continue;
            }
            fill_for_kernel(setup, *this, nest, kernel, tables);
            fill_onward_tables(setup, *this, kernel, tables);
        }
    patterns_ = tables.finish();
    if (setup.domain->has_absent_parts()) fill_from_absent_ranks(setup, *this);
    if (setup.model) set_up_conversions();
}

void Arrays::compose(std::size_t nest, const Kernel& kernel) {
    const auto view_of = [&](const Argument& argument) {
        return (*this)[setup_.array_of(setup_.nests()[nest].location, kernel, argument)];
    };
    const Argument& weights = kernel.arguments[kernel.position_of({Argument::Kind::coefficients})];
    composed_.merge(fill_composed(setup_, *space_, nest, *kernel.composition, view_of(weights)));
    for (const Argument& argument : kernel.arguments)
        if (argument.is_table() && view_of(argument).bytes() > 0)
            std::ranges::copy(composed_.at(argument.gather.connectivity), view_of(argument).as<std::int32_t>());
}

void Arrays::set_up_conversions() {
    model_space_ = setup_.domain->index_space(setup_.model.value());
    // Both spaces give a region's points in the same order.
    const auto numbers_in = [&](const mesh::IndexSpace& space, const std::vector<std::size_t>& regions) {
        std::vector<Index> numbers;
        for (const std::size_t region : regions)
            space.for_each_batch(region, setup_.vertices_per_batch(false), false,
                                 [&](const mesh::Batch& batch, const auto&) {
                                     std::ranges::copy(batch.numbers, std::back_inserter(numbers));
                                 });
        return numbers;
    };
    for (const auto& [own, model, regions, is_output] : setup_.converted()) {
        const std::vector<Index> own_numbers = numbers_in(*space_, regions);
        const std::vector<Index> model_numbers = numbers_in(*model_space_, regions);
        std::vector<std::int32_t> numbers(round_up(model.shape.layout.points, model.shape.layout.block), -1);
        for (std::size_t n = 0; n < own_numbers.size(); ++n)
            numbers[model_numbers[n]] = static_cast<std::int32_t>(own_numbers[n]);
        conversions_.push_back({(*this)[model], (*this)[own],
                                std::make_shared<const std::vector<std::int32_t>>(std::move(numbers)), is_output,
                                setup_.streams});
        const FieldPoints from((*this)[own], own_numbers);
        const FieldPoints to((*this)[model], model_numbers);
        for (Index level = 0; level < model.shape.layout.levels && !is_output; ++level)
            to.write(level, from.read(level));
    }
}

const FieldView& Arrays::model_field(std::size_t variable) const {
    return by_key_.at((model_space_ ? "model " : "") + setup_.field(variable).key);
}

void Arrays::poison_results() const {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    for (const Conversion& conversion : conversions_) {
        const FieldView& target = conversion.to_model ? conversion.model : conversion.own;
        for (Index point = 0; const Index number : *conversion.numbers)
            if (const Index own = conversion.to_model ? point : number; ++point, number >= 0)
                fill(target, {own, own + 1}, nan);
    }
    for (std::size_t nest = 0; nest < setup_.nests().size(); ++nest)
        for (const language::Loop& loop : setup_.nests()[nest].loops)
            for (const std::size_t stored : loop.stores)
                if (by_key_.contains(setup_.field(stored).key))
                    for (const Range points : space_->ranges(setup_.extents.of_nest[nest]))
                        fill(field(stored), points, nan);
}

} // namespace torusbench::workloads::on_mesh
