#include "language/formula.hpp"

#include "base/index.hpp"
#include "base/limits.hpp"
#include "base/seeded.hpp"
#include "language/interpreter.hpp"

#include <bit>
#include <map>
#include <numeric>

namespace torusbench::language {
namespace {

/// Makes each term once, and works out what is constant.
class Terms {
public:
    [[nodiscard]] const Term& operator[](int term) const { return all[term]; }
    [[nodiscard]] bool is(int term, double number) const {
        return all[term].op == Op::number && all[term].number == number;
    }

    int add(const Term& term) {
        std::array operands = term.operands;
        if (contains(commutative, term.op)) std::ranges::sort(std::span(operands).first(2));
        const auto [entry, is_new] = known_.try_emplace(
            {term.op, std::bit_cast<std::uint64_t>(term.number), term.read, term.slot, operands}, std::ssize(all));
        if (is_new) all.push_back(term);
        return entry->second;
    }

    int number(double value) { return add({Op::number, value}); }

    int of(Op op, int a, int b = -1, int c = -1) {
        if (op == Op::where && (is_known(a) || b == c)) return all[a].number == 0 ? c : b;
        if (op == Op::only_where) return b;
        if (op == Op::logical_and && (is(a, 1) || is(b, 1))) return is(a, 1) ? b : a;
        // Two slots that may have changed places need no selects where only their sum or difference counts.
        if (contains(commutative, op) && are_swapped(a, b)) return of(op, all[a].operands[1], all[a].operands[2]);
        if (op == Op::subtract && are_swapped(a, b)) {
            const auto [in_place, first, second] = all[a].operands;
            const int sign = of(Op::where, in_place, number(1), number(-1));
            return signed_.emplace_back(of(Op::multiply, of(op, first, second), sign));
        }
        if (op == Op::multiply && contains(signed_, b)) std::swap(a, b);
        if (op == Op::multiply && contains(signed_, a) && !all[b].on_field && !all[b].on_level) {
            const auto [difference, sign, none] = all[a].operands;
            return of(op, difference, of(op, sign, b));
        }
        Term term{.op = op, .operands = {a, b, c}};
        std::array<double, 3> numbers{};
        bool is_number = true;
        term.is_known = true;
        for (std::size_t n = 0; n < term.used().size(); ++n) {
            const Term& operand = all[term.operands[n]];
            numbers[n] = operand.number;
            is_number = is_number && operand.op == Op::number;
            term.is_known = term.is_known && is_known(term.operands[n]);
            for (const auto flag : {&Term::on_point, &Term::on_level, &Term::on_field, &Term::on_input})
                term.*flag = term.*flag || operand.*flag;
        }
        if (term.is_known) term.number = apply(op, numbers[0], numbers[1], numbers[2]);
        if (is_number) return number(term.number);
        if (op == Op::power && is_known(b) && numbers[1] == std::floor(numbers[1]) && std::abs(numbers[1]) <= 64)
            return whole_power(a, static_cast<int>(numbers[1]));
        return add(term);
    }

    std::vector<Term> all;
    std::map<int, std::pair<std::size_t, int>> names;

private:
    static constexpr std::array commutative{Op::add, Op::multiply, Op::min, Op::max};

    [[nodiscard]] bool are_swapped(int a, int b) const {
        if (all[a].op != Op::where || all[b].op != Op::where) return false;
        const auto [condition, first, second] = all[a].operands;
        return all[b].operands == std::array{condition, second, first} && all[condition].op == Op::equal &&
               all[all[condition].operands[0]].op == Op::order;
    }

    [[nodiscard]] bool is_known(int term) const { return all[term].op == Op::number || all[term].is_known; }

    int whole_power(int base, int exponent) {
        if (exponent < 0) return of(Op::divide, number(1), whole_power(base, -exponent));
        if (exponent <= 1) return exponent == 0 ? number(1) : base;
        const int half = whole_power(base, exponent / 2);
        return exponent % 2 == 0 ? of(Op::multiply, half, half) : of(Op::multiply, of(Op::multiply, half, half), base);
    }

