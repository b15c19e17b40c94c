#include "results/misses.hpp"
#include "results/tables.hpp"
#include "results/terminal.hpp"

#include <fmt/format.h>

namespace torusbench::results {
namespace {

/// Of the compulsory bytes. Fewer misses are not worth an account.
constexpr double least_traffic = 0.02;

double traffic_of(const CaseRecord& record, double misses) {
    return misses * cache_line / static_cast<double>(std::max<Bytes>(record.traffic().bytes(), 1));
}

bool misses_l3(const CaseRecord& record) { return traffic_of(record, record.counters.back().total()) >= least_traffic; }

std::string share_text(double part, double whole) { return fmt::format("{:.0f}%", 100 * part / whole); }

/// The most first.
std::vector<ArrayMisses> l3_arrays(const CaseRecord& record) {
    std::vector<ArrayMisses> arrays = record.counters.back().by_array;
    std::ranges::stable_sort(arrays, std::greater{}, &ArrayMisses::total);
    return arrays;
}

std::string refetch_sentences(GroupRecords group) {
    constexpr double least_share = 0.05;
    constexpr double least_times = 1.5;
    std::string text;
    for (const CaseRecord& record : group) {
        const auto levels = static_cast<double>(record.measured.problem.levels);
        const double all = record.counters.back().total();
        Names clauses;
        for (const ArrayMisses& array : misses_l3(record) ? l3_arrays(record) : std::vector<ArrayMisses>{}) {
            const double times = array.total() / array.lines;
            if (times < least_times || array.total() < least_share * all || clauses.size() == 3) continue;
            const std::string how = levels > 1 && std::abs(times / levels - 1) < 0.1
                                        ? "fetched again on every level"
                                        : fmt::format("moved {:.1f} times in a call", times);
            clauses.push_back(fmt::format("{} {} {}: {} of the misses", array.name,
                                          array.name == "coefficients" ? "are" : "is", how,
                                          share_text(array.total(), all)));
        }
        if (!clauses.empty()) text += wrapped(fmt::format("In {}, {}.", label_of(record, group), join(clauses, "; ")));
    }
    return text;
}

std::string crowd_sentence(GroupRecords group) {
    const CaseRecord& worst = *std::ranges::max_element(group, {}, [](const CaseRecord& record) {
        return record.counters.back().total() - record.counters.back().solo().value();
    });
    const CounterRecord& l3 = worst.counters.back();
    if (worst.active == 1) return {};
    if (traffic_of(worst, l3.total() - l3.solo().value()) < least_traffic)
        return wrapped(fmt::format("Among {} ranks, no case misses the L3 much more than it does alone.", worst.active),
                       0);
    const ArrayMisses& most = *std::ranges::max_element(l3.by_array, {}, &ArrayMisses::other_ranks);
    return wrapped(fmt::format("Among {}, {} loses {}. Its traffic from memory rises from {:.2f} to {:.2f} times its "
                               "compulsory bytes, and {} of the rise is in {}.",
                               counted(worst.active, "rank"), label_of(worst, group),
                               group.size() > 1 ? "the most" : "room in the L3", traffic_of(worst, l3.solo().value()),
                               traffic_of(worst, l3.total()),
                               share_text(most.other_ranks, l3.total() - l3.solo().value()), most.name),
                   0);
}

std::string level_table(GroupRecords group) {
    std::vector<Names> rows{{"variant", "L1", "L2", "L3", "L3 alone", "traffic", "traffic alone"}};
    for (const CaseRecord& record : group) {
        const double solo = record.counters.back().solo().value();
        Names cells;
        for (const CounterRecord& counter : record.counters) cells.push_back(per_point(record, counter));
        cells.push_back(three_digits(record.per_point(solo)));
        for (const double misses : {record.counters.back().total(), solo})
            cells.push_back(fmt::format("{:.2f}x", traffic_of(record, misses)));
        add_case_row(rows, record, group, cells);
    }
    return titled("Simulated misses per point, and the traffic from memory over the compulsory bytes:", rows);
}

/// Each case's largest, as far as a line holds them.
std::string array_table(GroupRecords group) {
    constexpr std::size_t room = 66;
    std::vector<Names> rows;
    for (const CaseRecord& record : group) {
        const double all = record.counters.back().total();
        Names shown;
        for (const ArrayMisses& array : misses_l3(record) ? l3_arrays(record) : std::vector<ArrayMisses>{}) {
            const std::string next = array.name + " " + share_text(array.total(), all);
            if (!shown.empty() && (array.total() < 0.01 * all || join(shown).size() + 2 + next.size() > room)) break;
            shown.push_back(next);
        }
        if (!shown.empty()) add_case_row(rows, record, group, {join(shown)});
    }
    return rows.empty() ? ""
                        : "\nThe arrays with the largest shares of the L3's simulated misses:\n" + aligned(rows, "<<");
}

} // namespace

std::string simulated_report(GroupRecords group) {
    const std::string sentences = crowd_sentence(group) + refetch_sentences(group);
    return (sentences.empty() ? "" : "\n" + sentences) + level_table(group) + array_table(group);
}

} // namespace torusbench::results
