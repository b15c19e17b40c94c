#include "records.hpp"
#include "report/findings.hpp"
#include "report/phase_tables.hpp"
#include "report/progress.hpp"
#include "report/table.hpp"
#include "report/terminal.hpp"
#include "support/catch.hpp"

#include <sstream>

namespace torusbench::testing {

TEST_CASE("each pair is judged alone and under load") {
    CHECK_THAT(
        in_one_line(group_findings(made_up_group())),
        mentions("using strides wins in 1 of 2 pairs, ties in 1 and loses in 0") &&
            mentions("structured-kfirst alone: a tie, 1.00x (0.98-1.02) loaded: a tie") &&
            mentions("structured-kfirst-simd alone: slower, 0.50x (0.49-0.51) loaded: faster, 1.25x (1.23-1.28)"));
}

TEST_CASE("the best variant's gain is split into layout, tuning and strides") {
    CHECK_THAT(
        in_one_line(group_findings(made_up_group())),
        mentions("The fastest is structured-kfirst-simd. Against ICON today (unstructured-nproma) it gains 7.50x") &&
            mentions("layout faster, 3.00x") && mentions("tuning faster, 2.00x") && mentions("strides faster, 1.25x"));
}

TEST_CASE("when a table variant is the fastest, the split says what strides would give") {
    auto group = made_up_group();
    group.back() = made_up_case("structured-kfirst-simd", group.back().lineage, 5e-3, 5e-3);
    CHECK_THAT(in_one_line(group_findings(group)), mentions("strides not used, for a factor of 0.50x"));
}

TEST_CASE("a gain is not split when a variant in between was not measured") {
    const auto all = made_up_group();
    CHECK_THAT(in_one_line(group_findings(std::vector{all.front(), all.back()})),
               mentions("gains 7.50x") && !mentions("product") && mentions("also run unstructured-kfirst-simd"));
}

TEST_CASE("a partner must have the same parameters") {
    const Values normal{{"stores", "normal"}};
    const Values streaming{{"stores", "streaming"}};
    const Lineage strided{"table", "table", "strides"};
    const std::vector group{made_up_case("table", {}, 1, 1, streaming), made_up_case("table", {}, 4, 4, normal),
                            made_up_case("strided", strided, 2, 2, normal)};
    CHECK(speedup_of(group[2], group)->loaded.value == 2);
    CHECK_FALSE(speedup_of(group[2], std::span(group).first(1)));
}

TEST_CASE("a partner must have the same strategy, but its auto may have come to another value") {
    std::vector group{made_up_case("separate", {}, 1, 1, {{"block_y", Index{270}}}),
                      made_up_case("separate", {}, 6, 6, {{"block_y", Index{270}}}),
                      made_up_case("fused", {"separate", "separate", "fusion"}, 2, 2, {{"block_y", Index{36}}})};
    group[1].measured.halo = group[2].measured.halo = "rma";
    CHECK_FALSE(speedup_of(group[2], group));
    for (CaseRecord& record : group) record.automatic = {"block_y"};
    CHECK(speedup_of(group[2], group)->loaded.value == 3);
}

TEST_CASE("strategies are ranked by the whole call, and a case without exchanges cannot win") {
    std::vector<CaseRecord> group;
    for (const auto& [halo, seconds] : {std::pair{"none", 1.0}, {"isend", 4.0}, {"rma", 2.01}, {"shared", 2.0}}) {
        group.push_back(made_up_case("fused", {}, seconds, seconds));
        group.back().measured.halo = halo;
    }
    CHECK_THAT(group_findings(group), mentions("not ranked") && !mentions("fastest"));
    for (CaseRecord& record : group)
        for (RankRecord& rank : record.ranks) rank.phases = {{"exchange", true, {}, {.messages = 1}}};
    CHECK_THAT(in_one_line(group_findings(group)),
               mentions("the whole call of fused: shared the fastest rma a tie, 1.00x") &&
                   mentions("isend slower, 0.50x") &&
                   mentions("The fastest is fused with halo=shared, tied with fused with halo=rma."));

    for (CaseRecord& record : group) record.measured.parameters["overlap"] = Index{1};
    group[0].measured.parameters["overlap"] = Index{0};
    CHECK_THAT(group_findings(group), mentions("the whole call of fused with overlap=1:"));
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
    CHECK_THAT(in_one_line(group_table(made_up_group(), made_up_run())),
               mentions("unstructured-kfirst-simd 2.50 2.48-2.52 2.50 16.0 40% 2.50x") && mentions("warm cache") &&
                   mentions("19.1 MiB, 1.2 times its 16.0 MiB share of the L3") && !mentions("noisy"));
}

TEST_CASE("rounding does not make an interval seem to hold 1") {
    CHECK(with_interval({1.05, 1.002, 1.1, 9}) == "1.05x (1.002-1.100)");
    CHECK(with_interval({1.05, 0.998, 1.1, 9}) == "1.05x (1.00-1.10)");
}

TEST_CASE("a sweep of one variant names it once, and has one row a case") {
    const std::vector group{made_up_case("blocked", {}, 2e-3, 1e-3, {{"nproma", Index{8}}}),
                            made_up_case("blocked", {}, 4e-3, 1e-3, {{"nproma", Index{16}}})};
    CHECK_THAT(in_one_line(group_table(group, made_up_run())), mentions("warm cache; blocked Rank 0") &&
                                                                   mentions("slowdown nproma=8 2.00") &&
                                                                   mentions("2.00x nproma=16 4.00"));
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
        record.ranks[1].samples[0] *= 1.5;
        for (const Event& event : run.events) record.counters.push_back({event, {{123456}, {123456}}});
    }
    const std::string text = group_table(group, run) + group_findings(group);
    CHECK_THAT(in_one_line(text),
               mentions("0.123 0.123 0.123") && mentions("* noisy") && mentions("block_x=2 stores=streaming"));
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