    std::map<std::tuple<Op, std::uint64_t, Read, int, std::array<int, 3>>, int> known_;
    std::vector<int> signed_; ///< differences of such slots, times their sign
};

/// How `y[2]` finds its slot among the kernel's.
struct SlotNames {
    std::vector<const mesh::Connectivity*> selected = {}; ///< by a coefficient that says where it is
    const mesh::Connectivity* swapped = nullptr;          ///< as a trial: two of its slots change places
    int first_swapped = 0;
};

/// Writes a loop's formulas out as terms.
class Lowering {
public:
    Lowering(const Program& program, const Loop& loop, const FormulaChoice& choice, SlotNames names, Terms& terms)
        : program_(program), loop_(loop), gaps_(choice.gaps), keeps_params_(choice.keeps_params),
          names_(std::move(names)), terms_(terms), terms_before_(std::ssize(terms.all)) {}

    std::vector<int> stores() {
        std::vector<int> roots;
        for (const std::size_t variable : loop_.stores) roots.push_back(computed(variable).front());
        return roots;
    }

private:
    using Slots = std::vector<int>; ///< one term stands for all

    static int in_slot(const Slots& value, int slot) { return value[value.size() == 1 ? 0 : slot]; }

    /// What it reads comes first, and without recursion, since a chain of statements may be long.
    const Slots& computed(std::size_t wanted) {
        std::vector<std::pair<std::size_t, Index>> waiting{{wanted, 0}};
        while (!waiting.empty()) {
            const auto [variable, offset] = waiting.back();
            const std::size_t count = waiting.size();
            const Expression& formula = program_.variables[variable].formula;
            for (auto node = formula.rbegin(); node != formula.rend() && !known_.contains({variable, offset}); ++node)
                if (node->op == Op::read)
                    if (const std::pair own(node->read.variable, offset_of(*node, offset));
                        is_written_out(*node, own.second) && !known_.contains(own))
                        waiting.push_back(own);
            if (waiting.size() > count) continue;
            if (!known_.contains({variable, offset})) compute(variable, offset);
            waiting.pop_back();
        }
        return known_.at({wanted, 0});
    }

    void compute(std::size_t variable, Index offset) {
        const Variable& own = program_.variables[variable];
        Slots value = fold<Slots>(own.formula, [&](const Node& node, std::span<const Slots> operands) {
            // Selects are no fault of the program's.
            if (names_.selected.empty() && std::ssize(terms_.all) - terms_before_ > limits::loop_terms)
                throw program_.error_at(node.at,
                                        fmt::format("expected at most {} values and operations in a loop, with "
                                                    "each slot and level written out. Begin another stage",
                                                    limits::loop_terms));
            return value_of(node, operands, offset);
        });
        for (int slot = 0; slot < std::ssize(value) && offset == 0 && names_.swapped == nullptr; ++slot)
            if (!own.name.empty()) terms_.names.try_emplace(value[slot], variable, value.size() == 1 ? -1 : slot);
        known_[{variable, offset}] = std::move(value);
    }

    Slots value_of(const Node& node, std::span<const Slots> operands, Index offset) {
        switch (node.op) {
        case Op::param:
            if (keeps_params_)
                return {terms_.add({.op = Op::param, .number = node.number, .read = node.read, .is_known = true})};
            [[fallthrough]];
        case Op::number: return {terms_.number(node.number)};
        case Op::level: return {terms_.add({.op = Op::level, .number = static_cast<double>(offset), .on_level = true})};
        case Op::levels: return {terms_.add({Op::levels})};
        case Op::id: return {terms_.add({.op = Op::id, .on_point = true})};
        case Op::has: return {has_all(*node.read.through)};
        case Op::read: return read(node, offset_of(node, offset));
        case Op::slot: return {named(operands[0], *node.read.through, static_cast<int>(node.number))};
        case Op::sum:
        case Op::least:
        case Op::greatest: return {reduced(node.op, operands[0], *node.read.through)};
        default: break;
        }
        Slots result;
        for (int slot = 0; slot < node.shape.slot_count(); ++slot) {
            std::array of{-1, -1, -1};
            std::ranges::transform(operands, of.begin(), [&](const Slots& operand) { return in_slot(operand, slot); });
            result.push_back(node.op == Op::read_at_level ? loaded(node.read, slot, of[0])
                                                          : terms_.of(node.op, of[0], of[1], of[2]));
        }
        return result;
    }

