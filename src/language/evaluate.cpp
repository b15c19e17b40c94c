#include "base/limits.hpp"
#include "language/interpreter.hpp"

#include <limits>

namespace torusbench::language {
namespace {

constexpr double unknown = std::numeric_limits<double>::max();
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

/// The operations, with the errors that they pass on. A condition has terms only if rounding could tip it.
class Arithmetic {
public:
    Arithmetic(const Accuracy& accuracy, const Shape& shape)
        : tolerance_(accuracy.tolerance), is_static_(shape.is_static),
          exact_up_to_(shape.kind == Kind::real ? -1 : static_cast<double>(limits::whole_number)) {
        if (accuracy.narrowest != ValueType::float32) return;
        least_ = std::numeric_limits<float>::min();
        most_ = std::numeric_limits<float>::max();
    }

    /// What underflows in the kernel's type loses digits, and what overflows there has no value.
    [[nodiscard]] Exact rounded(Exact result) const {
        const double size = std::abs(result.value);
        const double terms = size > exact_up_to_ ? std::max(result.terms, size) + least_ : result.terms;
        if (size + terms <= most_) [[likely]]
            return {result.value, terms};
        return size <= most_ ? Exact{result.value, std::min(unknown, terms)} : Exact{no_number, no_number};
    }

    [[nodiscard]] Exact product(Exact a, Exact b) const {
        return {a.value * b.value, std::abs(a.value) * b.terms + (std::abs(b.value) + error(b)) * a.terms};
    }

    [[nodiscard]] Exact operator()(Op op, Exact a, Exact b, Exact c) const {
        if (op >= Op::only_where) return op == Op::where ? chosen(a, b, c) : b;
        if (std::isnan(a.value) || std::isnan(b.value)) return {no_number, no_number};
        const double value =
            apply(op, op == Op::sqrt && -a.value <= error(a) ? std::max(a.value, 0.0) : a.value, b.value);
        const double size = std::abs(value);
        if (is_comparison(op))
            return {value, !is_static_ && std::abs(a.value - b.value) < error(a) + error(b) ? 1 / tolerance_ : 0};
        switch (op) {
        case Op::divide: return {value, (a.terms + size * b.terms) / surely(b)};
        case Op::sqrt: return {value, a.terms == 0 ? 0 : a.terms / std::max(value, std::sqrt(error(a)))};
        case Op::exp: return {value, size * (1 + std::expm1(error(a)) / tolerance_)};
        case Op::log: return {value, size + a.terms / surely(a)};
        case Op::power: return {value, terms_of_power(a, b, size)};
        case Op::floor: return {value, is_static_ ? 0 : spread(op, a)};
        default: return {value, is_elementary(op) ? size + spread(op, a) : std::max(a.terms, b.terms)};
        }
    }

private:
    [[nodiscard]] double error(Exact a) const { return tolerance_ * a.terms; }
    /// The least size that a kernel's value has.
    [[nodiscard]] double surely(Exact a) const { return std::max(std::abs(a.value) - error(a), 0.0); }

    /// The terms that a function passes on, found by moving its operand. A pole or an end within reach leaves it
    /// unknown.
    [[nodiscard]] double spread(Op op, Exact a) const {
        const auto moved = [&](double by) { return std::abs(apply(op, a.value + by) - apply(op, a.value)); };
        const double both = (moved(error(a)) + moved(-error(a))) / tolerance_;
        const bool is_periodic = op >= Op::sin && op <= Op::tan;
        return std::isnan(both) || (is_periodic && error(a) > 0.1) ? unknown : both;
    }

    [[nodiscard]] double terms_of_power(Exact a, Exact b, double size) const {
        const double base = std::abs(a.value);
        const double of_exponent = b.terms == 0 || base == 0 ? 0 : size * std::abs(std::log(base)) * b.terms;
        if (base > 2 * error(a)) return size * (1 + 2 * std::abs(b.value) * a.terms / base) + of_exponent;
        return b.value < 0 ? unknown : std::pow(base + error(a), b.value) / tolerance_ + of_exponent;
    }

    /// If the condition could tip, the other branch is right too.
    [[nodiscard]] Exact chosen(Exact condition, Exact a, Exact b) const {
        if (std::isnan(condition.value)) return condition;
        if (condition.value == 0) std::swap(a, b);
        if (condition.terms == 0) return a;
        return {a.value, a.terms + b.terms + std::abs(a.value - b.value) / tolerance_};
    }

