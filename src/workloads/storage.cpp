#include "workloads/storage.hpp"

#include "grid/ordering.hpp"

namespace torusbench {

Layout Storage::layout(Index points, Index levels) const {
    if (arrangement == Arrangement::ifirst) return ifirst_layout(points, levels, narrowest_value);
    return blocked_layout(points, levels, arrangement == Arrangement::nproma ? nproma : 1);
}

Layout Storage::coefficient_layout(Index points, Index count) const {
    return lanes > 1 ? blocked_layout(points, count, lanes) : layout(points, count);
}

Patch Storage::padded(const Patch& patch) const {
    return {patch.i, {floor_div(patch.j.begin, lanes) * lanes, round_up(patch.j.end, lanes)}};
}

Patch Storage::trimmed(const Patch& patch) const {
    return {patch.i, {round_up(patch.j.begin, lanes), floor_div(patch.j.end, lanes) * lanes}};
}

Parameter nproma_parameter() {
    return with_trials(integer_parameter("nproma", "points per block", 16, 1, Index{1} << 24),
                       {4, 8, 16, 32, 64, 128, 512, 2048});
}

Parameter order_parameter() {
    Names orders = point_order_names();
    orders.insert(orders.begin(), automatic);
    Parameter parameter = choice_parameter("order", "of the points in memory", orders);
    for (const std::string& order : point_order_names())
        if (order != name_of(PointOrder::random)) parameter.trials.emplace_back(order);
    return parameter;
}

std::optional<PointOrder> order_in(const Case& wanted) {
    if (!wanted.parameters.contains("order") || wanted.choice("order") == automatic) return std::nullopt;
    return static_cast<PointOrder>(find_name(wanted.choice("order"), point_order_names(), "order"));
}

} // namespace torusbench
