#include "records.hpp"
#include "results/summary.hpp"
#include "results/tables.hpp"
#include "results/terminal.hpp"
#include "support/catch.hpp"

#include <sstream>

namespace torusbench::testing {

namespace {

std::string report_of(const std::vector<CaseRecord>& group) {
    return in_one_line(group_report(compared(group), made_up_run()));
}

} // namespace

TEST_CASE("the answer comes first, in words") {
    CHECK_THAT(
        report_of(made_up_group()),
        mentions("warm cache The fastest is structured-kfirst-simd. It is 7.50x (7.50-7.50) as fast as ICON today "
                 "(unstructured-nproma), if it is Tuesday. The gain comes from layout (3.00x), tuning (2.00x) and "
                 "strides (1.25x). Like for like, the variant with strides is faster in 1 of 2 pairs and equal in 1."));
}

TEST_CASE("each pair is judged under load and alone") {
    CHECK_THAT(report_of(made_up_group()),
               mentions("structured-kfirst equal, 1.00x (1.00-1.00) equal, 1.00x") &&
                   mentions("structured-kfirst-simd faster, 1.25x (1.25-1.25) slower, 0.50x (0.50-0.50)"));
}

TEST_CASE("no lead and no source of the gain is claimed while it is undecided") {
    auto group = made_up_group();
    wobble(group.back().loaded.shared, 1.5);
    CHECK_THAT(
        report_of(group),
        mentions("structured-kfirst-simd leads, but the samples do not tell it from unstructured-kfirst-simd.") &&
            mentions("from layout (3.00x) and tuning (2.00x).") && mentions("strides undecided, 1.25x"));
}

TEST_CASE("when a table variant is the fastest, the steps say what strides would give") {
    auto group = made_up_group();
    group.back() = made_up_case("structured-kfirst-simd", group.back().lineage, 5e-3, 5e-3);
    CHECK_THAT(report_of(group), mentions("strides slower, 0.50x (0.50-0.50) not used"));
}

TEST_CASE("a gain is not split when a variant in between was not measured") {
    const auto all = made_up_group();
    CHECK_THAT(report_of({all.front(), all.back()}),
               mentions("It is 7.50x") && !mentions("comes from") && mentions("also run unstructured-kfirst-simd"));
}

TEST_CASE("what is to be said against a verdict stands beside it, and in a warning") {
    auto group = made_up_group();
    for (Sample& sample : group[2].loaded.shared) sample.preempted = true;
    for (Sample& sample : group[4].loaded.shared) sample.moment.batch = 1;
    CHECK_THAT(report_of(group),
               mentions("undecided, 1.00x (1.00-1.00), preempted") && mentions("faster, 1.25x (1.25-1.25), unpaired"));
    Doubts doubts;
    doubts.add(made_up_group());
    CHECK(doubts.warnings().empty());
    doubts.add(compared(group));
    Names codes;
    for (const Warning& warning : doubts.warnings()) codes.push_back(warning.code);
    CHECK(codes == Names{"noisy", "preempted", "unpaired"});
}

TEST_CASE("strategies are ranked by the whole call, and a case without exchanges cannot win") {
    std::vector<CaseRecord> group;
    for (const auto& [halo, seconds] : {std::pair{"none", 1.0}, {"isend", 4.0}, {"rma", 2.01}, {"shared", 2.0}}) {
        group.push_back(made_up_case("fused", {}, seconds, seconds));
        group.back().measured.halo = halo;
    }
    CHECK_THAT(report_of(group), mentions("not ranked") && !mentions("fastest"));
    for (CaseRecord& record : group)
        for (RankRecord& rank : record.ranks) rank.phases = {{"exchange", true, {}, {.messages = 1}}};
    CHECK_THAT(report_of(group),
               mentions("the whole call of fused: strategy against the fastest shared the fastest rma equal, 1.00x") &&
                   mentions("isend slower, 0.50x") && mentions("The fastest is halo=shared. halo=rma is equal to it"));

    for (CaseRecord& record : group) record.measured.parameters["overlap"] = Index{1};
    group[0].measured.parameters["overlap"] = Index{0};
    CHECK_THAT(report_of(group), mentions("the whole call of fused with overlap=1:"));
}

TEST_CASE("phases are shown as shares, exchanges by their parts, and overlap by what it hid") {
    std::vector group{made_up_case("unstructured-kfirst-simd", {}, 1, 1)};
    CHECK(phase_tables(group).empty());
    group[0].measured.halo = "isend";
    const Phase exchange{"exchange", true, {0, 1e-6, 2e-6, 3e-6, 4e-6}, {3, 1, 1024, 2048, 8}};
    for (RankRecord& rank : group[0].ranks) rank.phases = {exchange, {"nabla4", false, {80e-6}}, exchange};
    group[0].overlap = {{5e-6, -2e-6, 8e-6, 8}, 20e-6};
    CHECK_THAT(in_one_line(phase_tables(group)),
               mentions("exchange nabla4 exchange unstructured-kfirst-simd 10% 80% 10%") &&
                   mentions("simd 2.00 4.00 6.00 8.00 12 4.0 KiB 8.0 KiB 32 B") &&
                   mentions("simd 20.0 5.00 25% -10% to 40%"));
}

TEST_CASE("a row holds the figures that its samples give") {
    CHECK_THAT(report_of(made_up_group()),
               mentions("unstructured-kfirst-simd 0.80x slower 2.50 2.49-2.51 2.50 16.0 40% 2.50x") &&
                   mentions("19.1 MiB, 1.2 times its 16.0 MiB share of the L3") && !mentions("not known"));
}

TEST_CASE("a column without any figure is left out") {
    CaseRecord record = made_up_case("alone", {}, 1, 1);
    record.solo.clear();
    CHECK_THAT(report_of({record}), mentions("variant s 95% interval ns/point GB/s limit alone 1.00"));
}

TEST_CASE("rounding does not make an interval seem to hold 1") {
    CHECK(with_interval({1.05, 1.002, 1.1, 9}) == "1.05x (1.002-1.100)");
    CHECK(with_interval({1.05, 0.998, 1.1, 9}) == "1.05x (1.00-1.10)");
}

TEST_CASE("a sweep of one variant names it once, and has one row a case") {
    const std::vector group{made_up_case("blocked", {}, 2e-3, 1e-3, {{"nproma", Index{8}}}),
                            made_up_case("blocked", {}, 4e-3, 1e-3, {{"nproma", Index{16}}})};
    CHECK_THAT(report_of(group), mentions("double; blocked") && mentions("slowdown nproma=8 the fastest 2.00") &&
                                     mentions("2.00x nproma=16 0.50x slower 4.00"));
}

TEST_CASE("table and findings fit 100 columns, with counters, noise and parameters") {
    auto group = made_up_group();
    auto run = made_up_run();
    group.push_back(
        made_up_case("unstructured-ifirst-simd", {}, 0.09, 0.01, {{"block_x", Index{1}}, {"stores", "normal"}}));
    group.push_back(
        made_up_case("unstructured-ifirst-simd", {}, 6e-4, 1e-5, {{"block_x", Index{2}}, {"stores", "streaming"}}));
    run.events = {{"PAPI_L1_DCM", "L1"},
                  {"PAPI_L2_DCM", "L2"},
                  {"PAPI_L3_TCM", "L3"},
                  {"DATA_CACHE_REFILLS_FROM_SYSTEM:LS_MABRESP_LCL_DRAM:LS_MABRESP_RMT_DRAM"}};
    for (CaseRecord& record : group) {
        record.loaded.shared[&record - group.data()].value *= 3;
        for (const Event& event : run.events) record.counters.push_back({event, {{123456}, {123456}}});
    }
    const std::string text = group_report(compared(group), run);
    CHECK_THAT(in_one_line(text),
               mentions("0.123-0.123") && mentions("* not known") && mentions("block_x=2 stores=streaming"));
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        INFO(line);
        CHECK(line.size() <= terminal_columns);
    }
}

TEST_CASE("progress gives the time left, every few seconds") {
    using namespace std::chrono_literals;
    const Progress::Clock::time_point start;
    Progress progress({1, 3}, start);
    CHECK(progress.update(0, 2, 0.5, start + 10s) == "group 1 of 2, round 2: about 70 s left\n");
    CHECK_FALSE(progress.update(0, 2, 0.6, start + 11s));
    CHECK(progress.update(1, 1, 0, start + 100s) == "group 2 of 2, round 1: about 5 min left\n");
}

} // namespace torusbench::testing
