#include "workloads/mesh/recipe.hpp"

#include "core/contains.hpp"

namespace torusbench {

Variables Recipe::inputs() const {
    Names known;
    for (const Stage& stage : stages)
        for (const Variable& output : stage.outputs) known.push_back(output.name);
    Variables all;
    for (const auto list : {&Stage::gathered, &Stage::local, &Stage::coefficients, &Stage::per_level})
        for (const Stage& stage : stages)
            for (const Variable& variable : stage.*list)
                if (!contains(known, variable.name)) known.push_back(all.emplace_back(variable).name);
    return all;
}

Traffic Recipe::traffic(const Counts& computed, Index levels) const {
    const auto values = [&](const Variable& variable) {
        return variable.point_count(computed, levels) * variable.row_count(levels);
    };
    Traffic traffic;
    traffic.points = values(outputs().front());
    for (const Variable& input : inputs()) {
        const Bytes bytes = values(input) * bytes_of(input.type);
        traffic.read += bytes;
        if (input.shape != Variable::Shape::field) traffic.constant += bytes;
    }
    for (const Variable& output : outputs()) traffic.written += values(output) * bytes_of(output.type);
    for (const Stage& stage : stages) traffic.flops += values(stage.outputs.front()) * stage.stencil.flops;
    return traffic;
}

} // namespace torusbench
