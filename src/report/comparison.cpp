#include "report/comparison.hpp"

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

/// The fastest case of `variant` that agrees with `record` in the parameters that both have.
const CaseRecord* relative(const CaseRecord& record, const std::string& variant, GroupRecords group) {
    const Values& own = record.measured.parameters;
    return fastest(group, [&](const CaseRecord& other) {
        return other.measured.variant == variant &&
               std::ranges::all_of(other.measured.parameters, [&](const auto& pair) {
                   return !own.contains(pair.first) || own.at(pair.first) == pair.second;
               });
    });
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

Gain gain_of(GroupRecords group) {
    Gain gain;
    gain.best = &*std::ranges::min_element(group, {}, [](const CaseRecord& record) { return record.seconds().value; });
    gain.production = fastest(group, [](const CaseRecord& record) { return !record.lineage.stands_for.empty(); });
    if (gain.production == nullptr) return gain;
    gain.total = ratio_of(gain.production->seconds(), gain.best->seconds());
    for (const CaseRecord* record = gain.best; record != gain.production;) {
        const CaseRecord* parent = relative(*record, record->lineage.parent, group);
        if (parent == nullptr) {
            gain.steps.clear();
            break;
        }
        gain.steps.insert(gain.steps.begin(), {record->lineage.change, ratio_of(parent->seconds(), record->seconds())});
        record = parent;
    }
    return gain;
}

Values distinguishing_parameters(const CaseRecord& record, GroupRecords group) {
    Values differing;
    for (const CaseRecord& other : group)
        if (other.measured.variant == record.measured.variant)
            for (const auto& [name, value] : record.measured.parameters)
                if (other.measured.parameters.at(name) != value) differing[name] = value;
    return differing;
}

} // namespace torusbench
