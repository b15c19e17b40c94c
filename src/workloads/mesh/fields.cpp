#include "workloads/mesh/fields.hpp"

#include "parallel/team.hpp"
#include "workloads/mesh/fill.hpp"

namespace torusbench {

Fields::Fields(const Setup& setup) : setup_(setup), arena_(setup.shapes()) {
    const auto arrays = setup.arrays();
    const auto& views = arena_.fields();
    for (std::size_t n = 0; n < arrays.size(); ++n) by_key_[arrays[n].key] = views[n];
    on_each_thread(setup.threads, [&](int thread) {
        for (std::size_t n = 0; n < arrays.size(); ++n) {
            if (const auto location = arrays[n].location)
                touch_first(views[n], setup.domain->extent(), setup.numbering(*location), setup.threads, thread);
            else
                fill(views[n], even_share(views[n].layout.points, setup.threads, thread), 0);
        }
    });

    const Inputs inputs(setup.wanted.problem, *setup.domain);
    for (const Variable& input : setup.recipe.inputs())
        if (input.shape == Variable::Shape::field) fill_input(setup, inputs, input, (*this)[input]);
    for (std::size_t stage = 0; stage < setup.recipe.stages.size(); ++stage)
        fill_constants(setup, inputs, stage, arguments_of(setup.recipe.stages[stage]));
}

std::vector<FieldView> Fields::operator[](const Variables& fields) const {
    std::vector<FieldView> views;
    for (const Variable& field : fields) views.push_back((*this)[field]);
    return views;
}

StencilArguments Fields::arguments_of(const Stage& stage) const {
    return {.gathered = (*this)[stage.gathered],
            .local = (*this)[stage.local],
            .outputs = (*this)[stage.outputs],
            .coefficients = by_key_.at(Setup::coefficients_key(stage)),
            .per_level = by_key_.at(Setup::per_level_key(stage)),
            .table = by_key_.at(Setup::table_key(stage)),
            .source = setup_.numbering(stage.source()),
            .target = setup_.numbering(stage.target()),
            .prefetch = setup_.prefetch};
}

} // namespace torusbench
