#include "language/interpreter.hpp"

#include "base/index.hpp"
#include "base/limits.hpp"
#include "base/sorted_ids.hpp"

#include <limits>
#include <map>
#include <set>

namespace torusbench::language {
namespace {

/// Finds where each variable is needed, from the outputs back, and then computes them there.
class Interpreter {
public:
    Interpreter(const Program& program, std::span<const std::size_t> outputs, std::span<const Index> ids,
                const Surroundings& surroundings, const Accuracy& accuracy)
        : program_(program), surroundings_(surroundings), accuracy_(accuracy), outputs_(outputs), ids_(ids),
          known_(program.variables.size()) {
        for (const std::size_t output : outputs) known_[output].wanted.assign(ids.begin(), ids.end());
        for (std::size_t group = program.groups.size(); group-- > 0;) find_needs(group);
        for (const std::size_t input : program.with_role(Role::input)) settle(known_[input], known_[input].wanted);
    }

    void run(const std::function<void(std::size_t, Index, const Row&)>& visit) {
        // Level by level where it can, since rows then stay in the cache.
        const Index window = knows_levels(program_) ? surroundings_.levels : 1;
        for (Index first = 0; first < surroundings_.levels; first += window)
            for (std::size_t n = 0; n < program_.groups.size(); ++n) {
                const Group& group = program_.groups[n];
                for (Index step = 0; step < window; ++step) {
                    const Index level = first + (group.sweep < 0 ? window - 1 - step : step);
                    compute(group, level);
                    if (accuracy_.must_tell && group.sweep != 0 && is_due(group.variables.front(), level))
                        tighten(group, level);
                    for (const std::size_t variable : group.variables) hand_over(variable, level, visit);
                }
                for (std::size_t variable = 0; variable < known_.size(); ++variable)
                    if (known_[variable].last_use == n && shape_of(variable).level)
                        std::fill_n(known_[variable].rows.begin() + first, window, nullptr);
            }
    }

private:
    static constexpr std::size_t unused = std::numeric_limits<std::size_t>::max();

    struct Table {
        std::vector<Index> ids; ///< slot by slot
        std::vector<std::uint8_t> missing;
    };

    /// A variable that has no location has the one point 0.
    struct Known {
        std::vector<Index> wanted;
        SortedIds ids;
        std::vector<SharedRow> rows; ///< by level
        std::size_t last_use = unused;
        std::map<const mesh::Connectivity*, Table> tables;
        std::map<Read, std::vector<std::int32_t>> positions; ///< of what it reads, in that variable's rows
        std::set<std::size_t> tipped; ///< in a scan: the values that one level's rounding alone has made uncertain
    };

    [[nodiscard]] const Shape& shape_of(std::size_t variable) const { return program_.variables[variable].shape; }

    void settle(Known& known, const std::vector<Index>& ids) const {
        known.ids = SortedIds(ids);
        known.rows.resize(surroundings_.levels);
    }

    const Table& table_of(Known& known, const mesh::Connectivity& connectivity) const {
        const auto [entry, is_new] = known.tables.try_emplace(&connectivity);
        Table& table = entry->second;
        if (!is_new) return table;
        const Index points = known.ids.size();
        table.ids.resize(points * connectivity.slots);
        for (Index n = 0; n < points; ++n) {
            const mesh::Neighbours row = surroundings_.neighbours(connectivity, known.ids[n]);
            for (int slot = 0; slot < connectivity.slots; ++slot) table.ids[slot * points + n] = row[slot];
        }
        if (contains(table.ids, mesh::no_neighbour))
            for (const Index id : table.ids) table.missing.push_back(id == mesh::no_neighbour ? 1 : 0);
        return table;
    }

    /// Of the points that a read reaches, slot by slot.
    std::vector<Index> ids_read(Known& reader, const Read& read) const {
        if (read.through != nullptr) return table_of(reader, *read.through).ids;
        return shape_of(read.variable).location ? reader.ids.all() : std::vector<Index>(reader.ids.size());
    }

