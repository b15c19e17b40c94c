#include "workloads/stencil/fields.hpp"

#include "io/netcdf_writer.hpp"
#include "parallel/team.hpp"
#include "stencil/text.hpp"
#include "workloads/stencil/inputs.hpp"

#include <limits>
#include <numeric>

namespace torusbench {

StencilFields::StencilFields(const StencilSetup& setup, int threads)
    : setup_(setup), threads_(threads), layout_(setup.layout()), arena_(setup.shapes()) {
    for (const FieldView& array : arena_.fields())
        for (Index field = 0; field < array.layout.points / layout_.field_stride; ++field)
            origins_.push_back(array.as<std::byte>() + layout_.at(field, {}) * bytes_of(array.type));

    const StencilInputs source(setup);
    const RowWork fill_inputs = [&](const Triple& first, Index count) {
        for (std::size_t input = 0; input < setup.tree->inputs.size(); ++input)
            write(input, first, source.read(input, setup.domain.global(first), count));
    };
    if (source.has_file()) {
        rewrite_inputs(); // which places their pages, though one thread then reads the file
        setup.for_each_row(1, 0, fill_inputs);
    } else {
        on_all_rows(fill_inputs);
    }
}

void StencilFields::on_all_rows(const RowWork& work) const {
    on_each_thread(threads_, [&](int thread) { setup_.for_each_row(threads_, thread, work); });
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
        for (std::size_t field = setup_.tree->inputs.size(); field < origins_.size(); ++field)
            write(field, first, nans);
    });
}

void StencilFields::rewrite_inputs() const {
    on_all_rows([&](const Triple& first, Index count) {
        for (std::size_t input = 0; input < setup_.tree->inputs.size(); ++input)
            rewrite(std::span(address(input, first), count * bytes_of(layout_.type)));
    });
}

void StencilFields::write_file(const Communicator& ranks, const std::string& path) const {
    const stencil::Tree& tree = *setup_.tree;
    const Triple whole = setup_.domain.whole();
    std::vector<VariableDefinition> definitions;
    for (const Names& names : {tree.inputs, names_of(tree.outputs)})
        for (const std::string& name : names)
            definitions.push_back({name, layout_.type, {{"z", whole[2]}, {"y", whole[1]}, {"x", whole[0]}}});
    const Values attributes{
        {"source", "torusbench"}, {"workload", setup_.problem.workload}, {"stencil", join(stencil::print(tree), "\n")}};

    write_netcdf(ranks, path, definitions, attributes, [&](const PutValues& put) {
        for (std::size_t field = 0; field < definitions.size() && setup_.domain.is_original(); ++field)
            setup_.for_each_row(1, 0, [&](const Triple& first, Index count) {
                const auto [x, y, z] = setup_.domain.global(first);
                std::vector<Index> points(count);
                std::iota(points.begin(), points.end(), x);
                put(field, z * whole[1] + y, points, read(field, first, count));
            });
    });
}

} // namespace torusbench
