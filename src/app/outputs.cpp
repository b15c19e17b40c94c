#include "app/outputs.hpp"

#include "core/error.hpp"
#include "report/csv.hpp"
#include "report/findings.hpp"
#include "report/overview.hpp"
#include "report/phase_tables.hpp"
#include "report/result_lines.hpp"
#include "report/table.hpp"
#include "report/terminal.hpp"

#include <fmt/chrono.h>

#include <ctime>
#include <filesystem>

namespace torusbench {
namespace {

namespace fs = std::filesystem;

bool same_file(const std::string& a, const std::string& b) {
    std::error_code absent;
    return fs::equivalent(a, b, absent) ||
           fs::weakly_canonical(fs::absolute(a), absent) == fs::weakly_canonical(fs::absolute(b), absent);
}

std::string unused_result_name() {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    const std::string stem = fmt::format("bench_mpi-{:%Y%m%d-%H%M%S}", local);
    std::string name = stem + ".jsonl";
    for (int n = 2; fs::exists(name); ++n) name = fmt::format("{}-{}.jsonl", stem, n);
    return name;
}

std::string result_path(const Options& options) {
    return options.output.empty() ? unused_result_name() : options.output;
}

} // namespace

void check_outputs(const Names& outputs, const Names& inputs, bool overwrite) {
    Names taken = inputs;
    std::erase(taken, "");
    for (const std::string& path : outputs) {
        if (path.empty()) continue;
        if (std::ranges::any_of(taken, [&](const std::string& other) { return same_file(path, other); }))
            throw bad_input("'{}' is named twice, so writing it would destroy something. Name another file", path);
        check_output_path(path, overwrite);
        taken.push_back(path);
    }
}

void check_outputs(const Options& options) {
    Names inputs{options.fields, options.config};
    for (const GridChoice& grid : options.grids) inputs.push_back(grid.path);
    check_outputs({result_path(options), options.csv, options.write_fields}, inputs, options.overwrite);
}

Outputs::Outputs(const Options& options, const RunRecord& run)
    : run_(run), result_(result_path(options), options.overwrite && !options.output.empty()) {
    result_.append(run_line(run));
    if (!options.csv.empty()) csv_.emplace(options.csv, options.overwrite);
    print(run_overview(run));
    print_note(warning_lines(run.warnings));
}

void Outputs::add(GroupRecords group) {
    std::string lines;
    for (const CaseRecord& record : group) lines += case_line(record, group, run_);
    result_.append(lines);
    if (csv_) csv_->append(csv_rows(group, run_, cases_ == 0));
    cases_ += std::ssize(group);
    if (!group.front().measured.problem.field_file.empty()) met_in_file_ = group.front().met_in_file;
    noisy_cases_ += std::ranges::count_if(group, &CaseRecord::noisy);
    for (const CaseRecord& record : group)
        for (std::size_t n = 0; n < run_.events.size(); ++n) {
            const Event& event = record.counters[n].event;
            const std::string problem = event.name + " is missing from some cases: " + event.unavailable;
            if (event.unavailable != run_.events[n].unavailable && std::ranges::count(counter_problems_, problem) == 0)
                counter_problems_.push_back(problem);
        }
    const std::string findings = group_findings(group);
    print("\n" + group_table(group, run_) + phase_tables(group) + (findings.empty() ? "" : "\n") + findings);
}

void Outputs::skip(const std::string& reason) {
    if (std::ranges::count(skipped_, reason, &Warning::message) == 0) skipped_.push_back({"passed-over", reason});
}

void Outputs::finish() {
    std::vector<Warning> warnings = skipped_;
    for (const std::string& problem : counter_problems_) warnings.push_back({"no-counters", problem});
    if (noisy_cases_ > 0)
        warnings.push_back(
            {"noisy",
             fmt::format(
                 "{} of {} rest on a time that is not known to within 5%. Use a quieter machine, or a larger --samples",
                 noisy_cases_, counted(cases_, "case"))});
    result_.append(end_line(warnings, std::nullopt));
    print("\n");
    print_note(warning_lines(warnings));
    print(fmt::format("{} verified at every point. Results: {}\n", counted(cases_, "case"), result_.path()));
    if (met_in_file_)
        print(*met_in_file_ > 0
                  ? fmt::format("Each also met the field file's {}.\n", counted(*met_in_file_, "expected value"))
                  : "The field file holds no expected values, so only the reference checked them.\n");
}

void Outputs::abandon(const std::string& error) noexcept {
    try {
        result_.append(end_line(skipped_, error));
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the first error is the one to show
    }
}

} // namespace torusbench