    /// From the loop's level to that of a read, whose formula is `of_reader` levels from it.
    [[nodiscard]] Index offset_of(const Node& node, Index of_reader) const {
        const Index offset = program_.variables[node.read.variable].shape.level ? of_reader + node.read.levels_on() : 0;
        if (std::abs(offset) > limits::halo_depth)
            throw program_.error_at(
                node.at, fmt::format("expected at most {} levels from here to what is computed", limits::halo_depth));
        return offset;
    }

    /// Else it is loaded.
    [[nodiscard]] bool is_written_out(const Node& node, Index offset) const {
        const Variable& source = program_.variables[node.read.variable];
        const bool is_of_this_loop =
            contains(loop_.computes, node.read.variable) && (offset == 0 || !contains(loop_.scans, node.read.variable));
        return source.is_computed() && node.read.through == nullptr &&
               (!source.shape.is_field() || is_of_this_loop || (!source.shape.level && source.stage == loop_.stage));
    }

    Slots read(const Node& node, Index offset) {
        if (is_written_out(node, offset)) return known_.at({node.read.variable, offset});
        Slots result;
        for (int slot = 0; slot < node.shape.slot_count(); ++slot)
            result.push_back(loaded({node.read.variable, {0, 0, offset}, node.read.through}, slot));
        return result;
    }

    int loaded(Read read, int slot, int level = -1) {
        const Variable& source = program_.variables[read.variable];
        if (read.through != nullptr) std::tie(read.through, slot) = table_slot(*read.through, slot);
        if (slot < 0) read.through = nullptr;
        const bool is_field =
            source.is_computed() || read.through != nullptr || (source.shape.location && source.shape.level);
        return terms_.add({.op = level < 0 ? Op::read : Op::read_at_level,
                           .read = read,
                           .slot = read.through != nullptr || source.shape.slots != nullptr ? slot : 0,
                           .operands = {level, -1, -1},
                           .on_point = source.shape.location.has_value(),
                           .on_level = level < 0 ? source.shape.level : terms_[level].on_level,
                           .on_field = is_field,
                           .on_input = !is_field,
                           .is_whole = !source.is_computed() && source.is_short});
    }

    int has(const mesh::Connectivity& connectivity, int slot) {
        if (!may_be_missing(connectivity, slot, gaps_)) return terms_.number(1);
        const auto [table, own] = table_slot(connectivity, slot);
        return terms_.add({.op = Op::has, .read = {.through = table}, .slot = own, .on_point = true});
    }

    int has_all(const mesh::Connectivity& connectivity) {
        int all = has(connectivity, 0);
        for (int slot = 1; slot < connectivity.slots; ++slot)
            all = terms_.of(Op::logical_and, all, has(connectivity, slot));
        return all;
    }

    int named(const Slots& value, const mesh::Connectivity& connectivity, int wanted) {
        const auto [table, slot] = table_slot(connectivity, wanted);
        const auto in_table = [&, before = wanted - slot](int own) { return in_slot(value, before + own); };
        if (slot >= 0 && table == names_.swapped && (slot == names_.first_swapped || slot == names_.first_swapped + 1))
            return in_table(2 * names_.first_swapped + 1 - slot);
        if (slot < 0 || !contains(names_.selected, table)) return in_table(slot);

        // Of two slots, the place of the first tells that of the second.
        const int first = slot - slot % table->alike;
        const bool is_other = table->alike == 2 && slot != first;
        const int place = terms_.add(
            {.op = Op::order, .read = {.through = table}, .slot = is_other ? first : slot, .on_point = true});
        const auto at = [&](int own) { return in_table(is_other ? 2 * first + 1 - own : own); };
        int chosen = at(first + table->alike - 1);
        for (int own = first; own + 1 < first + table->alike; ++own)
            chosen = terms_.of(Op::where, terms_.of(Op::equal, place, terms_.number(own)), at(own), chosen);
        return chosen;
    }

