#include "workloads/mesh/field_file.hpp"

#include "io/netcdf_writer.hpp"
#include "workloads/mesh/batch.hpp"

namespace torusbench {
namespace {

VariableDefinition define(const Variable& variable, const Domain& domain, Index levels) {
    VariableDefinition definition{variable.name, variable.type, {}, {{"_FillValue", netcdf_fill_value}}};
    if (!variable.row_dimension().empty())
        definition.dimensions.push_back({variable.row_dimension(), variable.row_count(levels)});
    if (!variable.point_dimension().empty())
        definition.dimensions.push_back(
            {variable.point_dimension(), variable.point_count(domain.lattice().extent(), levels)});
    return definition;
}

} // namespace

void write_field_file(const Communicator& ranks, const std::string& path, const Problem& problem, const Domain& domain,
                      std::span<const Variable> inputs, std::span<const OutputField> outputs) {
    std::vector<VariableDefinition> definitions;
    for (const Variable& input : inputs) definitions.push_back(define(input, domain, problem.levels));
    for (const OutputField& output : outputs) definitions.push_back(define(output.variable, domain, problem.levels));
    const Values attributes{{"source", "torusbench"}, {"workload", problem.workload}, {"grid_file", domain.name()}};

    std::optional<Inputs> source;
    ranks.together([&] { source.emplace(problem, domain); });
    write_netcdf(ranks, path, definitions, attributes, [&](const PutValues& put) {
        if (!domain.is_original()) return;
        std::size_t next = 0;
        const auto write = [&](const Variable& variable, auto row_reader_for) {
            for (const Patch& patch : row_batches(whole(domain.extent()))) {
                const Batch batch(domain, variable.location, patch);
                const auto read_row = row_reader_for(batch);
                for (Index row = 0; row < variable.row_count(problem.levels); ++row)
                    put(next, row, batch.ids, read_row(row));
            }
            ++next;
        };
        const auto write_off_grid = [&](const Variable& input) {
            for (Index point = 0; ranks.is_root() && point < input.point_count({}, problem.levels); ++point)
                put(next, 0, {&point, 1}, source->read(input, 0, {&point, 1}));
            ++next;
        };
        for (const Variable& input : inputs) {
            if (input.on_grid())
                write(input, [&](const Batch& batch) {
                    return [&](Index row) { return source->read(input, row, batch.ids); };
                });
            else
                write_off_grid(input);
        }
        for (const OutputField& output : outputs)
            write(output.variable, [&](const Batch& batch) {
                return [points = FieldPoints(output.field, batch.points(output.numbering))](Index row) {
                    return points.read(row);
                };
            });
    });
}

} // namespace torusbench
