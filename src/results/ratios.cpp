#include "results/ratios.hpp"

#include "base/index.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace torusbench::results {
namespace {

/// By paired ratios, which drift cannot turn around as it can medians. They may go in a circle, so the passes are few.
template <class Speed>
std::size_t unbeaten_among(const std::vector<std::size_t>& rivals, Speed speed) {
    std::size_t leader = rivals.front();
    for (int pass = 0; pass < 3; ++pass) {
        const std::size_t before = leader;
        for (const std::size_t rival : rivals)
            if (rival != leader && speed(rival, leader) > 1) leader = rival;
        if (leader == before) break;
    }
    return leader;
}

class Judge {
public:
    explicit Judge(GroupRecords group) : group_(group) {
        for (const CaseRecord& record : group) loaded_.push_back(record.loaded.all());
    }

    [[nodiscard]] Comparison compare(std::size_t own, std::size_t other, double comparisons = 1) const {
        if (own == other) return {{{1, 1, 1, group_[own].seconds().rounds}, Verdict::equal}, other};
        return {speed_of(loaded_[own], loaded_[other], {.comparisons = comparisons}), other};
    }

    template <class Condition>
    [[nodiscard]] std::optional<std::size_t> fastest(Condition condition) const {
        std::vector<std::size_t> rivals;
        for (std::size_t n = 0; n < group_.size(); ++n)
            if (condition(group_[n])) rivals.push_back(n);
        if (rivals.empty()) return std::nullopt;
        return unbeaten_among(rivals, [&](std::size_t own, std::size_t other) { return compare(own, other).value; });
    }

    /// Against the fastest of the cases that meet the condition and agree with it.
    template <class Condition>
    [[nodiscard]] std::optional<Comparison> against_relative(std::size_t own, Condition condition) const {
        const auto other = fastest([&](const CaseRecord& any) { return condition(any) && agree(group_[own], any); });
        return other ? std::optional(compare(own, *other)) : std::nullopt;
    }

    /// Against the case that it would be after this change, if that is another one.
    template <class Change>
    [[nodiscard]] std::optional<Comparison> against_changed(std::size_t own, Change change) const {
        Case twin = group_[own].measured;
        change(twin);
        const auto other = fastest([&](const CaseRecord& any) {
            return any.measured.variant == twin.variant && any.measured.halo == twin.halo &&
                   any.measured.parameters == twin.parameters;
        });
        return other && *other != own ? std::optional(compare(own, *other)) : std::nullopt;
    }

    [[nodiscard]] Ratios ratios_but_the_fastest(std::size_t own) const {
        const CaseRecord& record = group_[own];
        const auto is = [](const std::string& variant) {
            return [&](const CaseRecord& any) { return any.measured.variant == variant; };
        };
        Ratios ratios;
        ratios.speedup = against_relative(own, is(record.lineage.baseline));
        if (ratios.speedup && !record.solo.empty() && !group_[ratios.speedup->against].solo.empty())
            ratios.solo_speedup = speed_of(record.solo, group_[ratios.speedup->against].solo);
        ratios.versus_parent = against_relative(own, is(record.lineage.parent));
        if (record.lineage.stands_for.empty())
            ratios.versus_production =
                against_relative(own, [](const CaseRecord& any) { return !any.lineage.stands_for.empty(); });
        if (record.measured.times_halo())
            ratios.versus_icon_halo = against_changed(own, [](Case& twin) {
                if (twin.variant == twin.halo) twin.variant = icon_halo;
                twin.halo = icon_halo;
            });
        ratios.versus_exchanging =
            against_changed(own, [](Case& twin) { twin.parameters[recompute_parameter] = Index{0}; });
        if (!record.solo.empty() && record.active > 1) ratios.slowdown = speed_of(record.rank0, record.solo).of_times();
        if (record.limit.measured() && record.traffic().bytes() > 0)
            ratios.limit_fraction = speed_of({{}, record.traffic().bytes(), record.loaded.shared}, record.limit);
        return ratios;
    }

private:
    GroupRecords group_;
    std::vector<Series> loaded_;
};

bool is_compared_with(const Ratios& ratios, std::size_t other) {
    return std::ranges::any_of(std::array{ratios.speedup, ratios.versus_parent, ratios.versus_production,
                                          ratios.versus_icon_halo, ratios.versus_exchanging},
                               [&](const auto& comparison) { return comparison && comparison->against == other; });
}

} // namespace

