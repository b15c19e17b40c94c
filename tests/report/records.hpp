#pragma once

#include "core/record.hpp"

#include <iterator>
#include <sstream>
#include <vector>

// Made-up records, with times chosen so that each ratio can be checked by eye.

namespace torusbench::testing {

/// Two ranks with 8 samples each, spread 1% around `loaded` and `solo`.
inline CaseRecord made_up_case(const std::string& variant, const Lineage& lineage, double loaded, double solo,
                               const Values& parameters = {}) {
    const auto around = [](double seconds) {
        return std::vector{0.99 * seconds, seconds, seconds, seconds, seconds, seconds, seconds, 1.01 * seconds};
    };
    CaseRecord record;
    record.measured = {{"nabla4", {}, Mode::partition, 80, Precision::all_double, 1, ""}, variant, parameters};
    record.grid = "torus:240x120";
    record.lineage = lineage;
    record.active = 2;
    record.moves = {Move::load, Move::store};
    for (const int rank : {0, 1})
        record.ranks.push_back({rank, {1'000'000, 15'000'000, 5'000'000, 21'000'000}, around(loaded)});
    record.solo_samples = around(solo);
    record.limit = {{{"stores", "streaming"}}, 40'000'000, {1e-3, 1e-3, 1e-3, 8}};
    return record;
}

/// Layout gains 3, tuning 2 and strides 1.25. Alone, strides tie in the plain pair and lose in the tuned one.
inline std::vector<CaseRecord> made_up_group() {
    return {made_up_case("unstructured-nproma", {"", "", "", "ICON today"}, 15e-3, 10e-3),
            made_up_case("unstructured-kfirst", {"", "unstructured-nproma", "layout"}, 5e-3, 4e-3),
            made_up_case("structured-kfirst", {"unstructured-kfirst", "unstructured-kfirst", "strides"}, 5e-3, 4e-3),
            made_up_case("unstructured-kfirst-simd", {"", "unstructured-kfirst", "tuning"}, 2.5e-3, 1e-3),
            made_up_case("structured-kfirst-simd", {"unstructured-kfirst-simd", "unstructured-kfirst-simd", "strides"},
                         2e-3, 2e-3)};
}

/// With one space for any run of blanks.
inline std::string in_one_line(const std::string& text) {
    std::istringstream words(text);
    return join({std::istream_iterator<std::string>(words), {}}, " ");
}

inline RunRecord made_up_run() {
    RunRecord run;
    run.command = {"bench_mpi"};
    for (const int core : {0, 1})
        run.places.push_back(
            {0, "host", std::to_string(core), {core}, {0}, {0}, {1, 2, 2, 1, 2, 1 << 15, 1 << 20, 1 << 25}});
    return run;
}

} // namespace torusbench::testing
