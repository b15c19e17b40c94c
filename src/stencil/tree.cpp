#include "stencil/tree.hpp"

#include <set>

namespace torusbench::stencil {

std::vector<Read> reads_of(const Tree& tree) {
    std::set<Read> reads;
    for (const Assignment& output : tree.outputs)
        for (const Node& node : output.value)
            if (node.kind == Node::Kind::read) reads.insert(node.read);
    return {reads.begin(), reads.end()};
}

Block reach_of(const std::vector<Read>& reads) {
    Block reach = block_of({1, 1, 1});
    for (const Read& read : reads)
        for (const auto axis : axes)
            reach[axis] = {std::min(reach[axis].begin, read.offset[axis]),
                           std::max(reach[axis].end, read.offset[axis] + 1)};
    return reach;
}

Index nodes_of(const Tree& tree) {
    Index nodes = 0;
    for (const Assignment& output : tree.outputs) nodes += std::ssize(output.value);
    return nodes;
}

Index flops_of(const Tree& tree) {
    Index flops = 0;
    for (const Assignment& output : tree.outputs)
        fold(
            output.value, [](const Node& node) { return node.kind == Node::Kind::read ? 1 : 0; }, [](int) {},
            [&](Node::Kind, int& varies, int other_varies) { flops += varies |= other_varies; });
    return flops;
}

Index height_of(const Expression& expression) {
    return fold(
        expression, [](const Node&) { return Index{0}; }, [](Index) {},
        [](Node::Kind, Index& left, Index right) { left = std::max(left, right) + 1; });
}

} // namespace torusbench::stencil
