#include "codegen/body.hpp"

#include "base/index.hpp"
#include "base/limits.hpp"

#include <cctype>
#include <cmath>

namespace torusbench::codegen {
namespace {

using language::Op;

bool is_leaf(const language::Term& term) { return term.is_preset() || term.is_load(); }

/// Its operands, as far as the kernel computes them.
std::span<const int> operands_in_kernel(const language::Term& term) {
    return term.is_preset() ? std::span<const int>{} : term.used();
}

bool is_condition(const language::Term& term) {
    return !term.is_preset() && (is_comparison(term.op) || is_logical(term.op));
}

} // namespace

Body::Body(const language::Formula& formula, Spelling spelling)
    : formula_(formula), terms_(formula.terms), spelling_(std::move(spelling)), order_(formula.computed),
      is_named_(terms_.size()) {
    constexpr int deepest = 12;
    // All that a load makes possible is computed before the next load, so that few values wait in registers.
    std::vector<int> last_load(terms_.size());
    std::vector<int> uses(terms_.size());
    std::vector<int> depths(terms_.size());
    int loads = 0;
    for (const int n : order_) {
        for (const int operand : operands_in_kernel(terms_[n]))
            last_load[n] = std::max(last_load[n], last_load[operand]);
        if (terms_[n].is_load()) last_load[n] = ++loads;
        for (const int operand : operands_in_kernel(terms_[n])) {
            const bool waits = spelling_.is_vector && !is_leaf(terms_[operand]) && last_load[operand] < last_load[n];
            if (++uses[operand] > 1 || terms_[n].is_load() || depths[operand] >= deepest || (waits && varies(operand)))
                is_named_[operand] = terms_[operand].op != Op::number || terms_[n].is_load();
            depths[n] = std::max(depths[n], is_named_[operand] ? 1 : depths[operand] + 1);
        }
    }
    for (const auto& store : formula.stores) is_named_[store.term] = true;
    for (const int n : order_)
        if (spelling_.name && (terms_[n].is_load() || !operands_in_kernel(terms_[n]).empty()) &&
            !spelling_.name(n, 0).empty())
            is_named_[n] = true;
    if (spelling_.is_vector)
        std::ranges::stable_sort(order_, {}, [&](int n) { return last_load[n]; });
    else
        put_gathers_first();

    constexpr std::size_t most_conditions = 3; // each doubles the loops
    for (const int n : order_)
        if (const int condition = terms_[n].operands[0];
            terms_[n].op == Op::where && !terms_[n].is_preset() && varies(n) && spelling_.varies == &Term::on_point &&
            !varies(condition) && level_conditions_.size() < most_conditions)
            add_once(level_conditions_, condition);
}

Names Body::level_conditions() {
    Names conditions;
    for (const int condition : level_conditions_) conditions.push_back(condition_of(condition, 0));
    return conditions;
}

/// As ICON's loops have it. A point's own values would otherwise wait in registers, or be loaded twice.
void Body::put_gathers_first() {
    std::vector<bool> reads_own(terms_.size());
    for (const int n : order_) {
        const auto operands = operands_in_kernel(terms_[n]);
        reads_own[n] = (terms_[n].is_load() && terms_[n].read.through == nullptr) ||
                       std::ranges::any_of(operands, [&](int operand) { return reads_own[operand]; });
        for (const int operand : operands)
            if (reads_own[n] && !reads_own[operand] && terms_[operand].on_field && !is_leaf(terms_[operand]))
                is_named_[operand] = true;
    }
    std::stable_partition(order_.begin(), order_.end(), [&](int n) { return !reads_own[n]; });
}

std::string Body::hoisted() {
    for (const int n : order_)
        for (const int operand : operands_in_kernel(terms_[n]))
            if (varies(n) && !varies(operand) && terms_[operand].op != Op::number) {
                is_named_[operand] = true;
                text_of(operand, 0);
            }
    return std::exchange(pending_, {});
}

Body::Kept Body::kept_in(const std::string& holder) {
    std::vector<int> wanted;
    for (const int n : order_)
        for (const int operand : varies(n) ? operands_in_kernel(terms_[n]) : std::span<const int>{})
            if (!varies(operand) && terms_[operand].op != Op::number) add_once(wanted, operand);
    for (const auto& store : formula_.stores)
        if (!varies(store.term)) add_once(wanted, store.term);

    for (const int n : wanted) is_named_[n] = true;
    Kept kept;
    std::map<int, std::string> names;
    for (const int n : wanted) {
        const std::string& name = names[n] = text_of(n, 0);
        kept.members += fmt::format("{}<Real> {};\n", is_mask(n) ? "MaskOf" : "VectorOf", name);
        pending_ += fmt::format("{0}->{1} = {1};\n", holder, name);
    }
    for (const int n : wanted) names_.erase(key_of(n, 0));
    kept.statements = std::exchange(pending_, {});
    kept_ = std::move(names);
    holder_ = holder;
    return kept;
}

std::string Body::statements(Range copies) {
    const auto for_each_copy = [&](auto write) {
        for (auto copy = static_cast<int>(copies.begin); copy < copies.end; ++copy) write(copy);
    };
    // What the copies share is loaded or computed where the first needs it.
    for (const int n : order_)
        is_named_[n] = is_named_[n] || (copies.size() > 1 && !varies(n) && terms_[n].op != Op::number);
    for (const int n : order_)
        if (varies(n) && is_named_[n]) for_each_copy([&](int copy) { text_of(n, copy); });
    for (const auto& store : formula_.stores) for_each_copy([&](int copy) { text_of(store.term, copy); });
    return std::exchange(pending_, {});
}

int Body::live_values() const {
    std::vector<std::size_t> last_use(terms_.size());
    for (std::size_t step = 0; step < order_.size(); ++step)
        for (const int operand : operands_in_kernel(terms_[order_[step]])) last_use[operand] = step;
    for (const auto& store : formula_.stores) last_use[store.term] = order_.size();
    std::vector<int> ending(order_.size() + 1);
    int live = 0;
    int most = 0;
    for (std::size_t step = 0; step < order_.size(); ++step) {
        live -= ending[step];
        if (!varies(order_[step]) || !is_named_[order_[step]]) continue;
        ++ending[last_use[order_[step]]];
        most = std::max(most, ++live);
    }
    return most;
}

std::string Body::literal(double number) const {
    const std::string digits = std::isnan(number)   ? "__builtin_nan(\"\")"
                               : std::isinf(number) ? fmt::format("{}__builtin_huge_val()", number < 0 ? "-" : "")
                                                    : fmt::format("{:#}", number);
    const std::string real = spelling_.is_double ? digits : "Real(" + digits + ")";
    return spelling_.is_vector ? "splat(" + real + ")" : real;
}

int Body::binding_of(int n) const {
    constexpr int tightest = 9;
    const Term& term = terms_[n];
    if (term.op == Op::number && std::signbit(term.number)) return operator_of(Op::negate).binding;
    return (is_arithmetic(term.op) || term.op == Op::negate) && !is_named_[n] && !is_leaf(term)
               ? operator_of(term.op).binding
               : tightest;
}

std::string Body::written_out(int n, int copy) {
    const Term& term = terms_[n];
    if (term.op == Op::number) return literal(term.number);
    if (is_leaf(term) && spelling_.before && !contains(begun_, n)) pending_ += spelling_.before(begun_.emplace_back(n));
    if (is_leaf(term))
        return spelling_.leaf(n, copy, term.op == Op::read_at_level ? level_of(term.operands[0], copy) : "");
    Names operands;
    for (const int operand : term.used()) {
        const bool takes_condition = is_logical(term.op) || (term.op == Op::where && operands.empty());
        operands.push_back(takes_condition ? condition_of(operand, copy) : value_of(operand, copy));
    }
    const Term& first = terms_[term.operands[0]];
    const bool may_branch = spelling_.varies == &Term::on_point && !first.on_point
                                ? contains(level_conditions_, term.operands[0])
                                : !first.on_field && !first.on_input;
    const bool blends = term.op == Op::where && !spelling_.is_vector && !may_branch;
    const std::string_view sign = blends ? "blend" : operator_of(term.op).in_cxx;
    if (std::isalpha(sign.front()) != 0) return fmt::format("{}({})", sign, join(operands));
    // a + (b + c) rounds otherwise than a + b + c, and C++ would read -- as one operator.
    for (std::size_t own = 0; own < operands.size(); ++own)
        if (binding_of(term.operands[own]) < operator_of(term.op).binding + (own + 1 == operands.size() ? 1 : 0))
            operands[own] = "(" + operands[own] + ")";
    if (operands.size() == 1) return "-" + operands[0];
    return fmt::format(fmt::runtime(is_arithmetic(term.op) ? "{} {} {}" : "({} {} {})"), operands[0], sign,
                       operands[1]);
}

std::string Body::text_of(int term, int copy) {
    if (const auto known = names_.find(key_of(term, copy)); known != names_.end()) return known->second;
    if (const auto kept = kept_.find(term); kept != kept_.end()) {
        pending_ += fmt::format("const auto {0} = in_register({1}->{0});\n", kept->second, holder_);
        return names_[key_of(term, copy)] = kept->second;
    }
    std::string text = written_out(term, copy);
    if (!is_named_[term]) return text;
    if (terms_[term].op == Op::param && text.ends_with('`')) return names_[key_of(term, copy)] = text; // it is a name
    if (is_condition(terms_[term]) && !is_mask(term))
        text = fmt::format("where({}, {}, {})", text, literal(1), literal(0));
    std::string name = spelling_.name ? spelling_.name(term, key_of(term, copy).second) : "";
    if (name.empty()) name = fmt::format("v{}", names_.size() + kept_.size());
    pending_ += fmt::format("const auto {} = {};\n", name, text);
    return names_[key_of(term, copy)] = name;
}

std::string Body::value_of(int term, int copy) {
    const std::string text = text_of(term, copy);
    return is_mask(term) ? fmt::format("where({}, {}, {})", text, literal(1), literal(0)) : text;
}

std::string Body::level_of(int term, int copy) {
    constexpr std::size_t most_parts = 8; // which cannot overflow
    std::vector<std::pair<int, bool>> parts{{term, true}};
    for (std::size_t n = 0; n < parts.size();) {
        const auto [part, is_added] = parts[n];
        const Term& own = terms_[part];
        if (spelling_.is_vector || parts.size() > most_parts) return value_of(term, copy);
        if (own.op == Op::level || own.is_whole || (own.op == Op::number && std::abs(own.number) <= limits::levels)) {
            ++n;
            continue;
        }
        if (own.is_preset() || (own.op != Op::add && own.op != Op::subtract)) return value_of(term, copy);
        parts[n].first = own.operands[0];
        parts.emplace_back(own.operands[1], is_added == (own.op == Op::add));
    }
    std::string sum;
    for (const auto& [part, is_added] : parts)
        sum += fmt::format("{}int({})", sum.empty() ? "" : is_added ? " + " : " - ", value_of(part, copy));
    return sum;
}

std::string Body::condition_of(int term, int copy) {
    const std::string text = text_of(term, copy);
    return is_mask(term) ? text : fmt::format("({} != {})", text, literal(0));
}

bool Body::is_mask(int term) const {
    return is_condition(terms_[term]) && !contains(formula_.stores, term, &language::Formula::Store::term);
}

} // namespace torusbench::codegen
