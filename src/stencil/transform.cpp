#include "stencil/transform.hpp"

#include <map>
#include <set>

namespace torusbench::stencil {
namespace {

/// Blocks advance in y and then in z. So of the rows that coincide after some steps, the farthest in z, and then in y,
/// is the first to be read.
std::vector<Read> new_rows_among(const std::set<Read>& loads, const Triple& step) {
    std::map<Read, std::pair<Index, Index>> farthest;
    for (const auto& [input, offset] : loads) {
        const std::pair z_and_y{offset[2], offset[1]};
        const Read phase{input, {0, floor_mod(offset[1], step[1]), floor_mod(offset[2], step[2])}};
        auto& known = farthest.try_emplace(phase, z_and_y).first->second;
        known = std::max(known, z_and_y);
    }
    std::vector<Read> rows;
    rows.reserve(farthest.size());
    for (const auto& [phase, z_and_y] : farthest) rows.push_back({phase.input, {0, z_and_y.second, z_and_y.first}});
    return rows;
}

} // namespace

RegisterBlock unrolled(const Tree& tree, const Transformation& transformation) {
    RegisterBlock block;
    std::set<Read> loaded;
    const auto add = [&](std::size_t output, const Triple& offset) {
        RegisterBlock::Statement statement{{}, output, offset, tree.outputs[output].value};
        for (Node& node : statement.value) {
            if (node.kind != Node::Kind::read) continue;
            node.read.offset = moved(node.read.offset, offset);
            if (loaded.insert(node.read).second) statement.loads.push_back(node.read);
        }
        block.statements.push_back(std::move(statement));
    };
    // An output's vectors in x follow each other, so that streaming stores finish one line before they start the next.
    const Triple& unroll = transformation.unroll;
    for_each_point(block_of({1, unroll[1], unroll[2]}), [&](const Triple& row) {
        for (std::size_t output = 0; output < tree.outputs.size(); ++output)
            for (Index vector = 0; vector < unroll[0]; ++vector)
                add(output, {vector * transformation.lanes, row[1], row[2]});
    });
    block.new_rows = new_rows_among(loaded, transformation.step());
    return block;
}

Index values_reused(const Tree& tree, const Triple& block, const Triple& unroll) {
    std::vector<std::vector<Read>> by_input(tree.inputs.size());
    for (const Read& read : reads_of(tree)) by_input[read.input].push_back(read);
    std::vector<Triple> spans;
    spans.reserve(by_input.size());
    for (const auto& reads : by_input) spans.push_back(size_of(reach_of(reads)));

    // Between two uses of a value, all inputs pass through the cache: planes of them, or rows if no stencil spans z.
    const bool by_planes = std::ranges::any_of(spans, [](const Triple& span) { return span[2] > 1; });
    const Triple swept{block[0], by_planes ? block[1] : unroll[1], unroll[2]};
    Index values = 0;
    for (const Triple& span : spans) values += volume_of(moved(swept, moved(span, {-1, -1, -1})));
    return values;
}

} // namespace torusbench::stencil