    /// A missing neighbour and its coefficients are 0. This says whether the term then is, so that it needs no mask.
    [[nodiscard]] bool vanishes(int root, const mesh::Connectivity& connectivity, int slot) const {
        enum State { unaffected, zero, finite, wild };
        std::vector<State> states(root + 1);
        for (int n = 0; n <= root; ++n) {
            const Term& term = terms_[n];
            const auto of = [&](std::size_t operand) { return states[term.operands[operand]]; };
            State& state = states[n];
            for (const int operand : term.used()) state = std::max(state, states[operand]);
            if (term.op == Op::read || term.op == Op::read_at_level) {
                const mesh::Connectivity* own = program_.variables[term.read.variable].shape.slots;
                const bool is_missing =
                    term.read.through != nullptr
                        ? std::pair(term.read.through, term.slot) == table_slot(connectivity, slot)
                        : own != nullptr && table_slot(*own, term.slot) == table_slot(connectivity, slot);
                state = is_missing ? zero : state == unaffected ? unaffected : finite;
            } else if (state == unaffected || state == wild) {
                continue;
            } else if (term.op == Op::multiply) {
                state = of(0) == zero || of(1) == zero ? zero : finite;
            } else if (term.op == Op::add || term.op == Op::subtract) {
                state = of(0) == zero && of(1) == zero ? zero : finite;
            } else if (term.op == Op::divide) {
                state = of(1) == unaffected ? of(0) : wild;
            } else if (term.op != Op::negate && term.op != Op::abs) {
                state = is_elementary(term.op) || term.op == Op::power ? wild : finite;
            }
        }
        return states.back() == zero;
    }

    int reduced(Op op, const Slots& value, const mesh::Connectivity& connectivity) {
        const double neutral = op == Op::sum ? 0 : op == Op::least ? HUGE_VAL : -HUGE_VAL;
        int result = -1;
        for (int slot = 0; slot < connectivity.slots; ++slot) {
            int term = in_slot(value, slot);
            if (may_be_missing(connectivity, slot, gaps_) && (op != Op::sum || !vanishes(term, connectivity, slot)))
                term = terms_.of(Op::where, has(connectivity, slot), term, terms_.number(neutral));
            result = slot == 0 ? term
                               : terms_.of(op == Op::sum     ? Op::add
                                           : op == Op::least ? Op::min
                                                             : Op::max,
                                           result, term);
        }
        return result;
    }

    const Program& program_;
    const Loop& loop_;
    mesh::Gaps gaps_;
    bool keeps_params_;
    SlotNames names_;
    Terms& terms_;
    Index terms_before_;
    std::map<std::pair<std::size_t, Index>, Slots> known_;
};

/// Turns linear terms into a weight for each value that they load.
class Folding {
public:
    using Weights = std::map<int, int>; ///< by load

    Folding(Terms& terms, std::vector<bool> lacking) : terms_(terms), lacking_(std::move(lacking)) {}

    /// Nothing unless all are linear.
    std::optional<std::vector<int>> folded(std::vector<int> roots) {
        for (int& root : roots) {
            const auto weights = weights_of(root);
            if (!weights || weights->empty()) return std::nullopt;
            // Slot by slot, so that a table's entries are needed once and briefly.
            std::vector<std::pair<int, int>> products(weights->begin(), weights->end());
            std::ranges::stable_sort(products, {}, [&](const auto& product) {
                const Term& load = terms_[product.first];
                return std::pair(load.read.through == nullptr ? mesh::connectivities.size()
                                                              : mesh::position_of(*load.read.through),
                                 load.slot);
            });
            root = -1;
            for (const auto& [load, weight] : products) {
                terms_.all[weight].is_weight = true;
                const int product = terms_.of(Op::multiply, load, weight);
                root = root < 0 ? product : terms_.of(Op::add, root, product);
            }
        }
        return roots;
    }

    std::optional<Weights> weights_of(int term) {
        if (!known_.contains(term)) known_[term] = find_weights(term);
        return known_[term];
    }

private:
    [[nodiscard]] bool is_constant(int term) const { return !terms_[term].on_field && !terms_[term].on_level; }