    void find_needs(std::size_t n) {
        const Group& group = program_.groups[n];
        std::vector<Index> ids;
        for (const std::size_t variable : group.variables)
            std::ranges::copy(std::exchange(known_[variable].wanted, {}), std::back_inserter(ids));
        if (ids.empty()) return;
        for (const std::size_t variable : group.variables) {
            Known& own = known_[variable];
            settle(own, ids);
            if (own.last_use == unused) own.last_use = n;
            for (const Node& node : program_.variables[variable].formula) {
                const Read read{node.read.variable, {}, node.read.through};
                if (!node.reads() || !own.positions.try_emplace(read).second) continue;
                Known& source = known_[read.variable];
                if (source.last_use == unused) source.last_use = n;
                std::ranges::remove_copy(ids_read(own, read), std::back_inserter(source.wanted), mesh::no_neighbour);
                source.rows.resize(surroundings_.levels);
            }
        }
    }

    const SharedRow& row_of(std::size_t variable, Index level) {
        const Variable& own = program_.variables[variable];
        if (!own.shape.level) level = 0;
        SharedRow& row = known_[variable].rows[level];
        if (row) return row;
        if (!own.shape.location) return row = row_of_input(own, surroundings_.input(variable, 0, {&level, 1}));
        std::vector<double> values;
        for (Index slot = 0; slot < own.shape.slot_count(); ++slot)
            std::ranges::copy(
                surroundings_.input(variable, level * own.shape.slot_count() + slot, known_[variable].ids.all()),
                std::back_inserter(values));
        return row = row_of_input(own, values);
    }

    /// The values at these positions of each slot. A missing one is 0.
    static Row picked(const Row& source, std::size_t points, std::span<const std::int32_t> positions) {
        const auto pick = [&]<class T>(const std::vector<T>& from) {
            std::vector<T> values(from.size() / points * positions.size());
            T* to = values.data();
            for (const T* slot = from.data(); slot != from.data() + from.size(); slot += points)
                for (const std::int32_t position : positions)
                    *to++ = position == SortedIds::absent ? T{} : slot[position];
            return values;
        };
        return {pick(source.values), pick(source.lacks)};
    }

    SharedRow read(Known& reader, const Read& read, Index level) {
        const Known& source = known_[read.variable];
        const std::size_t points = reader.ids.size();
        const std::size_t slots = read.through == nullptr ? 1 : read.through->slots;
        if (level < 0 || level >= surroundings_.levels)
            return std::make_shared<const Row>(Row{std::vector<Exact>(points), std::vector<std::uint8_t>(points, 1)});
        if (source.ids.size() == 0) return std::make_shared<const Row>(Row{std::vector<Exact>(slots * points), {}});
        const SharedRow& row = row_of(read.variable, level);
        if (read.through == nullptr && source.ids.size() == reader.ids.size()) return row;
        auto& positions = reader.positions.at({read.variable, {}, read.through});
        if (positions.empty())
            for (const Index id : ids_read(reader, read)) positions.push_back(source.ids.find(id));
        return std::make_shared<const Row>(picked(*row, source.ids.size(), positions));
    }

    /// A level outside the column counts as the nearest within it.
    SharedRow read_at(Known& reader, const Read& source, const Row& levels) {
        std::map<Index, SharedRow> rows;
        const std::size_t points = reader.ids.size();
        const std::size_t slots = source.through == nullptr ? 1 : source.through->slots;
        Row row{std::vector<Exact>(std::max(levels.values.size(), points * slots)), {}};
        if (!levels.lacks.empty()) row.lacks.resize(row.values.size());
        for (std::size_t n = 0; n < row.values.size(); ++n) {
            const Exact wanted = levels.values[n % levels.values.size()];
            const auto last = static_cast<double>(surroundings_.levels - 1);
            const auto level = static_cast<Index>(wanted.value > 0 ? std::min(wanted.value, last) : 0);
            SharedRow& on_level = rows[level];
            if (!on_level) on_level = read(reader, source, level);
            row.values[n] = on_level->values[n % on_level->values.size()];
            if (wanted.terms != 0) row.values[n].terms = std::numeric_limits<double>::max();
            if (!levels.lacks.empty()) row.lacks[n] = levels.lacks[n % levels.lacks.size()];
        }
        return std::make_shared<const Row>(std::move(row));
    }

