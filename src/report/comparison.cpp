#include "report/comparison.hpp"

#include "core/contains.hpp"

#include <algorithm>

namespace torusbench {
namespace {

template <class Condition>
const CaseRecord* fastest(GroupRecords group, Condition condition) {
    const CaseRecord* best = nullptr;
    for (const CaseRecord& record : group)
        if (condition(record) && (best == nullptr || record.seconds().value < best->seconds().value)) best = &record;
    return best;
}

/// In the halo strategy and the parameters that both have. `auto` agrees with `auto`, whatever it came to.
bool agree(const CaseRecord& a, const CaseRecord& b) {
    const auto is_automatic = [](const CaseRecord& record, const std::string& name) {
        return contains(record.automatic, name);
    };
    const Values& own = a.measured.parameters;
    return a.measured.halo == b.measured.halo && std::ranges::all_of(b.measured.parameters, [&](const auto& pair) {
               return !own.contains(pair.first) || own.at(pair.first) == pair.second ||
                      (is_automatic(a, pair.first) && is_automatic(b, pair.first));
           });
}

/// The fastest case of `variant` that agrees with `record`.
const CaseRecord* relative(const CaseRecord& record, const std::string& variant, GroupRecords group) {
    return fastest(group,
                   [&](const CaseRecord& other) { return other.measured.variant == variant && agree(record, other); });
}

} // namespace

std::optional<Speedup> speedup_of(const CaseRecord& record, GroupRecords group) {
    const CaseRecord* baseline = relative(record, record.lineage.baseline, group);
    if (baseline == nullptr) return std::nullopt;
    Speedup speedup{baseline, std::nullopt, ratio_of(baseline->rank0_seconds(), record.rank0_seconds())};
    const auto own_solo = record.solo_seconds();
    const auto baseline_solo = baseline->solo_seconds();
    if (own_solo && baseline_solo) speedup.solo = ratio_of(*baseline_solo, *own_solo);
    return speedup;
}

bool competes(const CaseRecord& record, GroupRecords group) {
    return record.measured.times_halo() || std::ranges::none_of(group, &Case::times_halo, &CaseRecord::measured);
}

std::vector<const CaseRecord*> strategy_ranking(GroupRecords group) {
    const Case& best = gain_of(group).best->measured;
    std::vector<const CaseRecord*> ranking;
    for (const CaseRecord& record : group) {
        const Case& own = record.measured;
        const bool same_variant = own.variant == best.variant || own.variant == own.halo;
        if (own.times_halo() && same_variant && own.parameters == best.parameters) ranking.push_back(&record);
    }
    std::ranges::stable_sort(ranking, {}, [](const CaseRecord* record) { return record->seconds().value; });
    return ranking;
}

Gain gain_of(GroupRecords group) {
    Gain gain;
    gain.best = fastest(group, [&](const CaseRecord& record) { return competes(record, group); });
    gain.production = fastest(group, [&](const CaseRecord& record) {
        return !record.lineage.stands_for.empty() && agree(*gain.best, record);
    });
    if (gain.production == nullptr) return gain;
    gain.total = ratio_of(gain.production->seconds(), gain.best->seconds());
    for (const CaseRecord* record = gain.best; record != gain.production;) {
        const CaseRecord* parent = relative(*record, record->lineage.parent, group);
        if (parent == nullptr) {
            gain.steps.clear();
            break;
        }
        gain.steps.insert(gain.steps.begin(), {record->lineage.change, ratio_of(parent->seconds(), record->seconds()),
                                               changed_only_in(*parent, *record)});
        record = parent;
    }
    return gain;
}

Values changed_only_in(const CaseRecord& own, const CaseRecord& beside) {
    Values changed;
    for (const std::string& name : own.measured.changed) {
        const Value& value = own.measured.parameters.at(name);
        const Values& theirs = beside.measured.parameters;
        if (!theirs.contains(name) || theirs.at(name) != value) changed[name] = value;
    }
    return changed;
}

Values distinguishing_parameters(const CaseRecord& record, GroupRecords group) {
    Values differing;
    for (const CaseRecord& other : group) {
        differing.merge(changed_only_in(record, other));
        if (other.measured.variant != record.measured.variant) continue;
        if (other.measured.halo != record.measured.halo) differing["halo"] = record.measured.halo;
        for (const auto& [name, value] : record.measured.parameters)
            if (other.measured.parameters.at(name) != value) differing[name] = value;
    }
    return differing;
}

bool sweeps_one_variant(GroupRecords group) {
    return group.size() > 1 && std::ranges::all_of(group, [&](const CaseRecord& record) {
               return record.measured.variant == group.front().measured.variant;
           });
}

void add_case_row(std::vector<Names>& rows, const CaseRecord& record, GroupRecords group, Names cells,
                  const std::string& indent) {
    constexpr std::size_t room = 26;
    const std::string parameters = to_text(distinguishing_parameters(record, group));
    const bool parameters_suffice = sweeps_one_variant(group) && !parameters.empty() && parameters.size() <= room;
    cells.insert(cells.begin(), indent + (parameters_suffice ? parameters : record.measured.variant));
    rows.push_back(std::move(cells));
    if (!parameters_suffice && !parameters.empty()) rows.push_back({indent + "  " + parameters});
}

} // namespace torusbench