    std::optional<Weights> find_weights(int n) {
        constexpr std::size_t most = 64;
        const Term term = terms_[n];
        const auto [a, b, c] = term.operands;
        if (terms_.is(n, 0)) return Weights{};
        // A weight of 0 would not hide what a field holds where it has no value.
        if (term.op == Op::read && term.on_field && !lacking_[term.read.variable])
            return Weights{{n, terms_.number(1)}};
        const auto combined = [&](int left, int right, auto weight) -> std::optional<Weights> {
            auto both = weights_of(left);
            const auto others = right < 0 ? Weights{} : weights_of(right);
            if (!both || !others || both->size() + others->size() > most) return std::nullopt;
            const int zero = terms_.number(0);
            for (const auto& other : *others) both->try_emplace(other.first, zero);
            for (auto& [load, own] : *both) own = weight(own, others->contains(load) ? others->at(load) : zero);
            return both;
        };
        const Op op = term.op;
        if (op == Op::add || op == Op::subtract)
            return combined(a, b, [&](int x, int y) { return terms_.of(op, x, y); });
        if (op == Op::negate) return combined(a, -1, [&](int x, int) { return terms_.of(op, x); });
        if (op == Op::where && is_constant(a))
            return combined(b, c, [&, condition = a](int x, int y) { return terms_.of(op, condition, x, y); });
        if ((op == Op::multiply || op == Op::divide) && is_constant(b))
            return combined(a, -1, [&, factor = b](int x, int) { return terms_.of(op, x, factor); });
        if (op == Op::multiply && is_constant(a))
            return combined(b, -1, [&, factor = a](int x, int) { return terms_.of(op, factor, x); });
        return std::nullopt;
    }