    SharedRow leaf(Known& own, const Node& node, Index level) {
        Row row{std::vector<Exact>(own.ids.size()), {}};
        const auto missing =
            node.op == Op::has ? table_of(own, *node.read.through).missing : std::vector<std::uint8_t>{};
        for (Index n = 0; n < own.ids.size(); ++n)
            row.values[n] = node.op == Op::id ? Exact(static_cast<double>(own.ids[n]))
                            : node.op == Op::has
                                ? Exact(1, 0)
                                : Exact(static_cast<double>(node.op == Op::level ? level : surroundings_.levels), 0);
        for (std::size_t n = 0; n < missing.size(); ++n)
            if (missing[n] != 0) row.values[n % row.values.size()].value = 0;
        return std::make_shared<const Row>(std::move(row));
    }

    [[nodiscard]] bool is_due(std::size_t variable, Index level) const {
        return known_[variable].ids.size() > 0 && (level == 0 || shape_of(variable).level);
    }

    void compute(const Group& group, Index level) {
        for (const std::size_t variable : group.variables) {
            if (!is_due(variable, level)) continue;
            Known& own = known_[variable];
            const Points points{
                static_cast<std::size_t>(own.ids.size()),
                [&](const Node& node, const Row* operand) {
                    if (operand != nullptr) return read_at(own, node.read, *operand);
                    return node.reads() ? read(own, node.read, level + node.read.levels_on()) : leaf(own, node, level);
                },
                [&](const mesh::Connectivity& slots) { return std::span(table_of(own, slots).missing); }};
            own.rows[level] = evaluate(program_.variables[variable].formula, points, accuracy_);
        }
    }

    static double largest(const Row& row, double Exact::*part = &Exact::value) {
        double most = 0;
        for (const Exact& exact : row.values) most = std::max(most, std::abs(exact.*part));
        return most;
    }

    /// By variable of a scan, the terms that the error of a row from another level gives it, found by moving that row.
    std::vector<std::vector<double>> passed_on(const Group& group, Index level, SharedRow& carried, const Row& loose,
                                               const std::vector<Row>& unmoved) {
        std::vector<std::vector<double>> terms(unmoved.size());
        const SharedRow kept = carried;
        const double small = largest(loose) / 100; // the ends of a wider range tell nothing of its inside
        for (const double sign : {-1, 1}) {
            Row moved = *kept;
            for (std::size_t n = 0; n < moved.values.size(); ++n)
                moved.values[n].value += sign * accuracy_.tolerance * loose.values[n].terms;
            carried = std::make_shared<const Row>(std::move(moved));
            compute(group, level);
            for (std::size_t own = 0; own < unmoved.size(); ++own) {
                const auto& values = known_[group.variables[own]].rows[level]->values;
                terms[own].resize(values.size());
                for (std::size_t n = 0; n < values.size(); ++n) {
                    const double by = std::abs(values[n].value - unmoved[own].values[n].value) / accuracy_.tolerance;
                    const bool tells =
                        !std::isnan(by) && accuracy_.tolerance * loose.values[n % loose.values.size()].terms <= small;
                    terms[own][n] = tells ? std::max(terms[own][n], by) : HUGE_VAL;
                }
            }
        }
        carried = kept;
        return terms;
    }

    /// In y + c * (x - y), the errors of y partly cancel. Its terms know nothing of that, and would grow from level to
    /// level until any result passes. So where they have grown, this measures what a level really passes on.
    void tighten(const Group& group, Index level) {
        const auto rows = [&] {
            std::vector<Row> all;
            for (const std::size_t variable : group.variables) all.push_back(*known_[variable].rows[level]);
            return all;
        };
        if (std::ranges::none_of(group.variables, [&](std::size_t variable) {
                const SharedRow& row = known_[variable].rows[level];
                return largest(*row, &Exact::terms) > 8 * largest(*row);
            }))
            return;
        std::vector<Row> loose = rows();
        std::map<SharedRow*, SharedRow> carried;
        for (const std::size_t variable : group.variables)
            for (const Node& node : program_.variables[variable].formula)
                if (const Index other = level + node.read.levels_on(); node.reads() && other != level && other >= 0 &&
                                                                       other < surroundings_.levels &&
                                                                       contains(group.variables, node.read.variable))
                    carried[&known_[node.read.variable].rows[other]] = known_[node.read.variable].rows[other];
        for (const auto& [place, row] : carried) {
            Row fresh = *row;
            for (Exact& exact : fresh.values) exact.terms = std::min(exact.terms, std::abs(exact.value));
            *place = std::make_shared<const Row>(std::move(fresh));
        }
        compute(group, level);
        const std::vector<Row> local = rows();
        std::vector<Row> tight = local;
        for (const auto& [place, row] : carried) {
            const auto terms = passed_on(group, level, *place, *row, local);
            for (std::size_t own = 0; own < tight.size(); ++own)
                for (std::size_t n = 0; n < terms[own].size(); ++n) tight[own].values[n].terms += terms[own][n];
        }
        for (const auto& [place, row] : carried) *place = row;

        for (std::size_t own = 0; own < loose.size(); ++own) {
            Known& known = known_[group.variables[own]];
            const double of_the_size = largest(loose[own]) / accuracy_.tolerance;
            std::size_t lost = 0;
            for (std::size_t n = 0; n < loose[own].values.size(); ++n) {
                double& terms = loose[own].values[n].terms;
                terms = std::min(terms, tight[own].values[n].terms);
                if (local[own].values[n].terms > of_the_size / 100) known.tipped.insert(n);
                if (terms > of_the_size / 10 && !known.tipped.contains(n)) ++lost;
            }
            if (const std::size_t variable = group.variables[own]; 2 * lost > loose[own].values.size())
                throw program_.error_at(program_.variables[variable].at,
                                        fmt::format("rounding errors may grow so fast in this scan that {} cannot be "
                                                    "verified on level {}. Use fewer levels, or a higher precision",
                                                    program_.label(variable), level));
            known.rows[level] = std::make_shared<const Row>(std::move(loose[own]));
        }
    }

