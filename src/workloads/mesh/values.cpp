#include "base/index.hpp"
#include "base/limits.hpp"
#include "base/sorted_ids.hpp"
#include "mesh/files/netcdf_writer.hpp"
#include "workloads/mesh/setup.hpp"
#include "workloads/reference.hpp"

#include <bit>
#include <numeric>

// A program's inputs and outputs by the grid's own ids: seeded, in field files, and as the interpreter has them.
namespace torusbench::workloads::on_mesh {
namespace {

using language::Role;
using language::Row;

/// (level, slot, point), less those that it lacks.
std::vector<mesh::Dimension> dimensions_of(const Variable& variable, const Counts& counts, Index levels) {
    const auto& [location, slots, level, kind, is_static] = variable.shape;
    std::vector<mesh::Dimension> dimensions;
    if (level) dimensions.push_back({"level", levels});
    if (slots != nullptr) dimensions.push_back({slots->slot_dimension, slots->slots});
    if (location) dimensions.push_back({name_of(*location), counts[*location]});
    return dimensions;
}

mesh::NetcdfArray find_array(const mesh::NetcdfReader& file, const Variable& variable) {
    return file.array(variable.name, names_of(dimensions_of(variable, {}, 0)));
}

mesh::NetcdfArray checked_array(const mesh::NetcdfReader& file, const Variable& variable, const mesh::Domain& domain,
                                Index levels) {
    mesh::NetcdfArray array = find_array(file, variable);
    const auto dimensions = dimensions_of(variable, domain.counts(), levels);
    for (std::size_t n = dimensions.size(); n-- > 0;) {
        if (array.size(n) == dimensions[n].size) continue;
        if (variable.shape.location && n + 1 == dimensions.size())
            throw bad_input("{} has {} with {}, but the grid {} has {}. Name the file's own grid with --grid",
                            file.label(), variable.name, array.size_text(n), domain.name(), dimensions[n].size);
        throw bad_input("{} has {} with {}, not {}", file.label(), variable.name, array.size_text(n),
                        dimensions[n].size);
    }
    return array;
}

std::string position_in(const Variable& variable, Index row, Index point) {
    const auto dimensions = dimensions_of(variable, {}, 0);
    if (dimensions.empty()) return variable.name;
    if (dimensions.size() == 1)
        return fmt::format("{} at {} {} (from 0)", variable.name, dimensions.back().name, point);
    return fmt::format("{} at {} {}, row {} (both from 0)", variable.name, dimensions.back().name, point, row);
}

std::vector<std::size_t> outputs_at(const language::Program& program, Location location) {
    auto outputs = program.with_role(Role::output);
    std::erase_if(outputs, [&](std::size_t n) { return program.variables[n].shape.location != location; });
    return outputs;
}

using VisitRow = std::function<void(std::size_t output, Index level, const Row&)>;

/// Which points have values does not depend on the inputs, so any will do.
void visit_presence(const language::Program& program, const mesh::Domain& domain, Index levels,
                    std::span<const std::size_t> outputs, std::span<const Index> ids, const VisitRow& visit) {
    const auto ones = [](std::size_t, Index, std::span<const Index> wanted) { return std::vector(wanted.size(), 1.0); };
    interpret(program, outputs, ids, {levels, std::bind_front(&mesh::Domain::neighbours, &domain), ones},
              {epsilon_of(ValueType::float64)}, visit);
}

/// Some Fortran compilers store true as -1.
std::vector<double> computed_values(const Variable& output, const FieldPoints& points, Index level) {
    std::vector<double> values = points.read(level);
    if (output.shape.kind == language::Kind::boolean) std::ranges::replace(values, -1.0, 1.0);
    return values;
}

template <class Value>
std::vector<Value> where_present(const Row& row, const std::vector<Value>& values) {
    if (row.lacks.empty()) return values;
    std::vector<Value> present;
    for (std::size_t n = 0; n < values.size(); ++n)
        if (row.lacks[n] == 0) present.push_back(values[n]);
    return present;
}

/// Beyond the program's own roundings, a loop may add in another order, and each that stores a float rounds to that.
language::Accuracy accuracy_of(const Setup& setup) {
    constexpr double of_another_order = 8;
    const ValueType real = setup.types().wp;
    language::Accuracy accuracy{
        static_cast<double>(roundings_in(setup.program->program, setup.levels())) * epsilon_of(real), real, true};
    for (const language::Nest& nest : setup.nests())
        for (const language::Loop& loop : nest.loops) {
            accuracy.tolerance += of_another_order * epsilon_of(real);
            const auto is_narrow = [&](const language::Read& load) {
                const Variable& own = setup.variable(load.variable);
                return own.is_computed() && !own.is_short && own.type(setup.types()) != real;
            };
            if (std::ranges::none_of(loop.loads, is_narrow)) continue;
            accuracy.tolerance +=
                static_cast<double>(loop.sweep != 0 ? setup.levels() : 1) * epsilon_of(ValueType::float32);
            accuracy.narrowest = ValueType::float32;
        }
    return accuracy;
}

/// Another program may have kept any value in the narrowest type that it or this one stores.
double tolerance_to_file(const Setup& setup, const language::Accuracy& accuracy) {
    const bool has_floats = setup.inputs.has_floats() || setup.types().vp == ValueType::float32;
    const auto roundings = static_cast<double>(roundings_in(setup.program->program, setup.levels()));
    return accuracy.tolerance + (has_floats ? roundings * epsilon_of(ValueType::float32) : 0);
}

/// By all that decides which values are right.
Seeded seeded_by(const Problem& problem) {
    return Seeded(problem.seed)
        .branch(problem.levels)
        .branch(name_of(problem.precision))
        .branch(problem.field_file + problem.field_digest);
}

language::Surroundings surroundings_of(const Setup& setup) {
    return {setup.levels(), std::bind_front(&mesh::Domain::neighbours, setup.domain),
            std::bind_front(&Inputs::read, &setup.inputs)};
}

/// Of every own value with its place, in any order, and of the problem.
std::uint64_t digest_of_outputs(const Setup& setup, const Arrays& arrays) {
    const Seeded of_problem = seeded_by(setup.wanted.problem);
    std::uint64_t digest = 0;
    for (const std::size_t output : setup.program->program.with_role(Role::output)) {
        const auto add = [&](const mesh::Batch& batch, const mesh::IndexSpace::LinksOf&) {
            const FieldPoints points(arrays.model_field(output), batch.numbers);
            for (Index level = 0; level < setup.levels_of(output); ++level) {
                const Seeded of_level = of_problem.branch(static_cast<Index>(output)).branch(level);
                const std::vector<double> values = points.read(level);
                for (std::size_t n = 0; n < values.size(); ++n)
                    digest += Seeded(of_level.bits(batch.ids[n]) ^ std::bit_cast<std::uint64_t>(values[n])).bits(0);
            }
        };
        arrays.model_space().for_each_batch(arrays.model_space().own(setup.variable(output).shape.location.value()),
                                            setup.vertices_per_batch(true), true, add);
    }
    return digest + of_problem.bits(-1);
}

} // namespace

Inputs::Inputs(const MeshProgram& program, const Problem& problem, const mesh::Domain& domain,
               std::shared_ptr<mesh::FieldReader> file)
    : program_(&program.program), domain_(&domain), types_(problem.precision), levels_(problem.levels),
      seeded_(problem.seed), file_(std::move(file)) {
    for (std::size_t n = 0; n < program_->variables.size() && file_; ++n)
        if (const Variable& own = program_->variables[n];
            contains(program.schedule.inputs, n) ||
            ((own.role == Role::input || own.role == Role::output) && file_->has(own.name)))
            arrays_[n] = checked_array(*file_, own, domain, problem.levels);
}

void Inputs::prepare(const machine::Job& job) const {
    for (const auto& [variable, array] : arrays_) file_->unpack(job, array);
}

std::vector<double> Inputs::gather(const mesh::NetcdfArray& array, Index row, std::span<const Index> ids) const {
    // Reading across a small gap is quicker than another request.
    constexpr Index widest_gap = 1024;
    constexpr Index longest = Index{1} << 16;
    std::vector<double> values(ids.size());
    for (std::size_t first = 0, end = 0; first < ids.size(); first = end) {
        for (++end; end < ids.size() && ids[end] - ids[end - 1] <= widest_gap && ids[end] - ids[first] < longest;)
            ++end;
        const auto stretch = file_->values(array, row, {ids[first], ids[end - 1] + 1});
        for (std::size_t n = first; n < end; ++n) values[n] = stretch[ids[n] - ids[first]];
    }
    return values;
}

std::vector<double> Inputs::read(std::size_t input, Index row, std::span<const Index> ids) const {
    const Variable& own = program_->variables[input];
    const bool is_whole = own.shape.kind != language::Kind::real;
    std::vector<double> values(ids.size());
    if (arrays_.contains(input)) {
        const mesh::NetcdfArray& array = arrays_.at(input);
        const auto position = [&](std::size_t n) { return position_in(own, row, ids[n]); };
        values = gather(array, row, ids);
        // A slot that the grid lacks may hold anything.
        for (std::size_t n = 0; n < values.size() && own.shape.slots != nullptr; ++n)
            if ((array.missing.contain(values[n]) || !std::isfinite(values[n])) &&
                domain_->neighbours(*own.shape.slots, ids[n])[row % own.shape.slots->slots] == mesh::no_neighbour)
                values[n] = 0;
        check_inputs(*file_, array, own.type(types_), values, position);
        const bool is_boolean = own.shape.kind == language::Kind::boolean;
        const double most = is_boolean ? 1 : static_cast<double>(limits::whole_number);
        for (std::size_t n = 0; n < values.size() && is_whole; ++n)
            if (values[n] != std::floor(values[n]) || values[n] > most || values[n] < (is_boolean ? 0 : -most))
                throw bad_input("{} holds {} in {}, where the program has {}", file_->label(), values[n], position(n),
                                is_boolean ? "0 or 1" : fmt::format("a whole number within {}", limits::whole_number));
    } else {
        const Seeded seeded = seeded_.branch(own.name).branch(row);
        const auto range_on = [&](Index level) {
            const double most = is_whole ? static_cast<double>(limits::whole_number) : HUGE_VAL;
            const double high = std::clamp(value_on_level(own.high, level, levels_), -most, most);
            return std::pair(std::min(std::max(value_on_level(own.low, level, levels_), -most), high), high);
        };
        auto range = range_on(row / own.shape.slot_count());
        for (std::size_t n = 0; n < ids.size(); ++n) {
            if (!own.shape.location) range = range_on(ids[n]);
            const double value = seeded.uniform(ids[n], range.first, range.second + (is_whole ? 1 : 0));
            values[n] = own.is_sign ? std::copysign(1.0, value)
                        : is_whole  ? std::floor(std::min(value, range.second))
                                    : value;
        }
    }
    if (own.type(types_) == ValueType::float32)
        for (double& value : values) value = static_cast<float>(value);
    return values;
}

std::vector<std::optional<double>> Inputs::expected(std::size_t output, Index row, std::span<const Index> ids) const {
    if (!arrays_.contains(output)) return {};
    return unless_filled(arrays_.at(output), gather(arrays_.at(output), row, ids));
}

bool Inputs::has_floats() const {
    return std::ranges::any_of(arrays_, [&](const auto& any) {
        return any.second.variable.type() == ValueType::float32 &&
               program_->variables[any.first].shape.kind == language::Kind::real;
    });
}

std::optional<Index> levels_in_field_file(const MeshProgram& program, const std::string& path) {
    const mesh::FieldReader file(path);
    for (std::size_t n = 0; n < program.program.variables.size(); ++n) {
        const Variable& own = program.program.variables[n];
        const bool is_read = contains(program.schedule.inputs, n) || (own.role == Role::output && file.has(own.name));
        if (!own.shape.level || !is_read) continue;
        const Index levels = find_array(file, own).size(0);
        if (levels < 1 || levels > limits::levels)
            throw bad_input("{} has {} levels; there must be from 1 to {}", file.label(), levels, limits::levels);
        return levels;
    }
    return std::nullopt;
}

Presence presence_of(const MeshProgram& program, const mesh::Domain& domain, Index levels) {
    const language::Program& text = program.program;
    const auto by_gaps = may_lack(text, domain.gaps(), false);
    const Index distinct_levels = knows_levels(text) ? levels : 1;
    // Without gaps, `has` is the same everywhere too.
    const bool asks = domain.gaps() != mesh::Gaps::none && knows_levels(text) &&
                      std::ranges::any_of(text.variables, [](const Variable& any) {
                          return contains(any.formula, language::Op::has, &language::Node::op);
                      });
    Presence presence;
    for (const Location location : locations) {
        const auto outputs = outputs_at(text, location);
        const Index owned = domain.owned()[location];
        const bool differs = asks || std::ranges::any_of(outputs, [&](std::size_t n) { return by_gaps[n]; });
        const auto ids = outputs.empty() ? std::vector<Index>{} : domain.owned_ids(location, differs ? owned : 1);
        for (const std::size_t output : outputs) presence.values[output] = 0;

        const bool may_skip =
            differs && std::ranges::none_of(program.schedule.nests, [&](const language::Nest& nest) {
                return std::ranges::any_of(nest.loops, [&](const language::Loop& loop) {
                    return std::ranges::any_of(loop.loads,
                                               [&](const auto& load) {
                                                   return load.through != nullptr && load.through->to == location;
                                               }) ||
                           std::ranges::any_of(loop.stores,
                                               [&](std::size_t n) { return text.variables[n].is_exchanged(); });
                });
            });
        const auto batch = static_cast<std::size_t>(std::max<Index>(16, 65'536 / distinct_levels));
        for (std::size_t first = 0; first < ids.size(); first += batch) {
            const auto some = std::span(ids).subspan(first, std::min(batch, ids.size() - first));
            std::vector<bool> has_any(some.size());
            visit_presence(text, domain, distinct_levels, outputs, some,
                           [&](std::size_t output, Index, const Row& row) {
                               const Index each = (differs ? 1 : owned) *
                                                  (text.variables[output].shape.level ? levels / distinct_levels : 1);
                               for (std::size_t n = 0; n < some.size(); ++n)
                                   if (row.lacks.empty() || row.lacks[n] == 0) {
                                       has_any[n] = true;
                                       presence.values[output] += each;
                                   }
                           });
            for (std::size_t n = 0; n < some.size() && may_skip; ++n)
                if (!has_any[n]) presence.skipped[location].push_back(some[n]);
        }
    }
    return presence;
}

void fill_from_absent_ranks(const Setup& setup, const Arrays& arrays) {
    const auto columns_of = [&](std::size_t variable) -> auto& {
        return setup.known->of_absent_ranks[{seeded_by(setup.wanted.problem).bits(0), variable}];
    };
    language::Accuracy accuracy = accuracy_of(setup);
    accuracy.must_tell = false;
    for (const auto& needs : setup.extents.after)
        for (auto [region, variables] : needs) {
            std::erase_if(variables, [&](std::size_t n) {
                return setup.extents.regions[setup.extents.of_field.at(n)].readers.empty();
            });
            const mesh::Batch absent = arrays.space().absent(region);
            std::vector<Index> unknown;
            for (const std::size_t n : variables)
                std::ranges::copy_if(absent.ids, std::back_inserter(unknown),
                                     [&](Index id) { return !columns_of(n).contains(id); });
            sort_unique(unknown);
            const auto batch = static_cast<std::size_t>(2 * setup.vertices_per_batch(true));
            for (std::size_t first = 0; first < unknown.size(); first += batch) {
                const auto ids = std::span(unknown).subspan(first, std::min(batch, unknown.size() - first));
                interpret(setup.program->program, variables, ids, surroundings_of(setup), accuracy,
                          [&](std::size_t n, Index level, const Row& row) {
                              auto& columns = columns_of(n);
                              for (std::size_t point = 0; point < ids.size(); ++point) {
                                  columns[ids[point]].resize(setup.levels_of(n));
                                  columns[ids[point]][level] = row.values[point].value;
                              }
                          });
            }
            for (const std::size_t n : variables) {
                const FieldPoints points(arrays.field(n), absent.numbers);
                const auto& columns = columns_of(n);
                for (Index level = 0; level < setup.levels_of(n); ++level) {
                    std::vector<double> values;
                    for (const Index id : absent.ids) values.push_back(columns.at(id)[level]);
                    points.write(level, values);
                }
            }
        }
}

harness::Verification verify_outputs(const Setup& setup, const Arrays& arrays) {
    const std::uint64_t digest = digest_of_outputs(setup, arrays);
    auto& passed = setup.known->passed;
    if (const auto known = passed.find(digest); known != passed.end()) return known->second;
    const language::Program& program = setup.program->program;
    const language::Accuracy accuracy = accuracy_of(setup);
    const language::Surroundings surroundings = surroundings_of(setup);
    Comparison comparison({accuracy.tolerance, tolerance_to_file(setup, accuracy)}, setup.wanted.problem.field_file);
    for (const Location location : locations) {
        const auto outputs = outputs_at(program, location);
        const auto compare = [&](const mesh::Batch& batch, const mesh::IndexSpace::LinksOf&) {
            if (comparison.verification.mismatch) return;
            std::map<std::size_t, FieldPoints> computed;
            for (const std::size_t output : outputs)
                computed.try_emplace(output, arrays.model_field(output), batch.numbers);
            interpret(program, outputs, batch.ids, surroundings, accuracy,
                      [&](std::size_t output, Index level, const Row& row) {
                          if (comparison.verification.mismatch) return;
                          const Variable& own = program.variables[output];
                          const auto position = [&](std::size_t n) {
                              return position_of(own.name, location, where_present(row, batch.ids)[n], level);
                          };
                          const auto exact = where_present(row, row.values);
                          const ValueType type = comparison.tolerance.stored = own.type(setup.types());
                          for (std::size_t n = 0; n < exact.size(); ++n)
                              if (!std::isfinite(rounded_to(type, exact[n].value)))
                                  throw bad_input("{} has no finite value in {} precision, for {}. Change it, or give "
                                                  "its inputs other ranges "
                                                  "or other values with --fields",
                                                  setup.program->name, name_of(setup.wanted.problem.precision),
                                                  position(n));
                          const auto expected = setup.inputs.expected(output, level, batch.ids);
                          comparison.add(where_present(row, computed_values(own, computed.at(output), level)), exact,
                                         expected.empty() ? expected : where_present(row, expected), position);
                      });
        };
        if (!outputs.empty())
            arrays.model_space().for_each_batch(arrays.model_space().own(location), setup.vertices_per_batch(true),
                                                true, compare);
    }
    harness::Verification verification = counted_once(comparison.verification, setup.domain->is_original());
    if (!verification.mismatch) passed.emplace(digest, verification);
    return verification;
}

void write_field_file(const machine::Communicator& ranks, const std::string& path, const Setup& setup,
                      const Arrays& arrays) {
    const language::Program& program = setup.program->program;
    const mesh::Domain& domain = *setup.domain;
    std::vector<std::size_t> variables = program.with_role(Role::input);
    std::ranges::copy(program.with_role(Role::output), std::back_inserter(variables));
    std::vector<mesh::VariableDefinition> definitions;
    for (const std::size_t n : variables)
        definitions.push_back({setup.variable(n).name,
                               setup.variable(n).type(RealTypes(setup.wanted.problem.precision)),
                               dimensions_of(setup.variable(n), domain.counts(), setup.levels()),
                               {{"_FillValue", mesh::netcdf_fill_value}}});

    const auto write_input = [&](const mesh::PutValues& put, std::size_t in_file, std::size_t input) {
        const language::Shape& shape = setup.variable(input).shape;
        std::vector<Index> ids(shape.location || !ranks.is_root() ? 0 : setup.levels_of(input));
        std::iota(ids.begin(), ids.end(), 0);
        if (shape.location) ids = domain.owned_ids(*shape.location, domain.owned()[*shape.location]);
        for (Index row = 0; !ids.empty() && row < (shape.location ? setup.levels_of(input) * shape.slot_count() : 1);
             ++row)
            put(in_file, row, ids, setup.inputs.read(input, row, ids));
    };
    const auto write_output = [&](const mesh::PutValues& put, std::size_t in_file, std::size_t output) {
        const Location location = setup.variable(output).shape.location.value();
        const auto write = [&](const mesh::Batch& batch, const mesh::IndexSpace::LinksOf&) {
            const FieldPoints points(arrays.model_field(output), batch.numbers);
            const auto write_level = [&](std::size_t, Index level, const Row& row) {
                std::vector<double> values = computed_values(setup.variable(output), points, level);
                for (std::size_t n = 0; n < row.lacks.size(); ++n)
                    if (row.lacks[n] != 0) values[n] = mesh::netcdf_fill_value;
                put(in_file, level, batch.ids, values);
            };
            if (may_lack(program, domain.gaps(), true)[output])
                return visit_presence(program, domain, setup.levels(), {&output, 1}, batch.ids, write_level);
            for (Index level = 0; level < setup.levels_of(output); ++level) write_level(output, level, {});
        };
        arrays.model_space().for_each_batch(arrays.model_space().own(location), setup.vertices_per_batch(false), false,
                                            write);
        const std::vector<Index>& skipped = setup.presence->skipped[location];
        for (Index level = 0; level < setup.levels_of(output); ++level)
            put(in_file, level, skipped, std::vector(skipped.size(), mesh::netcdf_fill_value));
    };
    const Values attributes{{"source", "torusbench"}, {"workload", setup.program->name}, {"grid_file", domain.name()}};
    mesh::write_netcdf(ranks, path, definitions, attributes, [&](const mesh::PutValues& put) {
        for (std::size_t n = 0; n < variables.size() && domain.is_original(); ++n)
            setup.variable(variables[n]).is_computed() ? write_output(put, n, variables[n])
                                                       : write_input(put, n, variables[n]);
    });
}

} // namespace torusbench::workloads::on_mesh