void compare_cases(std::span<CaseRecord> group) {
    const Judge judge(group);
    const bool any_exchanges = std::ranges::any_of(group, &Case::times_halo, &CaseRecord::measured);
    const auto is_rival = [&](const CaseRecord& record) { return record.measured.times_halo() == any_exchanges; };
    const auto fastest = judge.fastest(is_rival);
    if (!fastest) return;
    for (std::size_t n = 0; n < group.size(); ++n) group[n].ratios = judge.ratios_but_the_fastest(n);

    // Any two rivals could have come out as the first and the last. Relatives are compared whoever wins, and must get
    // the verdict that they have as such.
    const auto rivals = static_cast<double>(std::ranges::count_if(group, is_rival));
    const double pairs = std::max(1.0, rivals * (rivals - 1) / 2);
    for (std::size_t n = 0; n < group.size(); ++n) {
        const bool related = is_compared_with(group[n].ratios, *fastest) || is_compared_with(group[*fastest].ratios, n);
        group[n].ratios.versus_fastest = judge.compare(n, *fastest, related ? 1 : pairs);
    }
}

Ratio speed_of(const LimitRecord& own, const LimitRecord& other) {
    return speed_of(own.samples, other.samples,
                    {.work = static_cast<double>(own.bytes) / static_cast<double>(other.bytes)});
}

std::size_t fastest_of(std::span<const LimitRecord> loops) {
    std::vector<std::size_t> all(loops.size());
    std::iota(all.begin(), all.end(), 0);
    return unbeaten_among(all,
                          [&](std::size_t own, std::size_t other) { return speed_of(loops[own], loops[other]).value; });
}

bool competes(const CaseRecord& record, GroupRecords group) {
    return record.measured.times_halo() == group[fastest_of(group)].measured.times_halo();
}

std::size_t fastest_of(GroupRecords group) { return versus_fastest(group.front()).against; }

std::vector<std::size_t> steps_to_fastest(GroupRecords group) {
    std::size_t step = fastest_of(group);
    const auto& production = group[step].ratios.versus_production;
    std::vector<std::size_t> steps;
    while (production && step != production->against) {
        const auto& parent = group[step].ratios.versus_parent;
        if (!parent) return {};
        steps.insert(steps.begin(), step);
        step = parent->against;
    }
    return steps;
}

std::vector<std::size_t> best_of_each_way(GroupRecords group) {
    std::vector<std::size_t> bests;
    for (const char* way : {keep_layout, convert_layout, change_layout}) {
        std::optional<std::size_t> best;
        const auto standing = [&](std::size_t n) {
            return std::pair(n == fastest_of(group), versus_fastest(group[n]).value);
        };
        for (std::size_t n = 0; n < group.size(); ++n)
            if (group[n].way() == way && group[n].ratios.versus_production && competes(group[n], group) &&
                (!best || standing(n) > standing(*best)))
                best = n;
        if (best) bests.push_back(*best);
    }
    return bests;
}

std::string proviso_of(const CaseRecord& record, GroupRecords group) {
    const auto& gain = record.ratios.versus_production;
    return gain && record.way() != keep_layout && record.way() != convert_layout ? group[gain->against].lineage.proviso
                                                                                 : "";
}

bool agree(const CaseRecord& one, const CaseRecord& other) {
    const Values& own = one.measured.parameters;
    return one.measured.halo == other.measured.halo &&
           std::ranges::all_of(other.measured.parameters, [&](const auto& pair) {
               return !own.contains(pair.first) || own.at(pair.first) == pair.second ||
                      (contains(one.automatic, pair.first) && contains(other.automatic, pair.first));
           });
}

} // namespace torusbench::results