    void hand_over(std::size_t variable, Index level,
                   const std::function<void(std::size_t, Index, const Row&)>& visit) {
        if (!is_due(variable, level)) return;
        const Known& own = known_[variable];
        const Row& row = *own.rows[level];
        if (accuracy_.must_tell && program_.variables[variable].is_short && largest(row) > limits::whole_number)
            throw program_.error_at(program_.variables[variable].at,
                                    fmt::format("{} comes to {}, but an integer is at most {}. Leave out 'integer'",
                                                program_.label(variable), largest(row), limits::whole_number));
        if (!contains(outputs_, variable)) return;
        if (own.ids.size() == std::ssize(ids_)) return visit(variable, level, row);
        std::vector<std::int32_t> positions;
        for (const Index id : ids_) positions.push_back(own.ids.find(id));
        visit(variable, level, picked(row, own.ids.size(), positions));
    }

    const Program& program_;
    const Surroundings& surroundings_;
    const Accuracy& accuracy_;
    std::span<const std::size_t> outputs_;
    std::span<const Index> ids_;
    std::vector<Known> known_;
};

} // namespace

void interpret(const Program& program, std::span<const std::size_t> outputs, std::span<const Index> ids,
               const Surroundings& surroundings, const Accuracy& accuracy,
               const std::function<void(std::size_t output, Index level, const Row&)>& visit) {
    Interpreter(program, outputs, ids, surroundings, accuracy).run(visit);
}

bool knows_levels(const Program& program) {
    return std::ranges::any_of(program.variables, [](const Variable& variable) {
        return std::ranges::any_of(variable.formula, [](const Node& node) {
            return node.op == Op::level || node.op == Op::levels || node.op == Op::read_at_level ||
                   node.read.levels_on() != 0;
        });
    });
}

bool may_be_missing(const mesh::Connectivity& connectivity, int slot, mesh::Gaps gaps) {
    const int always_there = connectivity == mesh::e2c2v ? 2 : connectivity.around != nullptr ? 1 : 0;
    return slot >= always_there && connectivity.has_gaps(gaps);
}

std::vector<bool> may_lack(const Program& program, mesh::Gaps gaps, bool levels_end) {
    std::vector<bool> lacking(program.variables.size());
    const auto lacks = [&](const Node& node) {
        if (node.reads()) return lacking[node.read.variable] || (levels_end && node.read.levels_on() != 0);
        if (node.op == Op::only_where) return levels_end || gaps != mesh::Gaps::none;
        return (node.op == Op::slot || node.op == Op::least || node.op == Op::greatest) &&
               may_be_missing(*node.read.through, static_cast<int>(node.number), gaps);
    };
    for (const Group& group : program.groups) {
        const bool any = std::ranges::any_of(group.variables, [&](std::size_t variable) {
            return std::ranges::any_of(program.variables[variable].formula, lacks);
        });
        for (const std::size_t variable : group.variables) lacking[variable] = any;
    }
    return lacking;
}

} // namespace torusbench::language