    Terms& terms_;
    std::vector<bool> lacking_;
    std::map<int, std::optional<Weights>> known_;
};

/// From its terms and stores, finds the rest. `is_narrow` tells a coefficient that is a float beside doubles.
template <class IsNarrow>
Formula completed(Formula formula, IsNarrow is_narrow) {
    std::vector<bool> seen(formula.terms.size());
    const std::function<void(int)> visit = [&](int n) {
        if (seen[n]) return;
        seen[n] = true;
        const Term& term = formula.terms[n];
        if (!term.is_preset())
            std::ranges::for_each(term.used(), visit);
        else
            (term.on_point ? formula.coefficients[is_narrow(term) ? 1 : 0] : formula.per_level).push_back(n);
        if (term.is_load() && term.read.through != nullptr && !contains(formula.gathers, term.read.through))
            formula.gathers.push_back(term.read.through);
        formula.computed.push_back(n);
    };
    for (const Formula::Store& store : formula.stores) visit(store.term);
    return formula;
}

Formula formula_with(const Program& program, const Loop& loop, const RealTypes& types, const Terms& terms,
                     const std::vector<int>& roots) {
    Formula formula;
    formula.terms = terms.all;
    formula.names = terms.names;
    for (std::size_t n = 0; n < roots.size(); ++n) formula.stores.push_back({loop.stores[n], roots[n]});
    return completed(std::move(formula), [&](const Term& term) {
        return term.op == Op::read && program.variables[term.read.variable].type(types) != types.wp;
    });
}

/// The terms that these rest on, and themselves, ascending.
std::vector<int> all_below(const std::vector<Term>& terms, std::span<const int> tops) {
    std::vector<bool> is_needed(terms.size());
    for (const int top : tops) is_needed[top] = true;
    std::vector<int> needed;
    for (auto n = static_cast<int>(terms.size()); n-- > 0;)
        if (is_needed[n])
            for (const int operand : terms[needed.emplace_back(n)].used()) is_needed[operand] = true;
    std::ranges::reverse(needed);
    return needed;
}

} // namespace

Formula formula_of(const Program& program, const Loop& loop, const FormulaChoice& choice) {
    const RealTypes types(choice.precision);
    Terms terms;
    const auto lowered = [&](SlotNames names) {
        return Lowering(program, loop, choice, std::move(names), terms).stores();
    };
    const std::vector<int> roots = lowered({});
    Formula as_written = formula_with(program, loop, types, terms, roots);

    std::vector<const mesh::Connectivity*> unsymmetric;
    for (const mesh::Connectivity* connectivity : choice.sorted.empty() ? as_written.gathers : choice.sorted)
        for (int slot = 0; slot + 1 < connectivity->slots && choice.slots != SlotOrder::of_grid; ++slot)
            if ((slot + 1) % connectivity->alike != 0 && !contains(unsymmetric, connectivity) &&
                lowered({.swapped = connectivity, .first_swapped = slot}) != roots)
                unsymmetric.push_back(connectivity);

    if (choice.folds && loop.sweep == 0) {
        const auto size_of = [](const Formula& any) {
            return 2 * any.coefficients[0].size() + any.coefficients[1].size();
        };
        const Terms before = terms;
        const auto lacking = may_lack(program, choice.gaps, true);
        const auto folded = Folding(terms, lacking).folded(roots);
        const bool pays = folded && size_of(formula_with(program, loop, types, terms, *folded)) <= size_of(as_written);
        terms = before;
        if (const auto selected = pays ? Folding(terms, lacking).folded(lowered({unsymmetric})) : std::nullopt)
            return formula_with(program, loop, types, terms, *selected);
        terms = before;
    }
    if (choice.slots == SlotOrder::fixed) return formula_with(program, loop, types, terms, lowered({unsymmetric}));
    as_written.in_grid_order = unsymmetric;
    return as_written;
}

std::optional<LinearForm> linear_form_of(const Program& program, const Loop& loop, mesh::Gaps gaps) {
    Terms terms;
    const std::vector<int> roots = Lowering(program, loop, {gaps}, {}, terms).stores();
    Folding folding(terms, may_lack(program, gaps, true));
    LinearForm form;
    for (const int root : roots) {
        const auto weights = folding.weights_of(root);
        if (!weights || weights->empty()) return std::nullopt;
        form.weights.push_back(*weights);
    }
    form.formula = formula_with(program, loop, RealTypes(Precision::all_double), terms, roots);
    form.formula.in_grid_order = form.formula.gathers;
    return form;
}

Formula Formula::worked_out(std::vector<Store> wanted) const {
    Formula formula;
    formula.terms = terms;
    formula.names = names;
    formula.stores = std::move(wanted);
    for (Term& term : formula.terms) term.is_worked_out = !term.used().empty();
    return completed(std::move(formula), [](const Term&) { return false; });
}

Formula Formula::part(std::span<const int> given, std::vector<Store> wanted) const {
    Formula formula = *this;
    for (const int n : given) formula.terms[n] = {.op = Op::read, .on_point = true, .on_level = true, .on_field = true};
    formula.stores = std::move(wanted);
    formula.computed.clear();
    formula.computed = completed(formula, [](const Term&) { return false; }).computed;
    return formula;
}

std::vector<std::vector<double>> Formula::values_of(std::span<const int> presets, std::size_t points,
                                                    const std::function<std::vector<double>(const Term&)>& leaf) const {
    std::vector<std::vector<double>> rows(terms.size());
    for (const int n : all_below(terms, presets)) {
        const Term& term = terms[n];
        const auto used = term.used();
        rows[n] = term.op != Op::number && used.empty() ? leaf(term) : std::vector(points, term.number);
        for (std::size_t point = 0; point < points && !used.empty(); ++point)
            rows[n][point] =
                apply(term.op, rows[used.front()][point], rows[used[used.size() / 2]][point], rows[used.back()][point]);
    }
    std::vector<std::vector<double>> values;
    for (const int n : presets) values.push_back(std::move(rows[n]));
    return values;
}

std::vector<std::size_t> Formula::inputs_of(std::span<const int> presets) const {
    std::vector<std::size_t> inputs;
    for (const int n : all_below(terms, presets))
        if (terms[n].op == Op::read) add_once(inputs, terms[n].read.variable);
    return inputs;
}

std::uint64_t Formula::digest_of(std::span<const int> presets) const {
    std::vector<Index> digests(terms.size());
    const auto with = [&](Seeded seeded, std::span<const int> others) {
        for (const int other : others) seeded = seeded.branch(digests[other]);
        return seeded.bits(0);
    };
    for (const int n : all_below(terms, presets)) {
        const Term& term = terms[n];
        const auto [variable, offset, through] = term.read.key();
        const std::string own = fmt::format("{} {} {} {} {} {}", static_cast<int>(term.op), term.number, variable,
                                            offset[2], through, term.slot);
        digests[n] = static_cast<Index>(with(Seeded(0).branch(own), term.used()) >> 1U);
    }
    return with(Seeded(0), presets);
}

} // namespace torusbench::language