    double tolerance_;
    bool is_static_;
    double exact_up_to_;
    double least_ = std::numeric_limits<double>::min();
    double most_ = std::numeric_limits<double>::max();
};

/// A row that has no slots is the same for all.
std::size_t start_of(const Row& row, std::size_t slot, std::size_t points) {
    return row.values.size() == points ? 0 : slot * points;
}

bool lacks(const Row& row, std::size_t at) { return !row.lacks.empty() && row.lacks[at] != 0; }

void mark_lacking(Row& row, std::size_t at) {
    row.lacks.resize(row.values.size());
    row.lacks[at] = 1;
}

Row pointwise(const Node& node, std::span<const SharedRow> operands, std::size_t points, const Arithmetic& arithmetic) {
    const Row& a = *operands.front();
    const Row& b = *operands[operands.size() / 2];
    const Row& c = *operands.back();
    Row row;
    row.values.resize(std::max({a.values.size(), b.values.size(), c.values.size()}));
    for (std::size_t slot = 0; slot * points < row.values.size(); ++slot) {
        const std::array starts{start_of(a, slot, points), start_of(b, slot, points), start_of(c, slot, points)};
        const Exact* x = &a.values[starts[0]];
        const Exact* y = &b.values[starts[1]];
        const Exact* z = &c.values[starts[2]];
        const auto compute = [&, own = arithmetic, to = &row.values[slot * points]](auto result) {
            for (std::size_t n = 0; n < points; ++n) to[n] = own.rounded(result(own, n));
        };
        // The common ones get loops of their own.
        if (node.op == Op::add)
            compute([=](const Arithmetic&, std::size_t n) { return x[n] + y[n]; });
        else if (node.op == Op::subtract)
            compute([=](const Arithmetic&, std::size_t n) { return x[n] - y[n]; });
        else if (node.op == Op::multiply)
            compute([=](const Arithmetic& own, std::size_t n) { return own.product(x[n], y[n]); });
        else if (const Node& last = (&node)[-1]; node.op == Op::power && last.op == Op::number && last.number == 2)
            compute([=](const Arithmetic& own, std::size_t n) { return own.product(x[n], x[n]); });
        else
            compute([&](const Arithmetic& own, std::size_t n) { return own(node.op, x[n], y[n], z[n]); });

        for (std::size_t n = 0; n < points && node.op == Op::only_where; ++n)
            if (x[n].value == 0) mark_lacking(row, slot * points + n);
        if (a.lacks.empty() && b.lacks.empty() && c.lacks.empty()) continue;
        const bool needs_one = node.op == Op::where && node.number != 0;
        for (std::size_t n = 0; n < points; ++n)
            if (lacks(a, starts[0] + n) || (lacks(b, starts[1] + n) && (!needs_one || x[n].value != 0)) ||
                (lacks(c, starts[2] + n) && (!needs_one || x[n].value == 0)))
                mark_lacking(row, slot * points + n);
    }
    return row;
}

Row over_slots(const Node& node, const Row& operand, const Points& points, Arithmetic arithmetic) {
    const auto missing = points.missing(*node.read.through);
    const auto first = static_cast<std::size_t>(node.number);
    const std::size_t end = node.op == Op::slot ? first + 1 : node.read.through->slots;
    const auto of_slot = [&](std::size_t slot) { return &operand.values[start_of(operand, slot, points.count)]; };
    Row row;
    if (missing.empty() && operand.lacks.empty() && (node.op == Op::slot || node.op == Op::sum)) {
        row.values.assign(of_slot(first), of_slot(first) + points.count);
        for (std::size_t slot = first + 1; slot < end; ++slot)
            std::transform(row.values.begin(), row.values.end(), of_slot(slot), row.values.begin(), std::plus{});
        if (node.op == Op::sum)
            for (Exact& sum : row.values) sum = arithmetic.rounded(sum);
        return row;
    }
    row.values.resize(points.count);
    for (std::size_t n = 0; n < points.count; ++n) {
        std::optional<Exact> result;
        for (std::size_t slot = first; slot < end; ++slot) {
            if (!missing.empty() && missing[slot * points.count + n] != 0) continue;
            const std::size_t at = start_of(operand, slot, points.count) + n;
            if (lacks(operand, at)) mark_lacking(row, n);
            const Exact own = operand.values[at];
            result = !result              ? own
                     : node.op == Op::sum ? *result + own
                                          : arithmetic(node.op == Op::least ? Op::min : Op::max, *result, own, own);
        }
        if (result) row.values[n] = node.op == Op::slot ? *result : arithmetic.rounded(*result);
        if (!result && node.op != Op::sum) mark_lacking(row, n);
    }
    return row;
}

} // namespace

Index roundings_in(const Program& program, Index levels) {
    std::vector<Index> heights(program.variables.size());
    for (const Group& group : program.groups) {
        const auto height_of = [&](const Node& node, std::span<const Index> operands) {
            Index height = node.reads() ? heights[node.read.variable] : 0;
            for (const Index operand : operands) height = std::max(height, operand);
            return height + (node.op == Op::sum ? node.read.through->slots : operands.empty() ? 0 : 1);
        };
        Index highest = 0;
        for (const std::size_t variable : group.variables)
            highest =
                std::max(highest, heights[variable] = fold<Index>(program.variables[variable].formula, height_of));
        if (group.sweep == 0) continue;
        Index per_level = 0;
        for (const std::size_t variable : group.variables) per_level += std::ssize(program.variables[variable].formula);
        for (const std::size_t variable : group.variables) heights[variable] = highest + levels * per_level / 2;
    }
    return std::ranges::max(heights) + 2;
}

SharedRow row_of_input(const Variable& input, std::span<const double> values) {
    Row row{{values.begin(), values.end()}, {}};
    if (input.shape.kind != Kind::real)
        for (Exact& exact : row.values) exact.terms = 0;
    return std::make_shared<const Row>(std::move(row));
}

SharedRow evaluate(const Expression& formula, const Points& points, const Accuracy& accuracy) {
    return fold<SharedRow>(formula, [&](const Node& node, std::span<const SharedRow> operands) {
        const Arithmetic arithmetic(accuracy, node.shape);
        if (node.op == Op::number || node.op == Op::param)
            return std::make_shared<const Row>(
                Row{std::vector(points.count, arithmetic.rounded({node.number, 0})), {}});
        if (operands.empty() || node.reads()) return points.leaf(node, operands.empty() ? nullptr : operands[0].get());
        return std::make_shared<const Row>(node.op <= Op::greatest
                                               ? over_slots(node, *operands[0], points, arithmetic)
                                               : pointwise(node, operands, points.count, arithmetic));
    });
}

} // namespace torusbench::language
