#include "base/index.hpp"
#include "codegen/stencil.hpp"
#include "machine/job.hpp"
#include "mesh/files/netcdf_writer.hpp"
#include "workloads/reference.hpp"
#include "workloads/stencil/setup.hpp"

#include <limits>
#include <numeric>

namespace torusbench::workloads {
namespace {

mesh::NetcdfArray array_in(const mesh::NetcdfReader& file, const std::string& name) {
    return file.array(name, {"z", "y", "x"});
}

Triple size_of(const mesh::NetcdfArray& array) { return {array.size(2), array.size(1), array.size(0)}; }

} // namespace

StencilInputs::StencilInputs(const StencilSetup& setup)
    : setup_(setup), file_(setup.field_file.get()), outputs_(setup.stencil->outputs.size()) {
    if (!has_file()) return;
    for (const std::string& name : setup.stencil->inputs) inputs_.push_back(checked_array(name));
    for (std::size_t n = 0; n < outputs_.size(); ++n)
        if (const std::string& name = setup.stencil->outputs[n].name; file_->has(name))
            outputs_[n] = checked_array(name);
}

void StencilInputs::prepare(const machine::Job& job) const {
    for (const mesh::NetcdfArray& input : inputs_) file_->unpack(job, input);
    for (const auto& output : outputs_)
        if (output) file_->unpack(job, *output);
}

mesh::NetcdfArray StencilInputs::checked_array(const std::string& name) {
    mesh::NetcdfArray array = array_in(*file_, name);
    if (size_of(array) != setup_.domain.whole())
        throw bad_input("{} has {} on a box of {}, not {}. Leave out --size and --footprint", file_->label(), name,
                        size_text(size_of(array)), size_text(setup_.domain.whole()));
    if (array.variable.type() == ValueType::float32) type_in_file_ = ValueType::float32;
    return array;
}

std::vector<double> StencilInputs::from_file(const mesh::NetcdfArray& array, const Triple& first, Index count) const {
    return file_->values(array, first[2] * setup_.domain.whole()[1] + first[1], {first[0], first[0] + count});
}

std::vector<double> StencilInputs::within_row(std::size_t input, const Triple& first, Index count) const {
    const std::string& name = setup_.stencil->inputs[input];
    if (has_file()) {
        auto values = from_file(inputs_[input], first, count);
        check_inputs(*file_, inputs_[input], setup_.type(), values,
                     [&](std::size_t x) { return position_of(name, first, x); });
        return values;
    }
    const Seeded seeded = Seeded(setup_.problem.seed).branch(name);
    const Index number = number_in(setup_.domain.whole(), first);
    std::vector<double> values(count);
    for (Index x = 0; x < count; ++x) values[x] = seeded.uniform(number + x, 0.5, 1.5); // so that they can divide
    return values;
}

std::vector<double> StencilInputs::read(std::size_t input, const Triple& first, Index count) const {
    const Index nx = setup_.domain.whole()[0];
    std::vector<double> values = within_row(input, first, std::min(count, nx - first[0]));
    while (std::ssize(values) < count) {
        const auto more = within_row(input, {0, first[1], first[2]}, std::min(count - std::ssize(values), nx));
        values.insert(values.end(), more.begin(), more.end());
    }
    if (setup_.type() == ValueType::float32)
        for (double& value : values) value = static_cast<float>(value);
    return values;
}

std::vector<std::optional<double>> StencilInputs::expected(std::size_t output, const Triple& first, Index count) const {
    const auto& array = outputs_[output];
    if (!array) return {};
    return unless_filled(*array, from_file(*array, first, count));
}

Triple size_in_field_file(const mesh::FieldReader& file, const std::string& field) {
    const Triple size = size_of(array_in(file, field));
    if (contains(size, 0)) throw bad_input("{} has no values of {}", file.label(), field);
    return within_limit(size, file.label());
}

std::string position_of(const std::string& field, Triple first, std::size_t x) {
    first[0] += static_cast<Index>(x);
    return fmt::format("{} at {} (from 0)", field, point_text(first));
}

StencilFields::StencilFields(const StencilSetup& setup, int threads)
    : setup_(setup), threads_(threads), layout_(setup.layout()), arena_(setup.shapes()) {
    for (const FieldView& array : arena_.fields())
        for (Index field = 0; field < array.layout.points / layout_.field_stride; ++field)
            origins_.push_back(array.as<std::byte>() + layout_.at(field, {}) * bytes_of(array.type));

    const StencilInputs source(setup);
    const RowWork fill_inputs = [&](const Triple& first, Index count) {
        for (std::size_t input = 0; input < setup.stencil->inputs.size(); ++input)
            write(input, first, source.read(input, setup.domain.global(first), count));
    };
    if (source.has_file()) {
        rewrite_inputs(); // which places their pages, though one thread then reads the file
        setup.for_each_row(1, 0, fill_inputs);
    } else {
        on_all_rows(fill_inputs);
    }
}

std::vector<NamedArray> StencilFields::arrays() const {
    Names names = setup_.stencil->inputs;
    for (const auto& output : setup_.stencil->outputs) names.push_back(output.name);
    std::vector<NamedArray> all;
    for (const FieldView& array : arena_.fields()) {
        const Bytes each = layout_.field_stride * bytes_of(array.type);
        for (Index field = 0; field < array.layout.points / layout_.field_stride; ++field)
            all.push_back(
                {names.at(all.size()), {array.as<const std::byte>() + field * each, static_cast<std::size_t>(each)}});
    }
    return all;
}

void StencilFields::on_all_rows(const RowWork& work) const {
    machine::on_each_thread(threads_, [&](int thread) { setup_.for_each_row(threads_, thread, work); });
}

std::byte* StencilFields::address(std::size_t field, const Triple& point) const {
    return static_cast<std::byte*>(origins_[field]) + (layout_.at(0, point) - layout_.origin) * bytes_of(layout_.type);
}

std::vector<double> StencilFields::read(std::size_t field, const Triple& first, Index count) const {
    const auto copy = [&](const auto* row) { return std::vector<double>(row, row + count); };
    const void* row = address(field, first);
    return layout_.type == ValueType::float32 ? copy(static_cast<const float*>(row))
                                              : copy(static_cast<const double*>(row));
}

void StencilFields::write(std::size_t field, const Triple& first, std::span<const double> values) const {
    void* row = address(field, first);
    if (layout_.type == ValueType::float32)
        std::ranges::copy(values, static_cast<float*>(row));
    else
        std::ranges::copy(values, static_cast<double*>(row));
}

void StencilFields::poison_outputs() const {
    on_all_rows([&](const Triple& first, Index count) {
        const std::vector nans(count, std::numeric_limits<double>::quiet_NaN());
        for (std::size_t field = setup_.stencil->inputs.size(); field < origins_.size(); ++field)
            write(field, first, nans);
    });
}

void StencilFields::rewrite_inputs() const {
    on_all_rows([&](const Triple& first, Index count) {
        for (std::size_t input = 0; input < setup_.stencil->inputs.size(); ++input)
            rewrite(std::span(address(input, first), count * bytes_of(layout_.type)));
    });
}

void StencilFields::write_file(const machine::Communicator& ranks, const std::string& path) const {
    const codegen::Stencil& stencil = *setup_.stencil;
    const Triple whole = setup_.domain.whole();
    std::vector<mesh::VariableDefinition> definitions;
    for (const Names& names : {stencil.inputs, names_of(stencil.outputs)})
        for (const std::string& name : names)
            definitions.push_back({name, layout_.type, {{"z", whole[2]}, {"y", whole[1]}, {"x", whole[0]}}});
    const Values attributes{{"source", "torusbench"},
                            {"workload", setup_.problem.workload},
                            {"stencil", join(stencil.program.lines, "\n")}};

    mesh::write_netcdf(ranks, path, definitions, attributes, [&](const mesh::PutValues& put) {
        for (std::size_t field = 0; field < definitions.size() && setup_.domain.is_original(); ++field)
            setup_.for_each_row(1, 0, [&](const Triple& first, Index count) {
                const auto [x, y, z] = setup_.domain.global(first);
                std::vector<Index> points(count);
                std::iota(points.begin(), points.end(), x);
                put(field, z * whole[1] + y, points, read(field, first, count));
            });
    });
}

} // namespace torusbench::workloads
